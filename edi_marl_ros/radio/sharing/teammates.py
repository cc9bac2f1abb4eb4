"""What `share_pose` publishes for the robot that it serves."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from nav_msgs.msg import Odometry
from std_msgs.msg import Bool

from edi_marl_ros.comm.poses import PoseEstimate
from edi_marl_ros.nodes.graph.frames import Link, Transform
from edi_marl_ros.nodes.graph.messages import Pose
from edi_marl_ros.nodes.graph.pose_sources import tf_topic
from edi_marl_ros.nodes.graph.topics import Bus, Topic, data_topic, write_place, write_time
from edi_marl_ros.radio.sharing.settings import Sharing

UNKNOWN = 1e6
"""The variance of all that is not shared or not bounded: height, roll, pitch and the velocity."""

QUIET: Topic[bool] = data_topic("/{}/quiet", Bool, bool, bool, "latched", 1)


class Teammates:
    """Publishes each teammate under `/ROBOT/teammates/TEAMMATE`, which is also the name of its frame.

    The robot's own name is in there because each robot has its own estimate, and several may share one graph.
    """

    def __init__(self, bus: Bus, settings: Sharing) -> None:
        self._bus, self._fixed = bus, settings.frame
        others = [name for name in settings.robots if name != settings.name]
        self.frames = {name: f"{settings.name}/teammates/{name}" for name in others}
        self._odometry = {
            name: bus.sender(odometry_topic(settings.frame, frame), frame) for name, frame in self.frames.items()
        }
        self._flags = {name: bus.sender(QUIET, frame) for name, frame in self.frames.items()}
        self._tf = bus.sender(tf_topic()) if settings.tf else None
        self._quiet = dict.fromkeys(others, True)
        for flag in self._flags.values():
            flag(True)

    def publish(self, stamp: float, estimates: Mapping[str, PoseEstimate]) -> None:
        """Publish those that have been heard. A quiet one is left out of TF, which has no covariance to warn with."""
        links = []
        for name, estimate in estimates.items():
            self._odometry[name]((stamp, estimate))
            if not estimate.quiet:
                links.append(Link(self._fixed, self.frames[name], Transform.of(Pose(stamp, *estimate[:3]))))
            if estimate.quiet != self._quiet[name]:
                self._quiet[name] = estimate.quiet
                self._flags[name](estimate.quiet)
                self._bus.say(f"{name} has gone quiet" if estimate.quiet else f"hearing {name}")
        if self._tf and links:
            self._tf(links)


def odometry_topic(fixed: str = "", frame: str = "") -> Topic[Any]:
    """Describe a teammate's `Odometry`. It is written from a stamp and a `PoseEstimate`, and read as it is."""
    return Topic("/{}/odom", Odometry, partial(_write_odometry, fixed, frame), lambda message: message, "watched")


def _write_odometry(fixed: str, frame: str, message: Odometry, value: tuple[float, PoseEstimate]) -> None:
    stamp, estimate = value
    write_time(message.header.stamp, stamp)
    message.header.frame_id, message.child_frame_id = fixed, frame
    write_place(message.pose.pose, *estimate[:3])
    message.pose.covariance[::7] = (*[estimate.variance] * 2, *[UNKNOWN] * 3, estimate.heading_variance)
    twist = message.twist.twist
    twist.linear.x, twist.linear.y, twist.angular.z = estimate.forward, estimate.left, estimate.yaw_rate
    message.twist.covariance[::7] = UNKNOWN
