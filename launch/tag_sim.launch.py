"""Play any model on the embedded simulator."""

from launch import LaunchDescription

from edi_marl_ros import config
from edi_marl_ros.nodes.startup import launching, processes

SPEED = launching.Argument("speed", "1", "times real time; 0 is flat out")


def actions(values: dict[str, str]) -> list[processes.Process]:
    """Return the nodes to start."""
    return processes.embedded(launching.match(values), config.build(float, values["speed"], "speed"))


def generate_launch_description() -> LaunchDescription:
    """Declare the arguments."""
    return launching.description(actions, *launching.MATCH, SPEED, launching.DISCOVERY)
