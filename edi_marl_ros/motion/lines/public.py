"""Lines for a link that is promised to lose and delay nothing, where silence counts as consent.

All robots hold the same predictions, so both of a pair draw the same proposal for their next line. A robot that is not
behind all of its proposals must send. Both then know whether both are behind theirs. If so they take it, and otherwise
they keep the old line. Either way they hold the same line, and both are behind it.
"""

from typing import NamedTuple

from edi_marl_ros.arrays import Array, at_least
from edi_marl_ros.motion.guard import HalfPlanes
from edi_marl_ros.motion.lines.geometry import TOLERANCE, Crowd, Style, behind, either, flipped, separate, slide, way

STYLE = Style(horizon=0.17, stiffness=0.9, lean=0.5, spare=0.1)
STRIDE = 0.145
"""Metres that a robot plans for one step."""
MARGIN = 0.03
"""Metres by which a robot tries to end a step behind the next proposals, so that it need not send."""


class PublicLines(NamedTuple):
    """One robot's lines, or a batch's, with an axis for teammates in ring order."""

    apart: float
    """The distance that is kept between centres."""
    agreed: HalfPlanes
    """Each pair's line. Both stay half of `apart` away from it."""
    proposed: HalfPlanes
    """The lines that the next exchange of messages decides on."""

    @classmethod
    def at_start(cls, starts: Array, apart: float) -> "PublicLines":
        """Begin with the bisectors of the `(..., sender, 2)` starts, which all robots know."""
        own, others = starts[..., :1, :], starts[..., 1:, :]
        lines = separate(own, own, others, others, apart, STYLE)
        return cls(apart, lines, lines)

    @property
    def obeyed(self) -> HalfPlanes:
        """All lines that the robot's centre may not cross."""
        return self.agreed.narrowed(self.apart / 2)

    @property
    def upcoming(self) -> HalfPlanes:
        """Its side of the proposals."""
        return self.proposed.narrowed(self.apart / 2)

    @property
    def standing(self) -> Array:
        """Whether the robot may not drive at all, which is never."""
        return self.agreed.offset[..., 0] > float("inf")

    def tightest(self, position: Array) -> HalfPlanes:
        """Return the nearest line towards each teammate."""
        return self.obeyed

    def prepare(self, crowd: Crowd) -> "PublicLines":
        """Begin a step. The proposals were drawn in the last."""
        return self

    def must_send(self, crowd: Crowd) -> Array:
        """Return whether the robot has to object to a proposal."""
        return (self.upcoming.slack(crowd.position) < -TOLERANCE).any(axis=-1)

    def speak(self, crowd: Crowd, send: Array) -> tuple["PublicLines", Array]:
        """Return the lines, and the values that a message carries for them: none."""
        return self, crowd.position[..., :0]

    def hear(self, crowd: Crowd, heard: Array, notes: Array) -> "PublicLines":
        """Settle this step's lines, given who has sent as `(..., sender)`, and propose the next."""
        own, others = crowd.reported[..., :1, :], crowd.reported[..., 1:, :]
        own_goal, goals, sent, heard = crowd.goals[..., :1, :], crowd.goals[..., 1:, :], heard[..., :1], heard[..., 1:]
        mine, theirs = self._sides(self.proposed)
        refused = (sent & (behind(mine, own) < -TOLERANCE)) | (heard & (behind(theirs, others) < -TOLERANCE))
        fresh = separate(own, own_goal, others, goals, self.apart, STYLE)
        agreed = either(sent & heard, fresh, either(refused, self.agreed, self.proposed))
        # Neither can cross this line. Predicting that they slide along it saves many forced messages.
        own, others = map(_held_back, self._sides(agreed), (crowd.expected[..., :1, :], crowd.expected[..., 1:, :]))
        return self._replace(agreed=agreed, proposed=separate(own, own_goal, others, goals, self.apart, STYLE))

    def room(self, crowd: Crowd) -> tuple[Array, Array]:
        """Return how far each teammate is believed to be behind its line, and behind the proposed one."""
        others = crowd.believed[..., 1:, :]
        return -behind(self.agreed, others) - self.apart / 2, -behind(self.proposed, others) - self.apart / 2

    def steer(self, position: Array, waypoint: Array) -> Array:
        """Move a waypoint to where the robot will be behind this step's lines and, if it can, the next proposals."""
        wish = slide(position + way(position, waypoint, STRIDE), self.upcoming, MARGIN, rounds=2)
        return slide(wish, self.obeyed, 0.005, rounds=3)

    def _sides(self, lines: HalfPlanes) -> tuple[HalfPlanes, HalfPlanes]:
        """Return where the robot's centre may be, and where each teammate's."""
        return lines.narrowed(self.apart / 2), flipped(lines).narrowed(self.apart / 2)


def _held_back(lines: HalfPlanes, points: Array) -> Array:
    return points - lines.normal * at_least(0.01 - behind(lines, points), 0.0)[..., None]
