"""What a `PoseSender` tells its teammates: its form in bytes, and the path that it predicts."""

import cmath
import math
import struct
from binascii import crc_hqx
from typing import NamedTuple

LAYOUT = struct.Struct("<III5s5s8e")
"""A `Report`'s fields in order, with x and y as 40-bit counts of `GRAIN`. A CRC-16 follows."""
SIZE = LAYOUT.size + 2
GRAIN = 1e-4
FARTHEST = 5e7
"""Metres from the origin that x and y can hold, which is enough for UTM coordinates."""


class Report(NamedTuple):
    """A pose and how it is changing, in metres, seconds and radians. It holds no time: it counts from its arrival."""

    sender: int
    """The `address` of the robot's name."""
    session: int
    """A random number, drawn whenever the sender starts."""
    number: int
    """How many reports came before it in this session."""
    x: float
    y: float
    heading: float
    forward: float
    left: float
    yaw_rate: float
    turning: float
    """For how long the turn goes on. The path is straight after that."""
    heartbeat: float
    """The next report follows within this time. Zero says that none will."""
    sigma: float
    """The standard deviation of x and of y while no report is lost."""
    heading_sigma: float

    def __bytes__(self) -> bytes:
        place = (round(value / GRAIN).to_bytes(5, "little", signed=True) for value in (self.x, self.y))
        data = LAYOUT.pack(*self[:3], *place, *self[5:])
        return data + _checksum(data)

    @property
    def speed(self) -> float:
        """Metres a second along the path."""
        return math.hypot(self.forward, self.left)

    def predict(self, age: float) -> tuple[float, float, float]:
        """Return x, y and heading after `age` seconds on the path."""
        turning = min(age, self.turning)
        turn = self.yaw_rate * turning
        chord = turning * (2 * math.sin(turn / 2) / turn if turn else 1)
        path = cmath.rect(chord, self.heading + turn / 2) + cmath.rect(age - turning, self.heading + turn)
        moved = complex(self.forward, self.left) * path
        return self.x + moved.real, self.y + moved.imag, math.remainder(self.heading + turn, math.tau)


def read(data: bytes) -> Report | None:
    """Return the report in `data`, or None if it is damaged."""
    if len(data) != SIZE or data[-2:] != _checksum(data[:-2]):
        return None
    sender, session, number, x, y, *rest = LAYOUT.unpack(data[:-2])
    x, y = (int.from_bytes(value, "little", signed=True) * GRAIN for value in (x, y))
    report = Report(sender, session, number, x, y, *rest)
    return report if math.isfinite(sum(rest)) and min(report[-4:]) >= 0 else None


def _checksum(data: bytes) -> bytes:
    return crc_hqx(data, 0xFFFF).to_bytes(2, "little")
