import math
from array import array
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
import usb.backend
import usb.backend.libusb1
import usb.core
from support.lab import driving, until

from edi_marl_ros.hardware.devices.elisa3 import Station
from edi_marl_ros.hardware.devices.firmware import Chassis, Elisa3Station
from edi_marl_ros.hardware.floor.place import Place


class Libusb(usb.backend.IBackend):
    """What the real pyusb finds when the station is plugged in."""

    def __init__(self, answer):
        self.answer, self.plugged, self.written, self.pending = answer, True, [], []

    def enumerate_devices(self):
        return [0] if self.plugged else []

    def get_device_descriptor(self, device):
        return MagicMock(idVendor=0x1915, idProduct=0x0101, bNumConfigurations=1)

    def get_configuration_descriptor(self, device, configuration):
        return MagicMock(bNumInterfaces=1, bConfigurationValue=1)

    def get_interface_descriptor(self, device, interface, alternative, configuration):
        return [MagicMock(bInterfaceNumber=0, bAlternateSetting=0, bNumEndpoints=2)][alternative]

    def get_endpoint_descriptor(self, device, endpoint, *_):
        return MagicMock(bEndpointAddress=(0x01, 0x81)[endpoint], bmAttributes=2)

    def get_configuration(self, handle):
        return 1

    def open_device(self, *_):
        return SimpleNamespace()

    close_device = claim_interface = release_interface = open_device

    def bulk_write(self, handle, endpoint, interface, data, timeout):
        if not self.plugged:
            raise usb.core.USBError("No such device", errno=19)
        assert (endpoint, interface) == (0x01, 0)
        self.written.append(bytes(data))
        self.pending.append(self.answer(bytes(data)))
        return len(data)

    def bulk_read(self, handle, endpoint, interface, buffer, timeout):
        assert (endpoint, interface) == (0x81, 0)
        if not self.pending:
            raise usb.core.USBTimeoutError("Operation timed out", errno=110)
        reply = self.pending.pop(0)
        buffer[: len(reply)] = array("B", reply)
        return len(reply)


@pytest.fixture
def libusb(monkeypatch):
    backend = Libusb(lambda packet: bytes(64))
    monkeypatch.setattr(usb.backend.libusb1, "get_backend", lambda: backend)
    return backend


def robots(*addresses):
    return {address: Chassis(Place(), Elisa3Station.TRACK) for address in addresses}


def test_a_packet_has_the_bytes_of_the_layout(libusb):
    station = Station([0x0E48, 0x0102])
    station.exchange([(0.1, 0.0), (0.0, 2.0)])
    assert libusb.written[0] == bytes.fromhex(
        "27  00000000 94 94 0000 01 00000000 0e48  00000000 88 08 0000 01 00000000 0102"
    ).ljust(64, b"\0")


@pytest.mark.parametrize(
    ("command", "right_left"),
    [((9.0, 0.0), "ffff"), ((-9.0, 0.0), "7f7f"), ((0.001, 0.0), "8181"), ((0.0, -0.01), "0181"), ((0.0, 0.0), "8080")],
)
def test_fast_commands_are_clipped_and_slow_ones_do_not_round_to_zero(libusb, command, right_left):
    Station([1]).exchange([command])
    assert libusb.written[0][5:7].hex() == right_left


def test_replies_are_read_by_slot_and_id(libusb):
    odometry = bytes.fromhex("07 00000000 00000000 7cfc 2c01 38ff 00")
    battery = bytes.fromhex("06 000000000000000000000000 5903 00")
    libusb.answer = lambda packet: b"\x02" * 16 + odometry + b"\x03" * 16 + battery
    moved, charged = Station([1, 2, 3, 4]).exchange([(0.0, 0.0)] * 4)
    assert (moved.robot, moved.odometry) == (1, pytest.approx((0.3, -0.2, -math.pi / 2)))
    assert (charged.robot, charged.charge) == (3, 0.5)


def test_heading_and_counter_run_on_past_their_overflow(libusb):
    fleet = robots(5)
    with Elisa3Station(fleet) as firmware:
        libusb.answer, station, (robot,) = firmware.answer, Station([5]), fleet.values()
        for turn in range(1, 60):
            robot.travel = [-turn * robot.track, turn * robot.track]
            readings = [reading for _ in range(5) for reading in station.exchange([(0.0, 0.0)]) if reading.odometry]
            assert readings[0].odometry.heading == pytest.approx(2 * turn, abs=0.002)
        restarted = Station([5])
        again = [reading for _ in range(10) for reading in restarted.exchange([(0.0, 0.0)]) if reading.odometry]
        assert again[0].odometry == readings[0].odometry
    assert {packet[9] for packet in libusb.written} == set(range(256))


def test_a_short_reply_or_an_unplugged_station_is_survived_and_no_late_reply_is_believed(libusb):
    fleet, commands = robots(5), [(0.1, 0.0)]
    with Elisa3Station(fleet) as firmware, driving(Station([5]), commands) as (readings, log):
        libusb.answer = lambda packet: bytes(20)
        until(lambda: any("20 bytes" in line for line in log))
        libusb.plugged = False
        until(lambda: "no USB device" in log[-1])
        libusb.pending, libusb.answer = [b"\x07" + b"\x55" * 63], firmware.answer
        libusb.plugged = True
        until(lambda: any(reading.odometry for reading in readings) and fleet[5].speeds == (0.1, 0.1))
    assert all(reading.odometry.y == 0 for reading in readings if reading.odometry)


def test_nine_robots_each_follow_their_own_command_and_one_out_of_range_hinders_nobody():
    fleet, commands = robots(*range(101, 109)), [(0.01 * seat, 0.0) for seat in range(9)]
    with (
        Elisa3Station(fleet) as firmware,
        driving(Station(range(100, 109), firmware.port), commands) as (readings, _),
    ):
        until(lambda: all(fleet[100 + seat].speeds == pytest.approx((0.01 * seat,) * 2) for seat in range(1, 9)))
        until(lambda: fleet[108].place.x > 0.03)
        commands.clear()
        until(lambda: not any(any(robot.speeds) for robot in fleet.values()))
        readings.clear()
        until(lambda: len({reading.robot for reading in readings if reading.odometry}) == 8)
    seen = {reading.robot: reading.odometry.x for reading in readings if reading.odometry}
    assert seen == pytest.approx({address - 100: robot.place.x for address, robot in fleet.items()}, abs=0.001)
