"""`edi-marl console`."""

import os
from argparse import ArgumentParser, Namespace

from edi_marl_ros.errors import UserError
from edi_marl_ros.hardware.console.panel import Console
from edi_marl_ros.nodes.startup import processes


def configure(parser: ArgumentParser) -> None:
    """Explain the keys. There are no options."""
    parser.epilog = "Space starts the robots of this ROS domain, and any key stops them. Q stops them and quits."


def run(arguments: Namespace) -> None:
    """Show the running fleet, and start and stop it."""
    from edi_marl_ros.hardware.console.remote import connect

    if not (os.isatty(0) and os.isatty(2)):
        raise UserError("the console needs a terminal; a script can call the services /edi/start and /edi/stop")
    processes.check_router()
    with connect() as remote:
        Console(remote).run()
