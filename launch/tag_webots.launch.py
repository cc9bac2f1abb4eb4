"""Play tag in Webots."""

from launch import LaunchDescription

from edi_marl_ros.nodes.startup import launching
from edi_marl_ros.webots.launching import ARGUMENTS, actions


def generate_launch_description() -> LaunchDescription:
    """Declare the arguments."""
    reason = "Webots' drivers pass neither to their plugins; give each run a ROS_DOMAIN_ID and a port of its own"
    return launching.description(actions, *launching.MATCH, *ARGUMENTS, launching.DISCOVERY, unmovable=reason)
