"""The bytes on the air. docs/radio.md describes them for other implementations."""

import hmac
import struct
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

HEADER = struct.Struct("<BII")
"""The kind, the sender's session and its clock."""
ECHO = struct.Struct("<II?")
TAG = 8
CONTEXT = b"edi-marl radio 1"
"""Signed but not sent, so that no other version of the format, and no other use of the key, passes for this one."""
MAX_SIZE = 250
"""What one ESP-NOW frame holds."""
OVERHEAD = HEADER.size + TAG
MAX_PAYLOAD = MAX_SIZE - OVERHEAD
MAX_ECHOES = MAX_PAYLOAD // ECHO.size
TICK = 1e-4
"""Seconds in one count of a clock."""


class Kind(IntEnum):
    """What a payload is. The numbers from 128 to 255 are free for users' own payloads."""

    GREETING = 0
    """The radio's own: some `Echo`s. With none, it asks everybody for one."""
    STATE = 1
    """`bytes(message)` of a robot's `Message`."""
    POSE = 2
    """A `PoseSender`'s message."""
    BEACON = 3
    """The console's start or stop."""
    REPORT = 4
    """Why a robot stands still, for the console."""


class Datagram(NamedTuple):
    """One datagram, without its tag."""

    kind: int
    session: int
    """A random number, drawn whenever the sender starts."""
    stamp: int
    """The sender's clock, in `TICK`s from a random start. It rises with every datagram."""
    payload: bytes


class Echo(NamedTuple):
    """One part of a greeting. It says: as I stamp this greeting, that session's clock reads at least `stamp`."""

    session: int
    stamp: int
    asks: bool
    """Whether the greeter wants an echo in return."""


def seal(datagram: Datagram, key: bytes) -> bytes:
    """Return the bytes to send."""
    data = HEADER.pack(*datagram[:3]) + datagram.payload
    return data + _tag(data, key)


def unseal(data: bytes, key: bytes) -> Datagram | None:
    """Return the datagram in `data`, or None unless a holder of the key made exactly these bytes."""
    body = data[:-TAG]
    if not OVERHEAD <= len(data) <= MAX_SIZE or not hmac.compare_digest(data[-TAG:], _tag(body, key)):
        return None
    kind, session, stamp = HEADER.unpack_from(body)
    return Datagram(kind, session, stamp, body[HEADER.size :])


def write_echoes(echoes: Iterable[Echo]) -> bytes:
    """Return a greeting's payload."""
    return b"".join(ECHO.pack(*echo) for echo in echoes)


def read_echoes(payload: bytes) -> list[Echo] | None:
    """Return the echoes of a greeting, or None if it does not consist of whole ones."""
    return None if len(payload) % ECHO.size else [Echo(*values) for values in ECHO.iter_unpack(payload)]


def _tag(data: bytes, key: bytes) -> bytes:
    return hmac.digest(key, CONTEXT + data, "sha256")[:TAG]
