"""Differential-drive motion (Eq. 3-5)."""

from edi_marl_ros.arrays import Array, library, stack
from edi_marl_ros.motion.particle import ARENA, STEP

TICKS = 4
"""Controller ticks in one step."""
TICK = STEP / TICKS


def direction(heading: Array) -> Array:
    """Return the unit vector of a heading."""
    xp = library(heading)
    return stack([xp.cos(heading), xp.sin(heading)])


def drive(
    position: Array, heading: Array, command: Array, seconds: float = TICK, arena: float = ARENA
) -> tuple[Array, Array]:
    """Return the position and heading after following a command, within ± `arena`."""
    moved = position + direction(heading) * (command[..., :1] * seconds)
    return moved.clip(-arena, arena), heading + command[..., 1] * seconds
