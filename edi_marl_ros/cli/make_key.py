"""`edi-marl make-key`."""

from argparse import ArgumentParser, Namespace

from edi_marl_ros.cli import options
from edi_marl_ros.radio.air.keys import make_key


def configure(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("file", type=options.path, metavar="FILE", help="a new file, such as fleet.key")
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    """Write the key."""
    make_key(arguments.file)
    text = f"Wrote {arguments.file}. Copy it to each of the fleet's machines, and keep it out of version control."
    options.report(arguments, {"key_file": str(arguments.file)}, text)
