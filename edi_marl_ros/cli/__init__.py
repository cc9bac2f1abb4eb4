"""The `edi-marl` command. Each subcommand is a module here with `configure(parser)` and `run(arguments)`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from edi_marl_ros.errors import UserError

COMMANDS = {
    "demo": "play on the ROS 2 nodes and the embedded simulator",
    "console": "show a running fleet, and start or stop it with one key",
    "train": "train policies, then the trigger",
    "evaluate": "score a model on batched episodes",
    "fit-trigger": "fit and calibrate a ζ-network for frozen actors",
    "curve": "draw score against messages for every trigger",
    "render": "animate an episode",
    "export": "write a recorded run as an MCAP bag",
    "study": "run many trainings and write a report",
    "import-thesis": "turn the thesis author's checkpoints into a model",
    "markers": "write the markers for a fleet's camera as a PDF",
    "doctor": "check an installation or a fleet",
    "replay-poses": "tell what sharing a recorded trajectory would save",
    "make-key": "write a new key for the radio",
}
EXTRAS = {
    "torch": "train",
    "tensorboard": "train",
    "dask": "study",
    "distributed": "study",
    "sklearn": "study",
    "scipy": "study",
    "jinja2": "study",
    "rclpy": "ros",
    "cv2": "camera",
    "mcap_ros2": "bags",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message} (see `{self.prog} --help`)")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. A user's mistake ends with one message."""
    try:
        return _run(sys.argv[1:] if argv is None else argv)
    except (UserError, OSError) as error:
        print(f"edi-marl: {error}", file=sys.stderr)
    except ModuleNotFoundError as error:
        if error.name not in EXTRAS:
            raise
        extra = EXTRAS[error.name]
        remedy = f"In a checkout, that is `pip install '.[{extra}]'`, or `make venv` and activating .venv"
        print(f"edi-marl: this needs {error.name}, from the extra {extra}. {remedy}", file=sys.stderr)
    except KeyboardInterrupt:
        print("edi-marl: interrupted", file=sys.stderr)
        return 130
    return 1


def _run(argv: Sequence[str]) -> int:
    parser = _Parser(prog="edi-marl", description="Robot teams that talk only when it matters.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name in argv[:1]:  # Only the chosen command pays for its imports.
            module = import_module(f"{__name__}.{name.replace('-', '_')}")
            module.configure(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args(argv)
    return arguments.run(arguments) or 0
