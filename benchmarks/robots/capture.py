"""Which topic each captured packet serves, from DDS's own discovery data. Sizes are those of whole IP packets."""

import struct
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from hosts import inside

ETHERNET, IP_AND_UDP, RTPS_HEADER = 14, 28, 20
ACKNACK, HEARTBEAT, GAP, INFO_DESTINATION, DATA, DATA_FRAGMENT = 0x06, 0x07, 0x08, 0x0E, 0x15, 0x16
WRITER_AT = {ACKNACK: 4, HEARTBEAT: 4, GAP: 4, DATA: 8, DATA_FRAGMENT: 8}
PUBLICATIONS, TOPIC_NAME, ENDPOINT, SENTINEL = b"\x00\x00\x03\xc2", 0x05, 0x5A, 0x01


class Packet(NamedTuple):
    """One IP packet."""

    time: float
    data: bytes


@contextmanager
def capturing(host: str, interface: str, expression: str, path: Path) -> Iterator[None]:
    """Record what matches a filter on one of a host's interfaces."""
    command = [*inside(host), "tcpdump", "-n", "-Z", "root", "-i", interface, "-w", str(path), expression]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as tcpdump:
        try:
            tcpdump.stderr.readline()
            yield
        finally:
            tcpdump.terminate()
        if b"\n0 packets dropped by kernel" not in (report := tcpdump.stderr.read()):
            raise RuntimeError(f"the capture is not whole: {report.decode()}")


def read(path: Path) -> Iterator[Packet]:
    """Read a capture."""
    data, at = path.read_bytes(), 24
    while at < len(data):
        seconds, microseconds, length = struct.unpack_from("=III", data, at)
        yield Packet(seconds + microseconds / 1e6, data[at + 16 + ETHERNET : at + 16 + length])
        at += 16 + length


def by_topic(path: Path) -> Iterator[tuple[str, Packet]]:
    """Yield each packet with its topic. Acknowledgements and repeats count towards the topic that they serve."""
    topics: dict[bytes, str] = {}
    for packet in read(path):
        for kind, writer, body in _submessages(packet):
            if kind == DATA and writer.endswith(PUBLICATIONS) and TOPIC_NAME in (found := _parameters(body[24:])):
                topics[found[ENDPOINT]] = found[TOPIC_NAME][4:].partition(b"\0")[0].decode()
    for packet in read(path):
        writer = next((writer for _, writer, _ in _submessages(packet)), b"")
        yield topics.get(writer, "discovery"), packet


def _submessages(packet: Packet) -> Iterator[tuple[int, bytes, bytes]]:
    """Yield the kind, the writer's id and the body of each part that concerns a writer."""
    message = packet.data[IP_AND_UDP:]
    source, destination, at = message[8:RTPS_HEADER], b"", RTPS_HEADER
    while message.startswith(b"RTPS") and at + 4 <= len(message):
        kind, length = struct.unpack_from("<BxH", message, at)
        body, at = message[at + 4 : at + 4 + length], at + 4 + length
        if kind == INFO_DESTINATION:
            destination = body
        elif kind in WRITER_AT:
            yield kind, (destination if kind == ACKNACK else source) + body[WRITER_AT[kind] :][:4], body


def _parameters(data: bytes) -> dict[int, bytes]:
    found, at = {}, 0
    while at + 4 <= len(data) and SENTINEL not in found:
        key, length = struct.unpack_from("<HH", data, at)
        found[key], at = data[at + 4 : at + 4 + length], at + 4 + length
    return found
