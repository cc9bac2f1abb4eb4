"""Play any model on real robots, as a fleet file describes them."""

from launch import LaunchDescription

from edi_marl_ros.hardware.setup.deployment import deploy
from edi_marl_ros.hardware.setup.fleet import load_fleet
from edi_marl_ros.nodes.startup import launching, processes
from edi_marl_ros.nodes.startup.launching import Argument


def actions(values: dict[str, str]) -> list[processes.Process]:
    """Describe this machine's part. A rehearsal stays on it, so that it can never drive a real robot."""
    if load_fleet(values["fleet"]).emulator:
        processes.localhost()
    return deploy(launching.match(values), values["fleet"], values["only"])


def generate_launch_description() -> LaunchDescription:
    """Declare the arguments."""
    return launching.description(
        actions,
        Argument("fleet", None, "a fleet file, or emulated for a rehearsal without robots"),
        Argument("only", "", "this machine's part, such as predator_0 or supervisor,prey (default: all)"),
        *launching.MATCH,
    )
