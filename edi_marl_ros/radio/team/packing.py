"""A short form for messages that carry the guard's promises. docs/radio.md describes it."""

import math
import struct
from collections.abc import Sequence

from edi_marl_ros.motion.lines.promised import SHARED

ANGLE = math.tau / 2**16
"""Radians in one count."""
STANDS = 0x80


class Packing:
    """Rounds each promise outwards, so that a teammate only ever keeps further off than the sender asked.

    Args:
        robots: The size of the team.
        payload: How many values a message has before its promises.
        reach: No robot is further than this from the arena's centre.
    """

    def __init__(self, robots: int, payload: int, reach: float) -> None:
        self._others, self._payload, self._reach, self._unit = robots - 1, payload, reach, reach / (2**15 - 1)
        self._form = struct.Struct(f"<B{payload}f{'3s' * (robots + 2)}{robots - 1}H{robots - 1}h")
        self.size = self._form.size

    def pack(self, seat: int, values: Sequence[float]) -> bytes:
        """Return the bytes of a message."""
        n, (*counts, stands), rest = self._others, values[self._payload :][:SHARED], values[self._payload + SHARED :]
        whole = [(int(count) % 2**24).to_bytes(3, "little") for count in (*counts, *rest[:n])]
        angles = [round(angle / ANGLE) % 2**16 for angle in rest[n : 2 * n]]
        moved = ((offset + self._reach * ANGLE / 2) / self._unit for offset in rest[2 * n :])
        offsets = [max(-(2**15), min(math.ceil(offset), 2**15 - 1)) for offset in moved]
        return self._form.pack(seat | STANDS * bool(stands), *values[: self._payload], *whole, *angles, *offsets)

    def unpack(self, data: bytes) -> tuple[int, tuple[float, ...]]:
        """Return the sender's seat and the values in `size` bytes."""
        n, (first, *fields) = self._others, self._form.unpack(data)
        whole = [float(int.from_bytes(count, "little")) for count in fields[self._payload : -2 * n]]
        lines = [count * ANGLE for count in fields[-2 * n : -n]] + [count * self._unit for count in fields[-n:]]
        return first & ~STANDS, (*fields[: self._payload], *whole[:3], float(first >= STANDS), *whole[3:], *lines)
