"""What a radio knows of another one, and above all of its clock. Times are seconds on our own clock."""

import math
from dataclasses import dataclass, field

from edi_marl_ros.radio.air.datagram import TICK

DRIFT = 2e-4
"""The most by which two machines' clocks are taken to differ in rate: twice the tolerance of a cheap crystal."""
LEAD = 0.02
"""Seconds by which a burst may run the stamps ahead of the clock."""
FIRST_PAUSE, LONGEST_PAUSE = 0.2, 2.0
"""Seconds between requests for an echo. The pause grows by half while they go unanswered."""
PERSISTENCE = 10.0
"""Seconds for which the requests go on after the last datagram that was in doubt."""


@dataclass
class Peer:
    """Another radio, from one of its starts until the next. A stamp is a reading of its clock, in `TICK`s."""

    latest: tuple[int, float] = (-1, 0.0)
    """The highest of its stamps, and when we heard it."""
    proof: tuple[int, float] | None = None
    """One of its stamps, and a time before which it cannot have made that stamp."""
    newest: dict[int, int] = field(default_factory=dict)
    """The stamp of the last datagram taken from it, for each kind."""
    owed: bool = False
    """Whether it is waiting for our echo."""
    ask_at: float = -math.inf
    ask_until: float = -math.inf
    pause: float = FIRST_PAUSE

    def hear(self, stamp: int, now: float) -> None:
        """Note that its clock has reached `stamp`."""
        if stamp > self.latest[0]:
            self.latest = stamp, now

    def echo(self, now: float) -> int:
        """Return a stamp that its clock has certainly reached."""
        stamp, heard = self.latest
        return min(stamp + int((now - heard) * (1 - DRIFT) / TICK), 2**32 - 1)

    def prove(self, stamp: int, earliest: float) -> None:
        """Learn that it made `stamp` no earlier than `earliest`, unless more than that is known already."""
        if earliest > self.earliest(stamp):
            self.proof = stamp, earliest

    def earliest(self, stamp: int) -> float:
        """Return the earliest time at which it can have made a stamp. Without a proof, that is any time at all."""
        if self.proof is None:
            return -math.inf
        since = (stamp - self.proof[0]) * TICK
        return self.proof[1] + since - DRIFT * abs(since)

    def age(self, stamp: int, now: float) -> float:
        """Return the most seconds that can have passed since it made a stamp.

        A stamp from the future shows that a clock has stood still, as a paused virtual machine's does. That voids the
        proof.
        """
        if self.earliest(stamp) > now + 2 * LEAD:
            self.proof = stamp, -math.inf
        return max(now - self.earliest(stamp), 0.0)

    def doubt(self, now: float) -> None:
        """Begin to ask for its echo, or go on."""
        self.ask_until = now + PERSISTENCE

    def trust(self) -> None:
        """Stop asking for its echo."""
        self.ask_until, self.pause = -math.inf, FIRST_PAUSE

    def asks(self, now: float) -> bool:
        """Return whether it is time to ask for its echo."""
        return self.ask_at <= now < self.ask_until

    def greeted(self, now: float) -> None:
        """Note that our greeting has echoed it, and has asked for its echo if that was due."""
        if self.asks(now):
            self.ask_at, self.pause = now + self.pause, min(1.5 * self.pause, LONGEST_PAUSE)
        self.owed = False
