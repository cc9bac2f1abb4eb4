"""A message, and its form in bytes."""

import math
import struct
import zlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

HEADER = struct.Struct("<II")
"""The sender's `address` and the step. Each value follows as a little-endian float32."""
LAST_STEP = 2**32 - 1


class Message(NamedTuple):
    """What one robot tells its teammates. It may travel as it is, as a plain tuple, through JSON or as `bytes`."""

    sender: str
    step: int
    """The sender's count of steps since its episode began."""
    values: tuple[float, ...]
    """Its fields side by side. In a task they begin with the sender's x and y."""

    @property
    def position(self) -> tuple[float, ...]:
        """The sender's x and y, in a task."""
        return self.values[:2]

    def __bytes__(self) -> bytes:
        return HEADER.pack(address(self.sender), self.step) + struct.pack(f"<{len(self.values)}f", *self.values)


def address(name: str) -> int:
    """Return the four bytes that stand for a name on the air: its CRC-32."""
    return zlib.crc32(name.encode())


def read(data: bytes | Sequence[Any], senders: Mapping[int, str], size: int) -> Message | None:
    """Return the message in `data`, or None if it is damaged or a stranger's.

    Args:
        data: A `Message`, a tuple or list of the same form, or `bytes(message)`.
        senders: The names that may send, by their `address`.
        size: How many values a message holds.
    """
    name: Any
    values: Any
    try:
        if isinstance(data, bytes | bytearray | memoryview):
            (code, step), values = HEADER.unpack_from(data), struct.unpack(f"<{HEADER.size}x{size}f", data)
        else:
            name, step, values = data
            code, values = address(name), tuple(map(float, values))
        message = Message(senders[code], int(step), values)
    except (struct.error, AttributeError, KeyError, OverflowError, TypeError, ValueError):
        return None
    sound = len(message.values) == size and math.hypot(*message.values) < 1e30
    return message if sound and message.step == step and 0 <= step <= LAST_STEP else None
