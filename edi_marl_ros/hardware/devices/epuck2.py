"""The e-puck2's WiFi firmware: a TCP server that takes 21-byte commands and streams replies."""

import math
import select
import socket
import struct
import time
from collections.abc import Iterator, Sequence

from edi_marl_ros.hardware.devices.device import Reading, change, units
from edi_marl_ros.hardware.floor.place import Place
from edi_marl_ros.motion.body import Wheels
from edi_marl_ros.nodes.graph.messages import Command

PORT = 1000
STEP = math.tau / 1000
"""Radians of a wheel in one motor step."""
WHEELS = Wheels(radius=0.02, half_track=0.053 / 2, max_speed=1100 * STEP)
ORDER = struct.Struct("<BBxhh14x")
"""Id, request, and left and right speed."""
DRIVE, WANT_SENSORS = 0x80, 0b10
SENSORS = struct.Struct("<79xHHH19x")
"""Left steps, right steps and battery."""
LENGTHS = {0x01: 38400, 0x02: SENSORS.size, 0x03: 0}
"""Bytes after each reply's id."""
COUNTS_PER_VOLT, EMPTY, FULL = 819.2, 3.4, 4.2
SLOWEST = 20
"""The least steps a second. A new speed waits for the running step to end, so a slower wheel would answer late."""
RESTART_STEPS = 200
"""Counters that fall to zero from further away than this belong to a robot that has restarted."""
TIMEOUT = 0.5
"""Seconds of silence after which the connection is given up. Only a new one can bring the robot a stop."""


class Connection:
    """The TCP link to one e-puck2, as a `Device`."""

    period = 0.025

    def __init__(self, host: str, port: int = PORT) -> None:
        self.address = host, port
        self._socket: socket.socket | None = None
        self._buffer, self._heard = bytearray(), 0.0
        self._steps: tuple[int, int] | None = None
        self._place = Place()

    def __str__(self) -> str:
        return "the e-puck2 at {}:{}".format(*self.address)

    def exchange(self, commands: Sequence[Command]) -> list[Reading]:
        """Send the command, drain the stream and return its newest reading."""
        if self._socket is None:
            self._socket = socket.create_connection(self.address, TIMEOUT)
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            # Closing then discards the commands that a stalled link still holds.
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self._buffer, self._heard = bytearray(), time.monotonic()
        speeds = [
            round(speed) if abs(speed) >= SLOWEST else SLOWEST * round(speed / SLOWEST)
            for speed in units(WHEELS, commands[0], STEP)
        ]
        self._socket.sendall(ORDER.pack(DRIVE, WANT_SENSORS, *speeds))
        if select.select([self._socket], [], [], 0)[0]:
            if not (data := self._socket.recv(2**20)):
                raise OSError("the robot hung up")
            self._buffer += data
            self._heard = time.monotonic()
        elif time.monotonic() - self._heard > TIMEOUT:
            raise OSError("the robot has fallen silent")
        return [self._read(*SENSORS.unpack(body)) for body in self._replies() if len(body) == SENSORS.size][-1:]

    def close(self) -> None:
        """Hang up."""
        connection, self._socket = self._socket, None
        if connection:
            connection.close()

    def _replies(self) -> Iterator[bytes]:
        while self._buffer:
            if self._buffer[0] not in LENGTHS:
                raise OSError("it does not speak the e-puck2's WiFi protocol")
            if len(self._buffer) <= (length := LENGTHS[self._buffer[0]]):
                return
            yield bytes(self._buffer[1 : length + 1])
            del self._buffer[: length + 1]

    def _read(self, left: int, right: int, battery: int) -> Reading:
        before, self._steps = self._steps or (left, right), (left, right)
        steps = change(before[0], left), change(before[1], right)
        if self._steps == (0, 0) and math.hypot(*steps) > RESTART_STEPS:
            self._place = Place()
        else:
            metres = STEP * WHEELS.radius
            self._place = self._place.rolled(steps[0] * metres, steps[1] * metres, 2 * WHEELS.half_track)
        voltage = battery / COUNTS_PER_VOLT
        return Reading(0, self._place, (voltage - EMPTY) / (FULL - EMPTY), voltage)
