"""Sending payloads to the whole fleet, and taking in only those that are authentic, new and fresh.

A tag shows who made a datagram, but not when. So radios greet each other: each echoes the other's clock, which only
somebody who has just heard it can do. An echo ties the greeter's clock to ours, and from then on each of its stamps
shows how old a datagram is at most. Nothing is stored, and no clock is set.
"""

import math
import secrets
import time
from collections import Counter, deque
from collections.abc import Callable
from typing import NamedTuple, Protocol

from edi_marl_ros.errors import UserError
from edi_marl_ros.radio.air import datagram as wire
from edi_marl_ros.radio.air.datagram import TICK, Datagram, Echo, Kind
from edi_marl_ros.radio.air.keys import KEY_BYTES
from edi_marl_ros.radio.air.peer import LEAD, Peer

MAX_AGE = 1.0
TURN = 64
"""The most datagrams that one call of `receive` reads."""
MAX_PEERS = 256
"""The most sessions that are remembered with a proof, and again without one."""
MAX_WAITING = 64
"""The most datagrams that wait for their sender's proof."""
GREETING_GAP = 0.1
"""The fewest seconds between greetings. One greeting answers all who asked meanwhile."""
SESSION = 86_400.0
"""Seconds after which a new session begins, so that stamps never wrap around."""


class Medium(Protocol):
    """What carries datagrams. It may lose, repeat, reorder and change them, and may hand us our own."""

    def send(self, data: bytes) -> bool:
        """Send to everybody without waiting, and return whether it left this machine."""

    def receive(self) -> bytes | None:
        """Return the next datagram, or None at once if there is none."""


class Heard(NamedTuple):
    """A payload from another member of the fleet, with the `kind` under which it was sent."""

    kind: int
    payload: bytes
    session: int
    """The same for all that one radio sends, until it restarts or a day has passed."""
    age: float
    """The most seconds that can have passed since it was sent."""


def uptime() -> float:
    """Return seconds on a clock that is never set and, unlike the monotonic one, goes on while the machine sleeps."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


class Radio:
    """One member of a fleet. Call `receive` at least every 50 ms, also if it only sends: that answers greetings.

    Args:
        key: The fleet's key, as `read_key` returns it.
        medium: What carries the datagrams, such as `Udp`.
        max_age: Seconds after which a datagram is too old to be passed on.
        clock: Returns seconds. It must run in real time, and never be set.
    """

    def __init__(
        self, key: bytes, medium: Medium, max_age: float = MAX_AGE, clock: Callable[[], float] = uptime
    ) -> None:
        if len(key) != KEY_BYTES:
            raise UserError(f"a key has {KEY_BYTES} bytes, not {len(key)}")
        self._key, self._medium, self._max_age, self._clock = key, medium, max_age, clock
        self.dropped: Counter[str] = Counter()
        """Datagrams by cause: `oversized`, `damaged`, `forged`, `replayed`, `stale` and `unsent`."""
        self.welcomes = 0
        """How many greetings have echoed us. When it rises, somebody may have missed what we sent before."""
        self._peers: dict[int, Peer] = {}
        self._strangers: dict[int, Peer] = {}
        self._waiting: deque[tuple[float, Datagram]] = deque()
        self._started, self._greeted = clock(), -math.inf
        self._begin(self._started)

    def send(self, kind: int, payload: bytes) -> None:
        """Send one payload to the whole fleet, once. `kind` is a `Kind`, or from 128 to 255 for a user's own."""
        if not 0 < kind < 256:
            raise UserError(f"the kind of a payload must be from 1 to 255, not {kind}")
        if len(payload) > wire.MAX_PAYLOAD:
            raise UserError(f"the radio carries at most {wire.MAX_PAYLOAD} bytes at a time, not {len(payload)}")
        self._send(kind, payload, self._clock())

    def receive(self) -> list[Heard]:
        """Return what has come, without waiting. Of one sender and kind, nothing comes twice or out of order."""
        arrived: list[bytes] = []
        while len(arrived) < TURN and (data := self._medium.receive()) is not None:
            arrived.append(data)
        now = self._clock()
        if now - self._began > SESSION:
            self._begin(now)
        for data in arrived:
            self._take(data, now)
        heard = self._release(now)
        self._greet(now)
        return heard

    def _begin(self, now: float) -> None:
        self._session, self._began = secrets.randbits(32), now
        self._first = self._stamp = secrets.randbits(31)
        self._send(Kind.GREETING, b"", now)

    def _send(self, kind: int, payload: bytes, now: float) -> None:
        reading = self._first + int((now - self._began) / TICK)
        stamp = max(self._stamp + 1, reading)
        if stamp <= min(reading + LEAD / TICK, 2**32 - 1):
            self._stamp = stamp
            if self._medium.send(wire.seal(Datagram(kind, self._session, stamp, payload), self._key)):
                return
        self.dropped["unsent"] += 1

    def _take(self, data: bytes, now: float) -> None:
        datagram = wire.unseal(data, self._key)
        if datagram is None:
            short, long = len(data) < wire.OVERHEAD, len(data) > wire.MAX_SIZE
            self.dropped["damaged" if short else "oversized" if long else "forged"] += 1
        elif datagram.session != self._session:
            peer = self._peer(datagram.session) or Peer()
            _remember(self._peers if peer.proof else self._strangers, datagram.session, peer)
            peer.hear(datagram.stamp, now)
            if datagram.stamp <= peer.newest.get(datagram.kind, -1):
                self.dropped["replayed"] += 1
            elif datagram.kind == Kind.GREETING:
                self._take_greeting(datagram, peer, now)
            else:
                self._waiting.append((now, datagram))

    def _take_greeting(self, greeting: Datagram, peer: Peer, now: float) -> None:
        if (echoes := wire.read_echoes(greeting.payload)) is None:
            self.dropped["damaged"] += 1
            return
        peer.newest[Kind.GREETING] = greeting.stamp
        peer.owed |= not echoes
        for echo in echoes:
            earliest = self._began + (echo.stamp - self._first) * TICK
            if echo.session == self._session and self._began <= earliest <= now + 2 * LEAD:
                peer.owed |= echo.asks
                self.welcomes += 1
                peer.prove(greeting.stamp, min(earliest, now))
        if peer.proof and self._strangers.pop(greeting.session, None):
            _remember(self._peers, greeting.session, peer)
        if peer.age(greeting.stamp, now) > self._max_age / 2:
            peer.doubt(now)
        else:
            peer.trust()

    def _release(self, now: float) -> list[Heard]:
        """Pass on each datagram that is known to be fresh. The others wait a while for a proof, which we ask for."""
        heard, waiting = [], self._waiting
        for _ in range(len(waiting)):
            arrived, datagram = waiting.popleft()
            peer = self._peer(datagram.session) or Peer()
            age = peer.age(datagram.stamp, now)
            if age > self._max_age / 2 and arrived == now:
                peer.doubt(now)
            if datagram.stamp <= peer.newest.get(datagram.kind, -1):
                self.dropped["replayed"] += 1
            # What was sent before we started may have been heard already, by the program that we replace.
            elif age <= min(self._max_age, now - self._started):
                peer.newest[datagram.kind] = datagram.stamp
                heard.append(Heard(datagram.kind, datagram.payload, datagram.session, age))
            elif now - arrived < self._max_age:
                waiting.append((arrived, datagram))
            else:
                self.dropped["stale"] += 1
        while len(waiting) > MAX_WAITING:
            waiting.popleft()
            self.dropped["stale"] += 1
        return heard

    def _greet(self, now: float) -> None:
        if now - self._greeted < GREETING_GAP:
            return
        due = [item for item in (self._peers | self._strangers).items() if item[1].owed or item[1].asks(now)]
        # Those who have gone unanswered least come first, so replays of dead sessions cannot crowd out a newcomer.
        due = sorted(due, key=lambda item: item[1].pause)[: wire.MAX_ECHOES]
        if due:
            echoes = [Echo(session, peer.echo(now), peer.asks(now)) for session, peer in due]
            self._send(Kind.GREETING, wire.write_echoes(echoes), now)
            self._greeted = now
            for _, peer in due:
                peer.greeted(now)

    def _peer(self, session: int) -> Peer | None:
        return self._peers.get(session) or self._strangers.get(session)


def _remember(peers: dict[int, Peer], session: int, peer: Peer) -> None:
    """Put a peer last in a table, and forget the one heard longest ago if the table is full."""
    peers.pop(session, None)
    peers[session] = peer
    if len(peers) > MAX_PEERS:
        del peers[next(iter(peers))]
