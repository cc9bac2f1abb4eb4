"""Choosing the lines for a link, and driving within them."""

from typing import TypeAlias

from edi_marl_ros.arrays import Array, library
from edi_marl_ros.comm.link import Link
from edi_marl_ros.motion.guard import HalfPlanes, walls
from edi_marl_ros.motion.lines.geometry import dot
from edi_marl_ros.motion.lines.promised import PromisedLines
from edi_marl_ros.motion.lines.public import PublicLines

Lines: TypeAlias = PublicLines | PromisedLines
"""Each step is `prepare`, `must_send`, `speak` and `hear`. Then the robot drives within `obeyed`."""


def lines_at_start(starts: Array, apart: float, link: Link | None, seat: Array, life: float = 0.0) -> Lines:
    """Return the cheap lines for a link that is promised to be perfect, and otherwise those that are safe on any."""
    if link is not None and link.perfect:
        return PublicLines.at_start(starts, apart)
    return PromisedLines.at_start(starts, apart, seat, life)


def limits(lines: Lines, position: Array, arena: float) -> HalfPlanes:
    """Return all that `guard` must respect: the lines and the walls, which close in on a robot that has to stand."""
    around, standing = walls(position, arena), lines.standing[..., None]
    offset = library(position).where(standing, dot(around.normal, position[..., None, :]), around.offset)
    return lines.obeyed.joined(around._replace(offset=offset))
