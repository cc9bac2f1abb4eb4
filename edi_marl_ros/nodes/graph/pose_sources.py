"""A robot's pose from whatever a lab publishes, and our own poses as TF."""

import math
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, TransformStamped
from nav_msgs.msg import Odometry

from edi_marl_ros.errors import UserError
from edi_marl_ros.nodes.graph.frames import STATIC, FrameTree, Link, Source, Transform
from edi_marl_ros.nodes.graph.topics import Bus, Topic, seconds, write_time

if TYPE_CHECKING:
    from edi_marl_ros.nodes.graph.node import PlainNode

SEARCH_PERIOD = 0.1
"""Seconds between looks for a topic's publisher."""
TYPES = {
    "geometry_msgs/msg/PoseStamped": (PoseStamped, "pose.position", "pose.orientation"),
    "geometry_msgs/msg/PoseWithCovarianceStamped": (
        PoseWithCovarianceStamped,
        "pose.pose.position",
        "pose.pose.orientation",
    ),
    "geometry_msgs/msg/TransformStamped": (TransformStamped, "transform.translation", "transform.rotation"),
    "nav_msgs/msg/Odometry": (Odometry, "pose.pose.position", "pose.pose.orientation"),
}
"""Each type that holds a pose, with the fields of its position and its orientation."""


def listen_to_pose(node: "PlainNode", source: str, callback: Callable[[Transform], object]) -> None:
    """Have each of a robot's poses passed to a function. `Transform.on_floor` gives its x, y and heading.

    Args:
        node: The node that listens. Its `turn` raises a `UserError` if the topic turns out to hold no pose.
        source: A topic of one of `TYPES`, which need not exist yet, or TF frames, as in `base_link in map`.
        callback: Gets each pose in the source's frame, with the source's stamp.
    """
    topic, frame, fixed = Source.parse(source)
    if frame:
        _follow_frame(node, topic, frame, fixed, callback)
        return

    def search() -> None:
        kinds = sorted({publisher.topic_type for publisher in node.get_publishers_info_by_topic(topic)})
        if len(kinds) > 1:
            raise UserError(f"{topic} is published as both {' and '.join(kinds)}; give each a topic of its own")
        if kinds:
            timer.cancel()
            node.listen(pose_topic(topic, kinds[0]), callback)

    timer = node.create_timer(SEARCH_PERIOD, search)


def pose_topic(name: str, kind: str) -> Topic[Transform]:
    """Describe a topic of one of `TYPES`."""
    if kind not in TYPES:
        known = ", ".join(known.rpartition("/")[2] for known in TYPES)
        raise UserError(f"{name} is a {kind}; a pose must be a {known}, or TF frames such as `base_link in map`")
    message_type, *fields = TYPES[kind]
    parts = attrgetter(*fields)

    def write(message: Any, transform: Transform) -> None:
        write_time(message.header.stamp, 0.0 if transform.time == STATIC else transform.time)
        at, turn = parts(message)
        at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w = map(float, (*transform.position, *transform.turn))

    def read(message: Any) -> Transform:
        at, turn = parts(message)
        sigmas = _sigmas(message.pose.covariance) if fields[0].startswith("pose.pose") else (0.0, 0.0)
        return Transform(seconds(message.header.stamp), (at.x, at.y, at.z), (turn.x, turn.y, turn.z, turn.w), sigmas)

    return Topic(name, message_type, write, read, "watched", depth=1)


def tf_topic(name: str = "/tf", static: bool = False) -> Topic[Sequence[Link]]:
    """Describe a topic of TF, or its static twin. To publish: `bus.sender(tf_topic())([Link(parent, child, at)])`."""
    try:
        from tf2_msgs.msg import TFMessage
    except ModuleNotFoundError:
        raise UserError("TF needs tf2_msgs, which a full ROS 2 has and its Python wheels lack") from None
    entry = pose_topic(name, "geometry_msgs/msg/TransformStamped")

    def write(message: TFMessage, links: Sequence[Link]) -> None:
        message.transforms = [TransformStamped() for _ in links]
        for stamped, link in zip(message.transforms, links, strict=True):
            stamped.header.frame_id, stamped.child_frame_id = link.parent, link.child
            entry.write(stamped, link.transform)

    def link(stamped: TransformStamped) -> Link:
        transform = entry.read(stamped)._replace(time=STATIC) if static else entry.read(stamped)
        return Link(stamped.header.frame_id.lstrip("/"), stamped.child_frame_id.lstrip("/"), transform)

    def read(message: TFMessage) -> Sequence[Link]:
        return [link(stamped) for stamped in message.transforms]

    return Topic(name + "_static" * static, TFMessage, write, read, "latched" if static else "watched", depth=100)


def _sigmas(covariance: Sequence[float]) -> tuple[float, float]:
    """Return the standard deviations along the long axis of x and y's ellipse, and of the yaw."""
    xx, xy, yy, yaw = (float(covariance[index]) for index in (0, 1, 7, 35))
    return math.sqrt(max((xx + yy) / 2 + math.hypot((xx - yy) / 2, xy), 0)), math.sqrt(max(yaw, 0))


def _follow_frame(bus: Bus, topic: str, frame: str, fixed: str, callback: Callable[[Transform], object]) -> None:
    tree, passed = FrameTree(), STATIC

    def hear(links: Sequence[Link]) -> None:
        nonlocal passed
        tree.add(links)
        if (found := tree.find(frame, fixed)) and found.time not in (passed, STATIC):
            passed = found.time
            callback(found)

    bus.listen(tf_topic(topic, static=True), hear)
    bus.listen(tf_topic(topic), hear)
