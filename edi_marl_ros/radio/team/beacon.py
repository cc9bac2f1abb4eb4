"""The console's start and stop: what it sends, and what a listener makes of that. Times are on the holder's clock."""

import math
import secrets
import struct
from collections import deque

from edi_marl_ros.radio.air.datagram import Kind
from edi_marl_ros.radio.air.radio import Heard, Radio

BEACON = struct.Struct("<IIf")
"""The `digest` of what is played, the run's number or 0 for a stop, and the seconds since its start."""
PERIOD, TIMEOUT = 1.0, 3.0
"""Seconds between two beacons, and after the last one until robots stand still."""
INSIST = 0.1
"""Seconds between the repeats of a stop that some robot has not confirmed, for one `PERIOD`."""


class Permit:
    """Whether robots may drive, by the beacons heard. A run that any console has stopped never goes on.

    Attributes:
        run: The number that a console drew at the start in force, or 0.
        began: When that start was.
        foreign: Whether that console plays another model or arena.
    """

    def __init__(self, digest: int) -> None:
        self._digest, self._until = digest, -math.inf
        self.run, self.began, self.foreign = 0, 0.0, False
        self._known: deque[int] = deque(maxlen=100)
        self._ended: set[int] = set()
        self._stops: dict[int, float] = {}

    def phase(self, now: float) -> str:
        """Return `playing`, `paused` while the beacon is missing, or `stopped`."""
        return "stopped" if not self.run or self.foreign else "playing" if now < self._until else "paused"

    def hear(self, heard: Heard, now: float) -> None:
        """Take in a beacon. One that cannot be read is a stop."""
        digest, run, seconds = BEACON.unpack(heard.payload) if len(heard.payload) == BEACON.size else (0, 0, 0.0)
        sent = now - heard.age
        self._stops = {who: end for who, end in self._stops.items() if end > now and who != heard.session}
        if not (run and math.isfinite(seconds)):
            self._stops[heard.session] = sent + TIMEOUT
        elif run not in self._known:
            self._known.append(run)
        if self._stops:
            self.run, self._ended = 0, set(self._known)
        elif run not in self._ended:
            if run != self.run and self.phase(now) != "playing":
                self.run, self.began, self.foreign = run, sent - max(seconds, 0.0), digest != self._digest
            if run == self.run:
                self._until = sent + TIMEOUT


class Beacon:
    """Renews a start once a second, and repeats a stop for `TIMEOUT`. Otherwise it is silent.

    Attributes:
        permit: Hears this beacon. Its holder passes it the other consoles' too.
        note: Why the robots were stopped, unless that was asked for here.
    """

    def __init__(self, radio: Radio, digest: int) -> None:
        self._radio, self._digest, self.permit = radio, digest, Permit(digest)
        self.run, self.note = 0, ""
        self._began = self._stopped = self._sent = self._turned = -math.inf

    def start(self, now: float) -> None:
        """Begin a new run with the next beacon."""
        self.run, self.note, self._began, self._turned = 1 + secrets.randbelow(2**32 - 1), "", now, now
        self._stopped = -math.inf

    def stop(self, now: float) -> None:
        """Send a stop at once."""
        running, self.run, self._stopped = self.run, 0, now
        if running or self.permit.run or now - self._sent >= INSIST:
            self._send(now)

    def turn(self, now: float, unconfirmed: bool = False) -> None:
        """Send what is due. `unconfirmed` says that some robot may still be driving."""
        frozen, self._turned = now - self._turned > TIMEOUT, now
        if self.run and frozen:
            self.note = "the console was frozen"
            self.stop(now)
        elif self.run and self._sent >= self._began and self.permit.run != self.run:
            self.run, self.note = 0, "by another console or a robot's machine"
        pause = INSIST if unconfirmed and now - self._stopped < PERIOD else PERIOD
        if now - self._sent >= pause and (self.run or now - self._stopped < TIMEOUT):
            self._send(now)

    def _send(self, now: float) -> None:
        payload, self._sent = BEACON.pack(self._digest, self.run, now - self._began if self.run else 0.0), now
        self._radio.send(Kind.BEACON, payload)
        self.permit.hear(Heard(Kind.BEACON, payload, -1, 0.0), now)
