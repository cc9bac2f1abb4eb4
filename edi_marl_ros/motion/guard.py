"""The guard: it cuts a robot's speed so that its centre crosses none of some lines. Turning is always free.

Two robots that keep to their sides of one line cannot touch. `bisectors` draws such lines from measured positions, but
`guard` takes any. Lengths and times may be in any units, as long as all arguments share them.

The bisectors bound what is known as a robot's buffered Voronoi cell.
"""

import math
from typing import NamedTuple

from edi_marl_ros.arrays import Array, at_least, at_most, join, library, norm, ring, stack
from edi_marl_ros.motion.drive import TICK


class HalfPlanes(NamedTuple):
    """Where a robot's centre may be: at each `p` with `normal · p <= offset` for all of its lines."""

    normal: Array
    """Unit vectors that point across the lines, `(..., line, 2)`."""
    offset: Array
    """`(..., line)`. A line at infinity forbids nothing."""

    def slack(self, position: Array) -> Array:
        """Return how far `(..., 2)` positions are from each line, as `(..., line)`. It is negative beyond one."""
        return self.offset - self.normal[..., 0] * position[..., :1] - self.normal[..., 1] * position[..., 1:]

    def narrowed(self, distance: Array) -> "HalfPlanes":
        """Return the lines moved towards the robot by a distance, which may differ by line."""
        return HalfPlanes(self.normal, self.offset - distance)

    def joined(self, other: "HalfPlanes") -> "HalfPlanes":
        """Return these lines and some more. Both must have the same leading axes."""
        return HalfPlanes(join([self.normal, other.normal], -2), join([self.offset, other.offset]))


def bisectors(position: Array, radius: Array) -> HalfPlanes:
    """Give each robot a line towards every other, in `ring` order, so that each may use half of the gap between them.

    `position` is `(..., robot, 2)`. `radius` is the room that each robot needs: one number, or `(..., robot)`.
    """
    xp, own = library(position), position[..., None, :]
    towards = ring(position)[..., 1:, :] - own
    distance = norm(towards)
    normal = towards / at_least(distance, 1e-12)[..., None]
    radii = ring((radius + xp.zeros_like(position[..., 0]))[..., None])[..., 0]
    return HalfPlanes(normal, (normal * own).sum(axis=-1) + (distance - radii[..., :1] - radii[..., 1:]) / 2)


def walls(position: Array, half_side: Array) -> HalfPlanes:
    """Give each of `(..., 2)` positions the four lines of a square about the origin."""
    zero = library(position).zeros_like(position[..., 0])
    normal = stack([stack([zero + 1, zero, zero - 1, zero]), stack([zero, zero + 1, zero, zero - 1])])
    return HalfPlanes(normal, 0 * normal[..., 0] + half_side)


def guard(pose: Array, command: Array, half_planes: HalfPlanes, seconds: Array = TICK, swing: Array = 0.0) -> Array:
    """Return `(..., 2)` commands with their speed cut, so that following them for `seconds` crosses no line.

    `pose` is `(..., 3)`: x, y and heading. The bound holds forwards and backwards, on the arc and on its tangent, and
    on wheels that slip. `swing` is the angle by which the true heading may differ either way. `seconds` and `swing`
    are numbers or `(..., 1)`. A robot that is beyond a line may still drive away from it. NaN gives a speed of zero.
    """
    xp, speed, turn = library(pose), command[..., :1], command[..., 1:] * seconds
    wanted = advance(half_planes.normal, pose[..., 2:] + turn / 2, speed * seconds, swing + abs(turn) / 2)
    slack = at_least(half_planes.slack(pose[..., :2]), 0.0)
    share = xp.where(wanted <= slack, 1.0, xp.minimum(slack, wanted) / at_least(wanted, 1e-30))
    return stack([xp.nan_to_num(speed[..., 0] * xp.amin(share, axis=-1)), command[..., 1]])


def advance(normal: Array, heading: Array, distance: Array, swing: Array) -> Array:
    """Return the most that a robot gains on each line by driving a signed distance within `swing` of a heading.

    `normal` is `(..., line, 2)`, `heading` and `distance` are `(..., 1)`, and the result is `(..., line)`.
    """
    xp, x, y = library(normal), normal[..., 0], normal[..., 1]
    cos, sin = xp.cos(heading), xp.sin(heading)
    ahead, aside, swing = xp.sign(distance) * (x * cos + y * sin), abs(x * sin - y * cos), at_most(swing, math.pi)
    # The cosine of the angle to the normal, less the swing. A line without a direction counts as straight ahead.
    straight_at = ahead >= xp.cos(swing) * (x * x + y * y)
    return abs(distance) * xp.where(straight_at, 1.0, at_least(ahead * xp.cos(swing) + aside * xp.sin(swing), 0.0))
