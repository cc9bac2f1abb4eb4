"""The topics between the game and the devices."""

import math
from typing import Any, NamedTuple

from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import BatteryState

from edi_marl_ros.hardware.floor.place import Place
from edi_marl_ros.hardware.setup.fleet import Arena, Fleet
from edi_marl_ros.hardware.setup.member import OwnDriver
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.messages import STILL, Command, Pose
from edi_marl_ros.nodes.graph.topics import Topic


class Sighting(NamedTuple):
    """A place in the frame of its source, at a time on that source's clock."""

    time: float
    place: Place
    motion: Command = STILL


class Battery(NamedTuple):
    """A robot's battery."""

    charge: float
    """From 0 to 1."""
    voltage: float


def odometry(name: str = "/{}/odom") -> Topic[Sighting]:
    """Describe a bridge's odometry, or that of a user's driver."""

    def write(message: Odometry, sighting: Sighting) -> None:
        topics.write_time(message.header.stamp, sighting.time)
        message.header.frame_id, message.child_frame_id = "odom", "base_link"
        topics.write_place(message.pose.pose, *sighting.place)
        topics.CMD_VEL.write(message.twist.twist, sighting.motion)

    def read(message: Odometry) -> Sighting:
        place = _seen_from_above(message.pose.pose, Arena())
        return Sighting(topics.seconds(message.header.stamp), place, topics.CMD_VEL.read(message.twist.twist))

    return Topic(name, Odometry, write, read, depth=1)


def mocap(name: str, arena: Arena) -> Topic[Sighting]:
    """Describe a marker's topic. Its values lie on the floor, whichever axis is up."""

    def write(message: PoseStamped, sighting: Sighting) -> None:
        topics.POSE.write(message, Pose(sighting.time, *sighting.place))
        if arena.up == "y":
            position, turn = message.pose.position, message.pose.orientation
            position.y, position.z, turn.y, turn.z = 0.0, -position.y, turn.z, 0.0

    def read(message: PoseStamped) -> Sighting:
        return Sighting(topics.seconds(message.header.stamp), _seen_from_above(message.pose, arena))

    return Topic(name, PoseStamped, write, read, depth=1)


def source(fleet: Fleet, name: str) -> Topic[Sighting]:
    """Describe the topic that tells where a real robot is."""
    robot = fleet.robots[name]
    if not robot.by_odometry:
        return mocap(fleet.camera(name), fleet.arena)
    return odometry(robot.driver.odometry) if robot.driver else odometry()


def own_driver(driver: OwnDriver) -> Topic[tuple[float, Command]]:
    """Describe the command topic of a user's driver. Its values are a time and a command in SI units."""
    stamped = driver.type == "TwistStamped"

    def write(message: Any, value: tuple[float, Command]) -> None:
        time, (speed, yaw_rate) = value
        if stamped:
            topics.write_time(message.header.stamp, time)
        topics.CMD_VEL.write(message.twist if stamped else message, (speed * driver.scale, yaw_rate * driver.yaw_scale))

    return Topic(driver.topic, TwistStamped if stamped else Twist, write, lambda message: message, depth=1)


def _seen_from_above(pose: Any, arena: Arena) -> Place:
    """Project a pose on the floor. A lost marker's orientation of all zeros gives no heading."""
    at, x, y, z, w = pose.position, *(getattr(pose.orientation, axis) for axis in "xyzw")
    ahead = arena.from_above(w * w + x * x - y * y - z * z, 2 * (x * y + w * z), 2 * (x * z - w * y))
    return Place(*arena.from_above(at.x, at.y, at.z), math.atan2(*ahead[::-1]) if any(ahead) else math.nan)


def _write_battery(message: BatteryState, battery: Battery) -> None:
    message.percentage, message.voltage, message.present = min(max(battery.charge, 0.0), 1.0), battery.voltage, True
    message.temperature = message.current = message.charge = message.capacity = message.design_capacity = math.nan


BATTERY = Topic(
    "/{}/battery", BatteryState, _write_battery, lambda message: Battery(message.percentage, message.voltage)
)
