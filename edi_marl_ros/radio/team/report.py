"""What a robot tells the console when it stands still, and when it drives again."""

import struct
from collections.abc import Mapping
from typing import NamedTuple

from edi_marl_ros.comm.message import address

HEADER = struct.Struct("<Iff")
LONGEST = 200
"""The most bytes of a reason."""
REMIND, OUTSIDER = 2.0, 10.0
"""Seconds between the reports of a robot that stands, and of one that plays but has no messages to be known by."""
STOPPED, NO_BEACON, LEFT = "stopped", "no beacon", "it has left"


class Report(NamedTuple):
    """Where a robot is, and why it stands still."""

    name: str
    x: float
    """In the game's units, as in a message. NaN if it has no pose."""
    y: float
    standing: str
    """Why it stands still, or nothing."""

    def __bytes__(self) -> bytes:
        place = (value if abs(value) < 1e30 else float("nan") for value in (self.x, self.y))
        return HEADER.pack(address(self.name), *place) + self.standing.encode()[:LONGEST]


def read_report(payload: bytes, names: Mapping[int, str]) -> Report | None:
    """Return the report in a payload, if it is that of a robot whose address is in `names`."""
    if len(payload) < HEADER.size:
        return None
    code, x, y = HEADER.unpack_from(payload)
    text = "".join(filter(str.isprintable, payload[HEADER.size :].decode(errors="ignore")))
    return Report(names[code], x, y, text) if code in names else None
