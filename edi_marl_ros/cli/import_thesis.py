"""`edi-marl import-thesis`."""

from argparse import ArgumentParser, Namespace

from edi_marl_ros import files
from edi_marl_ros.cli import options
from edi_marl_ros.team.model_file import save


def configure(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("folder", type=options.path, metavar="DIR", help="holds agent_0_target_actor and the other two")
    parser.add_argument("--out", type=options.path, required=True, metavar="FILE", help="a new model file")
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    """Convert and save."""
    files.reserve_file(arguments.out)

    from edi_marl_ros.learn.thesis_import import import_thesis

    save(import_thesis(arguments.folder), arguments.out)
    options.report(arguments, {"model": str(arguments.out)}, f"Wrote {arguments.out}")
