"""Lines for any link. Silence means nothing, and no message needs an answer.

A message promises each teammate a line that the sender will stay behind, and is stamped with a count that only grows.
A robot keeps to the far side of the newest promise that it has accepted from a teammate, and to all of its own promises
that are newer than that one. Of the two promises that a pair has accepted one is the newer, so both keep to that line.

A robot that begins has promised things that it cannot remember, so it stands until each teammate has made a promise to
its present life. For that, a promise repeats the receiver's `challenge`, which is new in each life. The challenge also
changes whenever a teammate's life does, so that no message from a life that has ended is accepted afterwards.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from edi_marl_ros.arrays import (
    Array,
    Table,
    at_most,
    cast,
    constant,
    flatten,
    in_order,
    join,
    library,
    norm,
    single,
    stack,
)
from edi_marl_ros.motion.drive import direction
from edi_marl_ros.motion.guard import HalfPlanes
from edi_marl_ros.motion.lines.geometry import (
    TOLERANCE,
    Crowd,
    Style,
    behind,
    dot,
    either,
    flipped,
    reach,
    separate,
    slide,
    way,
)

STYLE = Style(horizon=0.4, stiffness=0.2, lean=0.7, spare=0.3)
SLOTS = 4
"""The most lines that a robot keeps for one teammate. With all in use, it repeats an old promise."""
SHARED, EACH = 4, 3
"""A message's values: life, challenge, clock, whether it stands; then teammates' challenges, angles and offsets."""
LARGEST = 2.0**24
"""Up to here, whole numbers are exact in a message's float32."""
UNSET, FAR = -1.0, 1e6


class PromisedLines(NamedTuple):
    """One robot's lines, or a batch's, with an axis for teammates in ring order.

    Attributes:
        apart: The distance that is kept between centres.
        life: A number that this robot draws whenever it begins.
        challenge: What a promise must repeat to be accepted.
        clock: The count with which it stamps promises. It is at least any that it has heard.
        senior: 1 for each teammate whose promise counts as the older of two with the same clock, else 0.
        lives: Each teammate's `life`, as last heard.
        challenges: Each teammate's `challenge`, as last heard.
        waiting: Whether each teammate stood for want of a promise when it was last heard.
        asked: Whether it has heard such a teammate since it last sent.
        accepted: The stamp of the newest promise accepted from each.
        slots: The lines that it keeps to, `(..., slot, teammate)`.
        stamps: The stamp of each of those.
        upcoming: The promises that it would make in this step.
    """

    apart: float
    life: Array
    challenge: Array
    clock: Array
    senior: Array
    lives: Array
    challenges: Array
    waiting: Array
    asked: Array
    accepted: Array
    slots: HalfPlanes
    stamps: Array
    upcoming: HalfPlanes

    @classmethod
    def at_start(cls, starts: Array, apart: float, seat: Array, life: float = 0.0) -> "PromisedLines":
        """Begin with no promise. `starts`, `(..., sender, 2)`, gives only shapes: after a restart it is wrong."""
        zeros = 0 * starts[..., 1:, 0]
        own, unset, robots = zeros[..., 0], zeros + UNSET, starts.shape[-2]
        senior = in_order(zeros + cast(seat[..., None] + constant(tuple(range(1, robots)), starts) < robots, starts))
        none = HalfPlanes(0 * starts[..., 1:, :], zeros + FAR)
        slots = HalfPlanes(stack([none.normal] * SLOTS, -3), stack([none.offset] * SLOTS, -2))
        stamps = stack([unset] * SLOTS, -2)
        return cls(
            apart, own + life, own + life, own, senior, unset, unset, unset < 0, own > 0, unset, slots, stamps, none
        )

    @property
    def obeyed(self) -> HalfPlanes:
        """All lines that the robot may not cross."""
        normal, offset = self.slots
        return HalfPlanes(stack([flatten(normal[..., 0]), flatten(normal[..., 1])]), flatten(offset))

    @property
    def standing(self) -> Array:
        """Whether the robot may not drive at all."""
        return (self.accepted < 0).any(axis=-1)

    def tightest(self, position: Array) -> HalfPlanes:
        """Return the nearest line towards each teammate."""
        return self._pick(_least(behind(self.slots, position[..., None, None, :])))

    def prepare(self, crowd: Crowd) -> "PromisedLines":
        """Begin a step, and draw the promises that a message would carry."""
        xp, own, others = library(self.clock), crowd.position[..., None, :], self._whereabouts(crowd, self._newest)
        lines = separate(own, crowd.goal[..., None, :], others, crowd.goals[..., 1:, :], self.apart, STYLE)
        lines = lines._replace(offset=xp.maximum(lines.offset - self.apart / 2, dot(lines.normal, own)))
        return self._replace(clock=at_most(self.clock + 1, LARGEST), upcoming=lines)

    def must_send(self, crowd: Crowd) -> Array:
        """Return whether the robot waits for a promise, or has just heard that a teammate does."""
        return self.standing | self.asked

    def speak(self, crowd: Crowd, send: Array) -> tuple["PromisedLines", Array]:
        """Keep to the promises of those who send. Returns the lines, and the values that a message carries for them."""
        xp, others = library(self.clock), crowd.reported[..., None, 1:, :]
        # One of the lines in use always lies between the two, so repeating the best keeps a full pair from being stuck.
        free, best = xp.amin(self.stamps, axis=-2) < 0, _least(behind(self.slots, others))
        promise = either(free, self.upcoming, self._pick(best))
        slot = xp.where(free[..., None, :], _least(self.stamps), best)
        made = send[..., None] & (self.challenges >= 0)
        kept = self._put(slot & made[..., None, :], promise, self.clock[..., None] + self.senior / 2)
        shared = stack([self.life, self.challenge, self.clock, cast(self.standing, self.clock)])
        angle = xp.arctan2(promise.normal[..., 1], promise.normal[..., 0])
        return kept._replace(asked=self.asked & ~send), single(join([shared, self.challenges, angle, promise.offset]))

    def hear(self, crowd: Crowd, heard: Array, notes: Array) -> "PromisedLines":
        """Take in the messages of a `(..., sender)` mask. `notes` holds what each teammate's says to this robot."""
        xp, heard = library(self.clock), heard[..., 1:]
        life, theirs, clock, waiting, echo, angle, offset = (notes[..., column] for column in range(SHARED + EACH))
        reborn = heard & (self.lives >= 0) & (life != self.lives)
        challenge = (self.challenge + cast(reborn.any(axis=-1), life)) % LARGEST
        stamp, line = clock + (1 - self.senior) / 2, self._far_side(HalfPlanes(direction(angle), offset))
        valid = heard & (echo == challenge[..., None]) & (stamp > self.accepted)
        taken = valid & (line.slack(crowd.position) >= -TOLERANCE) & (xp.amin(self.stamps, axis=-2) <= stamp)

        ended = taken[..., None, :] & (self.stamps <= stamp[..., None, :])
        slots = self.slots._replace(offset=xp.where(ended, FAR, self.slots.offset))
        freed = self._replace(slots=slots, stamps=xp.where(ended, UNSET, self.stamps))
        return freed._put(_least(freed.stamps) & taken[..., None, :], line, stamp)._replace(
            challenge=challenge,
            clock=xp.maximum(self.clock, xp.amax(xp.where(heard, clock, 0.0), axis=-1)),
            lives=xp.where(heard, life, self.lives),
            challenges=xp.where(heard, theirs, self.challenges),
            waiting=xp.where(heard, waiting > 0, self.waiting),
            asked=self.asked | (heard & (waiting > 0)).any(axis=-1),
            accepted=xp.where(taken, stamp, self.accepted),
        )

    def skirting(self, teammate: int, position: Array, place: Array, radius: float) -> "PromisedLines":
        """Replace one robot's lines towards a teammate that will not move again by a tangent of the disc it is in."""
        own = np.arange(len(self.accepted)) == teammate
        first, normal = own & (np.arange(SLOTS)[:, None] == 0), (place - position) / max(norm(place - position), 1e-9)
        tangent = HalfPlanes(normal, np.where(first, dot(normal, place) - radius - self.apart, FAR))
        return self._replace(
            slots=either(own, tangent, self.slots),
            stamps=np.where(own, np.where(first, 0.0, UNSET), self.stamps),
            accepted=np.where(own, 0.0, self.accepted),
            challenges=np.where(own, UNSET, self.challenges),
        )

    def room(self, crowd: Crowd) -> tuple[Array, Array]:
        """Return how far each teammate is believed able to drive on its way, and how far with the upcoming promise."""
        newest = self._newest
        start = self._whereabouts(crowd, newest)
        ahead = way(start, crowd.goals[..., 1:, :], STYLE.horizon)
        now, then = (reach(self._far_side(lines), start, ahead) for lines in (newest, self.upcoming))
        return STYLE.horizon * now, STYLE.horizon * then

    def steer(self, position: Array, waypoint: Array) -> Array:
        """Move a waypoint behind the lines, so that a robot slides along one instead of stopping at it."""
        return slide(waypoint, self.obeyed, 0.003, rounds=3)

    @property
    def _newest(self) -> HalfPlanes:
        return self._pick(_least(-self.stamps))

    def _whereabouts(self, crowd: Crowd, newest: HalfPlanes) -> Array:
        """Guess where teammates are. They get less far than predicted, and not across the newest line."""
        start, xp = crowd.reported[..., 1:, :], library(self.clock)
        moved = (crowd.believed[..., 1:, :] - start) * crowd.pace
        share = xp.where(self.waiting, 0.0, reach(self._far_side(newest), start, moved))
        return start + moved * share[..., None]

    def _far_side(self, lines: HalfPlanes) -> HalfPlanes:
        return flipped(lines).narrowed(self.apart)

    def _pick(self, slot: Array) -> HalfPlanes:
        weight = cast(slot, self.stamps)
        return HalfPlanes(
            (self.slots.normal * weight[..., None]).sum(axis=-3), (self.slots.offset * weight).sum(axis=-2)
        )

    def _put(self, slot: Array, lines: HalfPlanes, stamp: Array) -> "PromisedLines":
        slots = either(slot, HalfPlanes(lines.normal[..., None, :, :], lines.offset[..., None, :]), self.slots)
        return self._replace(slots=slots, stamps=library(stamp).where(slot, stamp[..., None, :], self.stamps))


def note_size(robots: int) -> int:
    """Return how many values the promises add to a message."""
    return SHARED + EACH * (robots - 1)


@lru_cache(64)
def note_columns(robots: int) -> np.ndarray:
    """Return, for each teammate in ring order, which of the values in its message concern this robot."""
    own_place = np.arange(robots - 1)[::-1, None]
    return np.hstack([np.arange(SHARED) + 0 * own_place, SHARED + own_place + (robots - 1) * np.arange(EACH)])


def addressed(notes: Array) -> Array:
    """Turn all robots' `(..., robot, value)` into what each would hear, `(..., receiver, teammate, value)`."""
    senders, columns = _addresses(notes.shape[-2])
    return in_order(notes[..., senders.like(notes), columns.like(notes)])


@lru_cache(64)
def _addresses(robots: int) -> tuple[Table, Table]:
    return Table((np.arange(robots)[:, None] + np.arange(1, robots))[..., None] % robots), Table(note_columns(robots))


def _least(values: Array) -> Array:
    """Mark one slot for each teammate: the first with the least value."""
    xp = library(values)
    order = constant(tuple((slot,) for slot in range(SLOTS)), values)
    ranked = xp.where(values == xp.amin(values, axis=-2, keepdims=True), order, SLOTS)
    return ranked == xp.amin(ranked, axis=-2, keepdims=True)
