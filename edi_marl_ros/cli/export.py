"""`edi-marl export`."""

from argparse import ArgumentParser, Namespace

from edi_marl_ros import files
from edi_marl_ros.cli import options
from edi_marl_ros.errors import UserError
from edi_marl_ros.play import runs


def configure(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("folder", metavar="RUN", help="a folder of recorded episodes")
    parser.add_argument("--out", type=options.path, required=True, metavar="FILE.mcap")


def run(arguments: Namespace) -> None:
    """Write the bag."""
    from edi_marl_ros.play.bags import export

    files.check_suffix("--out", arguments.out, ".mcap")
    if not len(recording := runs.read(arguments.folder)):
        raise UserError(f"{arguments.folder} holds no finished episode")
    files.reserve_file(arguments.out)
    print(f"{arguments.out}: {export(recording, arguments.out):,} messages")
