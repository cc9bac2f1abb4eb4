"""The radio: loss, bursts, delay and range."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from edi_marl_ros import chance
from edi_marl_ros.arrays import Array, join, library, norm, ring
from edi_marl_ros.comm.belief import Belief
from edi_marl_ros.settings import Range, Settings, Share


@dataclass(frozen=True)
class Link(Settings):
    """A simulated radio. The default loses and delays nothing.

    Each sender has a channel to each receiver, which at any step either passes or drops a message. This is the
    two-state model of burst losses that is named after Gilbert.
    """

    loss: Share = 0.0
    """The long-run share of steps in which a message is lost."""
    burst: Annotated[float, Range(1, 1000)] = 1.0
    """Mean steps for which the channel keeps its state before it is drawn again. 1 makes losses independent."""
    delay: Annotated[int, Range(0, 20)] = 0
    """Steps between sending and arrival."""
    range: Annotated[float | None, Range(0, 10**4)] = None
    """Metres beyond which a message is not heard, measured when it is sent. Unset, there is no limit."""

    @property
    def perfect(self) -> bool:
        """Whether every message arrives, in the step in which it was sent."""
        return not (self.loss or self.delay) and self.range is None

    def outages(self, draws: Array, severity: Array = 1.0) -> Array:
        """Turn uniform draws `(step, ..., 2)` into a mask `(step, ...)` of the moments at which messages are lost."""
        xp = library(draws)
        fresh, redrawn = draws[..., 0] < self.loss * severity, draws[..., 1] * self.burst < 1
        down = [fresh[0]]
        for step, now in enumerate(fresh[1:], 1):
            down.append(xp.where(redrawn[step], now, down[-1]))
        return xp.stack(down)

    def out_of_range(self, position: Array) -> Array:
        """Return which robots at `(..., robot, 2)` cannot hear each other, as `(..., receiver, teammate)`."""
        return norm(ring(position)[..., 1:, :] - position[..., None, :]) > self.range


def lost(link: Link, seed: int, episodes: range, steps: int, robots: int) -> np.ndarray:
    """Return the outages of seeded episodes as `(step, episode, receiver, teammate)`, teammates in ring order."""
    if not link.loss:
        none = np.zeros((len(episodes), robots, robots - 1), bool, "F")
        return np.broadcast_to(none, (steps, *none.shape))
    outages = link.outages(chance.uniform(seed, "link", episodes, steps, robots, robots - 1, 2).swapaxes(0, 1))
    return outages.swapaxes(1, 3).copy().swapaxes(1, 3)  # Each step is in Fortran order.


class Packets(NamedTuple):
    """One step's messages between teammates."""

    delivered: Array
    """Which of them will arrive, `(..., receiver, teammate)`."""
    stamped: Array
    """Their values and step, `(..., receiver, teammate, value)`."""


InFlight = tuple[Packets, ...]
"""Messages on their way, oldest first: one entry for each step of delay."""


def nothing_in_flight(belief: Belief, delay: int) -> InFlight:
    """Return the empty queue with which an episode begins."""
    from_teammates = belief.last[..., 1:, :]
    return (Packets(from_teammates[..., -1] < 0, from_teammates),) * delay


def broadcast(belief: Belief, in_flight: InFlight, send: Array, stamped: Array, lost: Array) -> tuple[Belief, InFlight]:
    """Put a step's messages on the air, and let everyone hear those that have arrived. A sender hears itself at once.

    Args:
        belief: What everyone has heard so far.
        in_flight: Earlier messages that are still on their way.
        send: Who sends, `(..., robot)`.
        stamped: What each would send, `(..., robot, value)`.
        lost: Which messages the link drops, `(..., receiver, teammate)`.
    """
    sent, messages = ring(send[..., None])[..., 0], ring(stamped)
    queue = (*in_flight, Packets(sent[..., 1:] & ~lost, messages[..., 1:, :]))
    arrived = queue[0]
    if in_flight:
        messages = join([messages[..., :1, :], arrived.stamped], -2)
    return belief.hear(join([sent[..., :1], arrived.delivered]), messages), queue[1:]
