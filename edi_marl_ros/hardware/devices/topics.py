"""The topics between the game and the devices."""

import math
from typing import Any, NamedTuple

from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import BatteryState

from edi_marl_ros.hardware.floor.place import Place
from edi_marl_ros.hardware.setup.fleet import Arena
from edi_marl_ros.hardware.setup.member import Member, OwnDriver
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.frames import Transform
from edi_marl_ros.nodes.graph.messages import STILL, Command, Pose
from edi_marl_ros.nodes.graph.pose_sources import pose_topic
from edi_marl_ros.nodes.graph.topics import Topic


class Sighting(NamedTuple):
    """A robot's place as its pose source reports it: in that source's frame, and at a time on its clock."""

    time: float
    place: Place
    motion: Command = STILL


class Battery(NamedTuple):
    """A robot's battery."""

    charge: float
    """From 0 to 1."""
    voltage: float


def odometry(name: str = "{}/odom", frames: str = "") -> Topic[Sighting]:
    """Describe a bridge's odometry, or that of a user's driver. Its frames' names begin with `frames`."""
    pose, floor = pose_topic(name, "nav_msgs/msg/Odometry").read, Arena()

    def write(message: Odometry, sighting: Sighting) -> None:
        topics.write_time(message.header.stamp, sighting.time)
        message.header.frame_id, message.child_frame_id = f"{frames}odom", f"{frames}base_link"
        topics.write_place(message.pose.pose, *sighting.place)
        topics.CMD_VEL.write(message.twist.twist, sighting.motion)

    def read(message: Odometry) -> Sighting:
        return sighting(pose(message), floor)._replace(motion=topics.CMD_VEL.read(message.twist.twist))

    return Topic(name, Odometry, write, read, depth=1)


def mocap(name: str, arena: Arena) -> Topic[Sighting]:
    """Describe a marker's topic. Its values lie on the floor, whichever axis is up."""

    def write(message: PoseStamped, sighting: Sighting) -> None:
        topics.POSE.write(message, Pose(sighting.time, *sighting.place))
        if arena.up == "y":
            position, turn = message.pose.position, message.pose.orientation
            position.y, position.z, turn.y, turn.z = 0.0, -position.y, turn.z, 0.0

    pose = pose_topic(name, "geometry_msgs/msg/PoseStamped").read
    return Topic(name, PoseStamped, write, lambda message: sighting(pose(message), arena), depth=1)


def wheels(robot: Member) -> Topic[Sighting]:
    """Describe the odometry of a robot's bridge or driver."""
    return odometry(robot.driver.odometry) if robot.driver else odometry()


def sighting(seen: Transform, arena: Arena) -> Sighting:
    """Project a pose on the floor."""
    time, *place = seen.on_floor(arena.up)
    return Sighting(time, Place(*place))


def own_driver(driver: OwnDriver) -> Topic[tuple[float, Command]]:
    """Describe the command topic of a user's driver. Its values are a time and a command in SI units."""
    stamped = driver.type == "TwistStamped"

    def write(message: Any, value: tuple[float, Command]) -> None:
        time, (speed, yaw_rate) = value
        if stamped:
            topics.write_time(message.header.stamp, time)
        topics.CMD_VEL.write(message.twist if stamped else message, (speed * driver.scale, yaw_rate * driver.yaw_scale))

    return Topic(driver.topic, TwistStamped if stamped else Twist, write, lambda message: message, depth=1)


def _write_battery(message: BatteryState, battery: Battery) -> None:
    message.percentage, message.voltage, message.present = min(max(battery.charge, 0.0), 1.0), battery.voltage, True
    message.temperature = message.current = message.charge = message.capacity = message.design_capacity = math.nan


BATTERY = Topic(
    "{}/battery", BatteryState, _write_battery, lambda message: Battery(message.percentage, message.voltage)
)
