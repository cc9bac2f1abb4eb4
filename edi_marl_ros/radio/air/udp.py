"""The radio over UDP: its settings and its socket."""

import hmac
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from ipaddress import IPv4Address
from pathlib import Path
from typing import Annotated

from edi_marl_ros.errors import UserError
from edi_marl_ros.radio.air.datagram import MAX_SIZE
from edi_marl_ros.radio.air.keys import read_key
from edi_marl_ros.radio.air.radio import MAX_AGE, MAX_PEERS, Radio
from edi_marl_ros.settings import Range, Settings

GROUP = "239.255.69.68"
PORTS = Range(1, 65535)
POLL = 0.01
"""Seconds between a node's looks at its radio, whose socket rclpy cannot wait for."""
BACKLOG = 2**16
"""Bytes of datagrams that the kernel keeps for us. It drops the rest of a flood, so that no queue grows old."""


@dataclass(frozen=True)
class RadioSettings(Settings):
    """How a fleet's machines reach each other."""

    key: str
    """The key file that `edi-marl make-key` wrote. Every machine has a copy."""
    group: str = ""
    """The IPv4 multicast group. With neither a group nor peers, it is 239.255.69.68."""
    peers: tuple[str, ...] = ()
    """In place of a group: every machine as `host` or `host:port`. Each datagram then goes to each of them."""
    port: Annotated[int, PORTS] = 21068
    """The port on which this machine listens, and that of peers that name none."""
    interface: str = "0.0.0.0"
    """This machine's IPv4 address on the fleet's network. By default the routing table chooses."""
    max_age: Annotated[float, Range(0.25, 60)] = MAX_AGE
    """Seconds after which a datagram is dropped as stale. It should be over twice the network's round trip."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.key:
            raise UserError("key must name the fleet's key file; `edi-marl make-key FILE` writes one")
        if self.group and self.peers:
            raise UserError("give either a group or peers, not both")
        if not _ipv4("group", self.group or GROUP).is_multicast:
            raise UserError(f"group must be a multicast address such as {GROUP}, not {self.group}")
        _ipv4("interface", self.interface)
        if len(self.destinations()) > MAX_PEERS:
            raise UserError(f"there may be at most {MAX_PEERS} peers, not {len(self.peers)}")

    def destinations(self) -> list[tuple[str, int]]:
        """Return the hosts and ports to which each datagram goes."""
        found = []
        for peer in self.peers or [self.group or GROUP]:
            host, colon, port = peer.partition(":")
            if not host or (colon and not (port.isdecimal() and PORTS.low <= float(port) <= PORTS.high)):
                raise UserError(f"a peer is an IPv4 host, or host:port with a port from 1 to 65,535, not {peer!r}")
            found.append((host, int(port) if colon else self.port))
        return found

    @contextmanager
    def open(self, folder: Path = Path(), rehearsal: bool = False) -> Iterator[Radio]:
        """Yield a radio with these settings. A relative key file is looked for in `folder`.

        A `rehearsal` signs with a key that is derived from the fleet's, so that no real robot takes any notice of it.
        """
        key = read_key(folder / Path(self.key).expanduser())
        key = hmac.digest(key, b"rehearsal", "sha256") if rehearsal else key
        with closing(Udp(self)) as medium:
            yield Radio(key, medium, self.max_age)


class Udp:
    """A socket that never blocks. Host names are looked up once, when it opens."""

    def __init__(self, settings: RadioSettings) -> None:
        own = (settings.interface, settings.port)
        self._destinations = sorted({(_resolve(host), port) for host, port in settings.destinations()} - {own})
        self._socket = link = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        link.setblocking(False)
        link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, BACKLOG)
        try:
            if settings.peers:
                link.bind(own)
            else:
                (group,), interface = self._destinations, socket.inet_aton(settings.interface)
                link.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # A machine may have several radios.
                link.bind(group)
                link.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, socket.inet_aton(group[0]) + interface)
                link.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, interface)
        except OSError as error:
            link.close()
            action = "listen" if settings.peers else f"join the group {self._destinations[0][0]}"
            raise UserError(f"the radio cannot {action} on {own[0]}, port {own[1]}: {error.strerror}") from None

    def send(self, data: bytes) -> bool:
        """Send to every destination, and return whether all copies left. A network that is down only loses them."""
        sent = 0
        for destination in self._destinations:
            with suppress(OSError):
                self._socket.sendto(data, destination)
                sent += 1
        return sent == len(self._destinations)

    def receive(self) -> bytes | None:
        """Return the next datagram, cut off one byte past the largest size, or None if there is none."""
        with suppress(OSError):
            return self._socket.recv(MAX_SIZE + 1)
        return None

    def close(self) -> None:
        """Give up the port."""
        self._socket.close()


def _ipv4(what: str, text: str) -> IPv4Address:
    try:
        return IPv4Address(text)
    except ValueError:
        raise UserError(f"{what} must be an IPv4 address, not {text!r}") from None


def _resolve(host: str) -> str:
    try:
        return socket.gethostbyname(host)
    except (OSError, UnicodeError) as error:
        raise UserError(f"cannot find the peer {host!r}: {error}") from None
