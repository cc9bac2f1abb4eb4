"""Stand-ins for the robots' firmware, on loopback. They go by the byte offsets and share no code with the bridges."""

import math
import select
import socket
import threading
import time
from contextlib import suppress

from edi_marl_ros.hardware.floor.place import Place

LOOPBACK = "127.0.0.1"


class Chassis:
    """A robot that, like the real ones, keeps its last wheel speeds for ever."""

    def __init__(self, start: Place, track: float) -> None:
        self.start, self.track = start, track
        self.odometry, self.travel = Place(), [0.0, 0.0]
        self.speeds = 0.0, 0.0
        """Left and right, in m/s."""
        self._time = time.monotonic()

    @property
    def place(self) -> Place:
        """Its true place in the arena."""
        return self.start.then(self.odometry)

    def roll(self) -> None:
        """Drive on for the time that has passed since the last call."""
        before, self._time = self._time, time.monotonic()
        left, right = (speed * (self._time - before) for speed in self.speeds)
        self.odometry = self.odometry.rolled(left, right, self.track)
        self.travel = [self.travel[0] + left, self.travel[1] + right]


class Firmware(threading.Thread):
    """An emulated device, which serves a loopback port on a thread of its own inside a `with` block."""

    def __init__(self, kind: socket.SocketKind, port: int) -> None:
        super().__init__(daemon=True)
        self.socket, self._running = socket.socket(type=kind), True
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, kind == socket.SOCK_STREAM)
        self.socket.bind((LOOPBACK, port))
        self.port = self.socket.getsockname()[1]

    def __enter__(self) -> "Firmware":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._running = False
        self.join()
        self.socket.close()


class Elisa3Station(Firmware):
    """A base station and the robots in its range, by address."""

    TRACK = 0.0395

    def __init__(self, robots: dict[int, Chassis], port: int = 0) -> None:
        super().__init__(socket.SOCK_DGRAM, port)
        self.robots = robots
        self._payloads, self._ids = dict.fromkeys(robots, b""), dict.fromkeys(robots, 7)

    def run(self) -> None:
        """Answer each packet after the 4 ms that the radio takes."""
        while self._running:
            if select.select([self.socket], [], [], 0.01)[0]:
                packet, sender = self.socket.recvfrom(64)
                time.sleep(0.004)
                self.socket.sendto(self.answer(packet), sender)
            for robot in self.robots.values():
                robot.roll()

    def answer(self, packet: bytes) -> bytes:
        """Pass each of four slots to its robot, and return their acknowledgements."""
        if len(packet) != 64 or packet[0] != 0x27:
            return b""
        return b"".join(self._acknowledge(packet[1 + 15 * slot : 16 + 15 * slot]) for slot in range(4))

    def _acknowledge(self, slot: bytes) -> bytes:
        address, reply = slot[13] << 8 | slot[14], bytearray(16)
        if address not in self.robots or slot == self._payloads[address]:
            return bytes([0 if address in self.robots else 2]) + reply[1:]
        robot, self._payloads[address] = self.robots[address], slot
        robot.roll()
        right, left = ((byte & 0x7F) * (0.005 if byte & 0x80 else -0.005) for byte in slot[4:6])
        robot.speeds = left, right
        reply[0] = self._ids[address] = 3 + (self._ids[address] - 2) % 5
        if reply[0] == 6:
            reply[13:15] = _little(900, 2)
        if reply[0] == 7:
            reply[1:9] = b"".join(_little(1000 * metres, 4) for metres in robot.travel)
            reply[9:11] = _little(10 * math.degrees((robot.travel[1] - robot.travel[0]) / robot.track), 2)
            reply[11:15] = _little(1000 * robot.odometry.x, 2) + _little(1000 * robot.odometry.y, 2)
        return bytes(reply)


class EPuck2(Firmware):
    """A robot that takes one client at a time, and streams replies from its first command on."""

    TRACK, METRES_PER_STEP = 0.053, math.pi * 0.04 / 1000

    def __init__(self, robot: Chassis, port: int = 0) -> None:
        super().__init__(socket.SOCK_STREAM, port)
        self.robot = robot
        self.socket.listen(1)

    def run(self) -> None:
        """Accept clients. One that breaks off gets no stop."""
        while self._running:
            self.robot.roll()
            if select.select([self.socket], [], [], 0.01)[0]:
                with suppress(OSError), self.socket.accept()[0] as client:
                    client.settimeout(1.0)
                    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self._serve(client)

    def reply(self, client: socket.socket, request: int) -> None:
        """Send what a request asks for."""
        sensors = bytearray(104)
        sensors[79:83] = b"".join(_little(metres / self.METRES_PER_STEP, 2) for metres in self.robot.travel)
        sensors[83:85] = _little(3277, 2)
        image = b"\x01" + bytes(38400) if request & 1 else b""
        client.sendall(image + (b"\x02" + sensors if request & 2 else b"") or b"\x03")

    def _serve(self, client: socket.socket) -> None:
        queued, command = b"", b""
        while self._running:
            time.sleep(0.02)
            self.robot.roll()
            if select.select([client], [], [], 0)[0]:
                if not (data := client.recv(4096)):
                    return
                queued += data
            while len(queued) >= 21:
                command, queued = queued[:21], queued[21:]
            if command[:1] == b"\x80":
                steps = (int.from_bytes(command[at : at + 2], "little", signed=True) for at in (3, 5))
                left, right = (max(-1100, min(speed, 1100)) * self.METRES_PER_STEP for speed in steps)
                self.robot.speeds = left, right
                self.reply(client, command[1])


def _little(value: float, size: int) -> bytes:
    """Write a number as a little-endian counter that wraps."""
    return (round(value) % 256**size).to_bytes(size, "little")
