"""What each predator knows of the team from messages alone."""

from typing import NamedTuple

from edi_marl_ros.arrays import Array, library, ring
from edi_marl_ros.motion.particle import ARENA


class Belief(NamedTuple):
    """The last two messages `(x, y, step)` that each receiver has from each sender: `(..., receiver, sender, 3)`.

    Senders are in `ring` order. The first is the receiver itself, which thereby remembers what it sent.
    """

    last: Array
    before: Array

    @classmethod
    def at_start(cls, position: Array) -> "Belief":
        """Let everyone know the predators' start positions, for free."""
        known = ring(stamp(position, 0))
        return cls(known, known)

    def hear(self, delivered: Array, message: Array) -> "Belief":
        """Take in the messages that a `(..., receiver, sender)` mask delivers."""
        where, mask = library(message).where, delivered[..., None]
        return Belief(where(mask, message, self.last), where(mask, self.last, self.before))

    def age(self, step: Array) -> Array:
        """Return the steps since each message was sent."""
        return step - self.last[..., 2]

    def held(self) -> Array:
        """Return the positions last heard."""
        return self.last[..., :2]

    def extrapolated(self, step: Array) -> Array:
        """Return the positions on the line through the last two messages, inside the arena."""
        xp, change = library(self.last), self.last - self.before
        rate = change[..., :2] / xp.clip(change[..., 2:], 1.0, None)
        return xp.clip(self.held() + rate * self.age(step)[..., None], -ARENA, ARENA)


def stamp(position: Array, step: Array) -> Array:
    """Turn positions into messages `(x, y, step)`."""
    xp = library(position)
    return xp.concatenate([position, xp.zeros_like(position[..., :1]) + step], -1)
