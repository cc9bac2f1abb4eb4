"""What the ROS graph shows to be wrong with the topics that a fleet file names."""

from typing import Any

from edi_marl_ros.hardware.devices import topics
from edi_marl_ros.hardware.setup.fleet import Fleet
from edi_marl_ros.nodes.graph.node import PlainNode


def miswired(node: PlainNode, fleet: Fleet, name: str) -> str:
    """Return which of a robot's topics has another type than it must, or nothing. `pose` may have any type of pose."""
    robot, driver = fleet.robots[name], fleet.robots[name].driver
    wheels = topics.wheels(robot)
    topic = wheels.name(name, node.root)
    if robot.by_odometry and (found := _other_type(node.get_publishers_info_by_topic(topic), wheels.type)):
        return f"{topic} carries {found}, not {wheels.type.__name__}"
    if driver and (
        found := _other_type(node.get_subscriptions_info_by_topic(driver.topic), topics.own_driver(driver).type)
    ):
        return f"its driver takes {found} on {driver.topic}, but driver.type is {driver.type}"
    return ""


def _other_type(endpoints: list[Any], wanted: type) -> str:
    found = {endpoint.topic_type.rpartition("/")[2] for endpoint in endpoints}
    return "" if wanted.__name__ in found else " and ".join(sorted(found))
