"""`edi-marl console`."""

import os
import sys
from argparse import ArgumentParser, Namespace

from edi_marl_ros.cli import options
from edi_marl_ros.errors import UserError
from edi_marl_ros.hardware.console.panel import Console
from edi_marl_ros.hardware.setup.fleet import load_fleet
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.startup import processes


def configure(parser: ArgumentParser) -> None:
    """Declare the options, which only a fleet with a radio needs."""
    parser.add_argument("--fleet", metavar="FILE", help="a fleet file; with `radio` in it, the console uses the air")
    for name in ("model", "prey"):
        parser.add_argument(f"--{name}", default=getattr(Match, name), metavar="MODEL", help="as the robots have it")
    parser.add_argument("--estimator", metavar="E", help="as the robots have it")
    options.add_trigger(parser)
    parser.add_argument("--port", type=int, help="this console's port among the radio's peers (default: the fleet's)")
    parser.add_argument("--out", default="", metavar="DIR", help="a new folder to record in (default: under runs/)")
    parser.epilog = "Space starts the robots, and any key stops them. Q stops them and quits."


def run(arguments: Namespace) -> None:
    """Show the running fleet, and start and stop it."""
    from edi_marl_ros.hardware.console.on_air import AirConsole
    from edi_marl_ros.hardware.console.remote import connect
    from edi_marl_ros.hardware.setup.unsupervised import RadioPart

    fleet = load_fleet(arguments.fleet) if arguments.fleet else None
    if fleet and fleet.radio:
        shared = {key: getattr(arguments, key) for key in ("model", "prey", "estimator", "heartbeat")}
        match = Match(trigger=arguments.trigger or "", **shared)
        with AirConsole(RadioPart.of(match, arguments.fleet), arguments.out, arguments.port) as console:
            print(f"Recording in {console.record}", file=sys.stderr)
            Console(console).run()
        return
    if not (os.isatty(0) and os.isatty(2)):
        raise UserError("the console needs a terminal; a script can call the services /edi/start and /edi/stop")
    processes.check_router()
    with connect(fleet.root if fleet else "") as remote:
        Console(remote).run()
