"""Train a team, with the progress on `/edi/train/...`."""

from launch import LaunchDescription

from edi_marl_ros.nodes.startup import launching, processes
from edi_marl_ros.nodes.startup.launching import Argument

ARGUMENTS = (
    Argument("output", "", "a new folder for the run and its model.npz (default: one under runs/)"),
    Argument("config", "", "a shipped recipe or a YAML file (default: tag, or that of the run to resume)"),
    Argument("updates", "", "default: the recipe's"),
    Argument("seed", "", "default: the recipe's"),
    Argument("resume", "false", "continue the run in output"),
    Argument("device", "cpu", "cpu or cuda"),
)
PYTHON = Argument("python", "", "a Python with torch (default: this one, or the checkout's .venv)")


def actions(values: dict[str, str]) -> list[processes.Process]:
    """Return the node to start."""
    return [processes.trainer({name: values[name] for name, *_ in ARGUMENTS}, values["python"])]


def generate_launch_description() -> LaunchDescription:
    """Declare the arguments."""
    return launching.description(actions, *ARGUMENTS, PYTHON, launching.DISCOVERY)
