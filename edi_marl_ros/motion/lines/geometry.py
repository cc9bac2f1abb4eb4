"""Drawing a line between two robots, and steering along lines. The choice of line affects speed, not safety."""

from typing import NamedTuple

from edi_marl_ros.arrays import Array, at_least, cast, constant, library, norm, stack
from edi_marl_ros.motion.guard import HalfPlanes

TOLERANCE = 1e-4
"""Metres beyond a line that still count as behind it, so that rounding decides nothing."""
TURNS = (-1.0, -0.7, 0.0, 0.7, 1.0)
"""The sines of the angles that are tried for a line, as shares of the largest."""
KEEP_RIGHT = 0.005
"""Metres of preference for one sense of turning, which settles head-on meetings."""


class Crowd(NamedTuple):
    """What one robot knows for drawing lines. Its own true `position` and `goal` are `(..., 2)`.

    The others are `(..., sender, 2)`, and begin with the robot itself as its teammates see it.
    """

    position: Array
    goal: Array
    reported: Array
    """The position in each sender's last message."""
    believed: Array
    """Where each is predicted to be now."""
    goals: Array
    """The goal in each sender's last message."""
    pace: Array = 0.5
    """The share of its predicted way that each teammate is likely to have driven, `(..., teammate, 1)`."""
    expected: Array = None
    """Where each is predicted to be after this step. Only `hear` needs it."""


class Style(NamedTuple):
    """How a line is fitted to the ways of two robots, which run from each robot towards its goal."""

    horizon: float
    """Metres of each way that count."""
    stiffness: float
    """How much it prefers the bisector's direction, for each metre between the robots."""
    lean: float
    """From 0 to 1, how far it gives the gap to the robot that is heading into it."""
    spare: float
    """The share of the gap that it may not use up by turning."""


def dot(a: Array, b: Array) -> Array:
    """Return the dot products of 2-D vectors."""
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1]


def way(start: Array, end: Array, longest: float) -> Array:
    """Return the vector from `start` towards `end`, cut to a length."""
    offset = end - start
    return offset * (longest / at_least(norm(offset), longest))[..., None]


def separate(own: Array, own_goal: Array, other: Array, other_goal: Array, apart: float, style: Style) -> HalfPlanes:
    """Return the lines between a robot, `(..., 1, 2)`, and its teammates that hinder both ways least.

    Each runs down the middle of a strip `apart` wide that both are outside of, if they are that far apart. A teammate
    that calls this with the roles swapped gets the `flipped` line to the last bit, on any computer: the formulas are
    symmetric, and use only operations that IEEE 754 defines exactly.
    """
    xp, offset = library(own), other - own
    distance = at_least(norm(offset), 1e-9)
    x, y = offset[..., 0] / distance, offset[..., 1] / distance
    mine, theirs = way(own, own_goal, style.horizon), way(other, other_goal, style.horizon)
    my_ahead, my_left = x * mine[..., 0] + y * mine[..., 1], x * mine[..., 1] - y * mine[..., 0]
    their_ahead, their_left = x * theirs[..., 0] + y * theirs[..., 1], x * theirs[..., 1] - y * theirs[..., 0]

    def turned(sin: Array) -> tuple[Array, Array, Array]:
        """Return the cosine of a turn from the bisector, and how far each robot advances on such a line."""
        cos = xp.sqrt(at_least(1 - sin * sin, 0.0))
        my_need, their_need = cos * my_ahead + sin * my_left, -cos * their_ahead - sin * their_left
        return cos, at_least(my_need, 0.0), at_least(their_need, 0.0)

    least_cos = style.spare + (1 - style.spare) * apart / distance
    sin = constant(TURNS, own).reshape(-1, *[1] * distance.ndim) * xp.sqrt(at_least(1 - least_cos * least_cos, 0.0))
    cos, my_need, their_need = turned(sin)
    merit = cos * (0.11 + style.stiffness * distance) - (my_need + their_need) + KEEP_RIGHT * sin
    weight = at_least(1 + (merit - xp.amax(merit, axis=0)) * (1.2 / style.horizon), 0.0)
    weight = weight * weight * weight * weight
    sin = sum(weight * sin) / sum(weight)
    cos, my_need, their_need = turned(sin)
    lean = style.lean * (my_need - their_need) / (my_need + their_need + 0.7 * style.horizon)
    normal = stack([cos * x - sin * y, cos * y + sin * x])
    return HalfPlanes(normal, (dot(normal, own + other) + lean * at_least(cos * distance - apart, 0.0)) / 2)


def flipped(lines: HalfPlanes) -> HalfPlanes:
    """Return the other sides of lines."""
    return HalfPlanes(-lines.normal, -lines.offset)


def behind(lines: HalfPlanes, points: Array) -> Array:
    """Return how far each of `(..., line, 2)` points is behind its own line."""
    return lines.offset - dot(lines.normal, points)


def either(mask: Array, chosen: HalfPlanes, otherwise: HalfPlanes) -> HalfPlanes:
    """Choose between two sets of lines, line by line."""
    where = library(chosen.offset).where
    normal = where(mask[..., None], chosen.normal, otherwise.normal)
    return HalfPlanes(normal, where(mask, chosen.offset, otherwise.offset))


def reach(lines: HalfPlanes, start: Array, vector: Array) -> Array:
    """Return the share of each `(..., line, 2)` vector that can be driven from its start before its line."""
    slack = at_least(behind(lines, start), 0.0) + 1e-6
    return slack / library(start).maximum(dot(lines.normal, vector), slack)


def slide(waypoint: Array, lines: HalfPlanes, margin: float, rounds: int) -> Array:
    """Pull a waypoint back to `margin` behind the line that it is furthest beyond, several times over."""
    xp = library(waypoint)
    for _ in range(rounds):
        beyond = margin - lines.slack(waypoint)
        most = xp.amax(beyond, axis=-1, keepdims=True)
        worst = cast(beyond == most, beyond)
        pull = worst * (at_least(most, 0.0) / at_least(worst.sum(axis=-1, keepdims=True), 1.0))
        waypoint = waypoint - (lines.normal * pull[..., None]).sum(axis=-2)
    return waypoint
