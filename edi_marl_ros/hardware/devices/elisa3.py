"""The Elisa-3's radio base station: 64 bytes out and 64 back serve four robots."""

import math
import socket
import struct
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import usb.core
import usb.util

from edi_marl_ros.hardware.devices.device import Reading, change, units
from edi_marl_ros.hardware.floor.place import Place
from edi_marl_ros.motion.body import Wheels
from edi_marl_ros.nodes.graph.messages import Command

WHEELS = Wheels(radius=0.005, half_track=0.0395 / 2, max_speed=127)
"""As the firmware sees them: one unit of speed is 5 mm/s."""
VENDOR, PRODUCT, OUT, IN = 0x1915, 0x0101, 0x01, 0x81
PACKET, SLOTS, DRIVE, FORWARD = 64, 4, b"\x27", 0x80
ORDER = struct.Struct(">4xBB2xB4xH")
"""One robot's slot in a packet: right speed, left speed, counter and address."""
REPLY = struct.Struct("<B2i3hx")
"""An id. Then, under ODOMETRY, each wheel's travel in mm, heading, x and y; under BATTERY, the battery last."""
BATTERY, ODOMETRY = 6, 7
EMPTY, FULL = 780, 934
TIMEOUT_MS = 200


class Usb:
    """The station on a USB port."""

    def __init__(self) -> None:
        try:
            self.device = usb.core.find(idVendor=VENDOR, idProduct=PRODUCT)
        except usb.core.NoBackendError:
            raise OSError("libusb is not installed") from None
        if self.device is None:
            raise OSError(f"no USB device has the id {VENDOR:04x}:{PRODUCT:04x}")
        # A reply left by an exchange that broke off would be taken for that of other robots.
        with suppress(usb.core.USBTimeoutError):
            self.device.read(IN, PACKET, 10)

    def transfer(self, packet: bytes) -> bytes:
        """Write a packet and read the reply."""
        self.device.write(OUT, packet, TIMEOUT_MS)
        return bytes(self.device.read(IN, PACKET, TIMEOUT_MS))

    def close(self) -> None:
        """Release the interface."""
        usb.util.dispose_resources(self.device)


class Emulated(socket.socket):
    """The emulator's station, which takes the same packets on a loopback UDP port."""

    def __init__(self, port: int) -> None:
        super().__init__(type=socket.SOCK_DGRAM)
        self.settimeout(TIMEOUT_MS / 1000)
        self.connect(("127.0.0.1", port))

    def transfer(self, packet: bytes) -> bytes:
        """Write a packet and read the reply."""
        self.send(packet)
        return self.recv(PACKET)


class Station:
    """A base station as a `Device`, for robots with these radio `addresses`. `emulator` is a port, or 0 for USB."""

    period = 0.004

    def __init__(self, addresses: Sequence[int], emulator: int = 0) -> None:
        self.addresses, self.emulator = addresses, emulator
        self._port: Usb | Emulated | None = None
        self._counter = 0

    def __str__(self) -> str:
        return f"the {'emulated ' if self.emulator else ''}Elisa-3 base station"

    def exchange(self, commands: Sequence[Command]) -> list[Reading]:
        """Send every robot its command and return what has come back."""
        self._port = self._port or (Emulated(self.emulator) if self.emulator else Usb())
        self._counter = (self._counter + 1) % 256  # A robot ignores a packet that equals the one before.
        robots, readings = range(len(self.addresses)), []
        for group in (robots[first : first + SLOTS] for first in robots[::SLOTS]):
            orders = b"".join(self._order(self.addresses[robot], commands[robot]) for robot in group)
            reply = self._port.transfer((DRIVE + orders).ljust(PACKET, b"\0"))
            if len(reply) != PACKET:
                raise OSError(f"a reply has {len(reply)} bytes, not {PACKET}")
            readings += [self._read(robot, *slot) for robot, slot in zip(group, REPLY.iter_unpack(reply), strict=False)]
        return [reading for reading in readings if reading]

    def close(self) -> None:
        """Let go of the station."""
        port, self._port = self._port, None
        if port:
            port.close()

    def _order(self, address: int, command: Command) -> bytes:
        speeds = units(WHEELS, command, 1.0)
        whole = np.where(abs(speeds) > 1, speeds.round(), np.sign(speeds.round(6)))  # A slow wheel gets one unit.
        left, right = (speed | FORWARD if speed >= 0 else -speed for speed in map(int, whole))
        return ORDER.pack(right, left, self._counter, address)

    def _read(self, robot: int, kind: int, left: int, right: int, tenths: int, x: int, y: int) -> Reading | None:
        if kind == BATTERY:
            return Reading(robot, charge=(y - EMPTY) / (FULL - EMPTY))
        if kind != ODOMETRY:
            return None
        # The heading overflows after nine turns, and not at a whole one. The wheels' travel tells how often it has.
        rough = round(10 * math.degrees((right - left) / 1000 / (2 * WHEELS.half_track)))
        return Reading(robot, Place(x / 1000, y / 1000, math.radians((rough + change(rough, tenths)) / 10)))
