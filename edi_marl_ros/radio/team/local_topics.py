"""The topics that a robot's machine has besides the usual ones. Places on them are real metres in `map`."""

from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np
from geometry_msgs.msg import PointStamped, Pose, PoseArray, Vector3Stamped

from edi_marl_ros.comm.fields import Field
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.topics import FRAME, Topic

NEARBY = Field("nearby", "point", (-1, 2))
"""The centres of the other robots, by a robot's own sensor."""
STANDING = replace(topics.TROUBLE, pattern="{}/standing")
"""Why a robot stands still, or nothing while it plays."""


def _numbers(pattern: str) -> Topic[np.ndarray]:
    return topics.array_topic(pattern, np.ravel, np.array)


RUN = _numbers("edi/run")
"""The number of the start in force or 0, the seconds since it, and 1 while its beacon is heard or else 0."""
LEFT_AT = _numbers("{}/left_at")
"""Where a teammate was, in the game's units, when its machine stopped it and left the air."""


def reading(field: Field, staged: bool = False) -> Topic[np.ndarray]:
    """Describe the topic of something that a robot senses. The `stage` node keeps off the user's own."""
    pattern = f"{{}}/{'staged/' * staged}{field.name}"
    if field.kind == "point" and len(field.shape) == 2:
        return Topic(pattern, PoseArray, _write_points, _read_points)
    if field.shape != (2,) or field.kind == "scalar":
        return _numbers(pattern)
    kind, part = (PointStamped, "point") if field.kind == "point" else (Vector3Stamped, "vector")
    pair: Callable[[Any], Any] = attrgetter(part)

    def write(message: Any, value: np.ndarray) -> None:
        message.header.frame_id = FRAME
        pair(message).x, pair(message).y = map(float, value)

    return Topic(pattern, kind, write, lambda message: np.array([pair(message).x, pair(message).y]))


def _write_points(message: PoseArray, points: np.ndarray) -> None:
    message.header.frame_id = FRAME
    message.poses = [topics.write_place(Pose(), x, y, 0.0) for x, y in points]


def _read_points(message: PoseArray) -> np.ndarray:
    return np.reshape([(pose.position.x, pose.position.y) for pose in message.poses], (-1, 2))
