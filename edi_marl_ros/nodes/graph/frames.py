"""Poses in space, and the chains of them that TF describes. Nothing here needs ROS."""

import math
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from edi_marl_ros.errors import UserError
from edi_marl_ros.nodes.graph.messages import Pose

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
"""In ROS's order: x, y, z, w."""

STATIC = math.inf
"""The time of a transform that always holds."""
_TOPIC = r"/?[A-Za-z_]\w*(?:/[A-Za-z_]\w*)*"
_FRAMES = re.compile(rf"/?(\S+)\s+in\s+/?(\S+)(?:\s+on\s+({_TOPIC}))?", re.ASCII | re.IGNORECASE)


class Transform(NamedTuple):
    """Where a frame lies in another, in metres, at a time in seconds on its source's clock."""

    time: float = STATIC
    position: Vector = (0.0, 0.0, 0.0)
    turn: Quaternion = (0.0, 0.0, 0.0, 1.0)
    sigmas: tuple[float, float] = (0.0, 0.0)
    """The largest standard deviation along the floor, and that of the yaw, if the source gives a covariance."""

    @classmethod
    def of(cls, pose: Pose) -> "Transform":
        """Return the transform of a pose on the floor, with z up."""
        half = pose.heading / 2
        return cls(pose.time, (pose.x, pose.y, 0.0), (0.0, 0.0, math.sin(half), math.cos(half)))

    def on_floor(self, up: Literal["z", "y"] = "z") -> Pose:
        """Return the pose as seen from above. A lost marker's orientation of all zeros gives a heading of NaN."""
        (x, y), ahead = ((x, y if up == "z" else -z) for x, y, z in (self.position, self._rotate((1.0, 0.0, 0.0))))
        return Pose(self.time, x, y, math.atan2(ahead[1], ahead[0]))

    def then(self, inner: "Transform") -> "Transform":
        """Return where something is that lies at `inner` in this frame. It is as old as the older of the two."""
        (x, y, z), (dx, dy, dz) = self.position, self._rotate(inner.position)
        return Transform(min(self.time, inner.time), (x + dx, y + dy, z + dz), _product(self.turn, inner.turn))

    def inverse(self) -> "Transform":
        """Return where the outer frame lies in this one."""
        (x, y, z), (i, j, k, w) = self.position, self.turn
        return Transform(self.time, turn=(-i, -j, -k, w)).then(Transform(position=(-x, -y, -z)))

    def _rotate(self, vector: Vector) -> Vector:
        i, j, k, w = self.turn
        x, y, z, _ = _product(_product(self.turn, (*vector, 0.0)), (-i, -j, -k, w))
        norm = i * i + j * j + k * k + w * w or math.nan
        return x / norm, y / norm, z / norm


class Link(NamedTuple):
    """One entry of TF: where `child` lies in `parent`."""

    parent: str
    child: str
    transform: Transform


class FrameTree:
    """The newest link from each frame to its parent."""

    def __init__(self) -> None:
        self._links: dict[str, Link] = {}

    def add(self, links: Iterable[Link]) -> None:
        """Take in the links of one message."""
        self._links |= {link.child: link for link in links}

    def find(self, frame: str, fixed: str) -> Transform | None:
        """Return where `frame` lies in `fixed`, or None while no chain joins them.

        The newest links are joined and dated by the oldest, so the time stands still as soon as any source stops.
        """
        inner, outer = self._ancestors(frame), self._ancestors(fixed)
        return next((outer[name].inverse().then(inner[name]) for name in inner if name in outer), None)

    def _ancestors(self, frame: str) -> dict[str, Transform]:
        """Return where a frame lies in itself and in each frame above it, nearest first."""
        found = {frame: Transform()}
        while (link := self._links.get(frame)) and link.parent not in found:
            found[link.parent], frame = link.transform.then(found[frame]), link.parent
        return found


class Source(NamedTuple):
    """Where a pose comes from: a topic of its own, or two frames on a topic of TF."""

    topic: str
    frame: str = ""
    fixed: str = ""

    @classmethod
    def parse(cls, text: str) -> "Source":
        """Read `/amcl_pose`, `base_link in map`, or `base_link in map on /tb3_0/tf`."""
        if re.fullmatch(_TOPIC, text, re.ASCII):
            return cls(text)
        if not (parts := _FRAMES.fullmatch(text)) or parts[1] == parts[2]:
            raise UserError(
                f"{text!r} is neither a topic, such as /lab/robot_1/pose, nor two TF frames, such as `base_link in map`"
            )
        return cls(parts[3] or "/tf", parts[1], parts[2])


def yaw(x: float, y: float, z: float, w: float) -> float:
    """Return the heading of an orientation in radians, with z up. The quaternion need not have unit length."""
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)


def _product(first: Quaternion, second: Quaternion) -> Quaternion:
    (a, b, c, d), (x, y, z, w) = first, second
    return (
        d * x + a * w + b * z - c * y,
        d * y - a * z + b * w + c * x,
        d * z + a * y - b * x + c * w,
        d * w - a * x - b * y - c * z,
    )
