import math
import socket

import pytest
from support.lab import driving, until

from edi_marl_ros.hardware.devices.epuck2 import Connection
from edi_marl_ros.hardware.devices.firmware import Chassis, EPuck2
from edi_marl_ros.hardware.floor.place import Place


@pytest.fixture
def robot():
    return Chassis(Place(), EPuck2.TRACK)


@pytest.fixture
def wire():
    """A connection, and the robot's end of it."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        connection = Connection(*server.getsockname())
        connection.exchange([(0.0, 0.0)])
        with server.accept()[0] as end:
            end.recv(21, socket.MSG_WAITALL)
            yield connection, end
        connection.close()


def sensors(left, right, battery=3113):
    counters = b"".join((value % 65536).to_bytes(2, "little") for value in (left, right, battery))
    return b"\x02" + b"\x01" * 79 + counters + b"\x01" * 19


def hear(wire, *chunks):
    """Deliver bytes a chunk at a time, and return the readings."""
    connection, end = wire
    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return [reading for chunk in chunks for reading in end.sendall(chunk) or connection.exchange([(0.0, 0.0)])]


@pytest.mark.parametrize(
    ("command", "left_right"),
    [
        ((0.1, 0.0), "1c03 1c03"),
        ((0.0, 1.0), "2dff d300"),
        ((-5.0, 0.0), "b4fb b4fb"),
        ((3e-4, 0.0), "0000 0000"),
        ((-0.0015, 0.0), "ecff ecff"),
    ],
)
def test_a_command_has_the_bytes_of_the_layout(wire, command, left_right):
    connection, end = wire
    connection.exchange([command])
    assert end.recv(21, socket.MSG_WAITALL) == bytes.fromhex(f"80 02 00 {left_right}") + bytes(14)


def test_short_reads_images_and_empty_replies_keep_the_stream_in_step(wire):
    stream = sensors(7, 7) + b"\x03" + b"\x01" + b"\x02" * 38400 + sensors(1007, 1007)
    cuts = [0, 1, 50, 104, 106, 20_000, len(stream) - 1, len(stream)]
    first, second = hear(wire, *map(stream.__getitem__, map(slice, cuts, cuts[1:])))
    assert first.odometry == (0, 0, 0)
    assert second.odometry == pytest.approx((0.04 * math.pi, 0, 0))
    assert (second.voltage, second.charge) == pytest.approx((3.8, 0.5), abs=0.001)


def test_the_newest_reading_counts_and_counters_wrap_both_ways(wire):
    (reading,) = hear(wire, b"".join(sensors(5 - steps, 5 + steps) for steps in range(0, 100_001, 1000)))
    turned = 2 * 100 * 0.04 * math.pi / 0.053
    assert reading.odometry == pytest.approx((0, 0, math.remainder(turned, math.tau)))


def test_a_restarted_robot_counts_from_zero(wire):
    assert hear(wire, sensors(100, 100), sensors(900, 5000), sensors(0, 0))[-1].odometry == (0, 0, 0)


def test_another_protocol_is_named(wire):
    with pytest.raises(OSError, match="does not speak"):
        hear(wire, b"SSH-2.0")


def test_odometry_follows_an_arc_and_a_nan_a_silence_or_an_exit_stops_the_wheels(robot):
    commands = [(0.0, 0.0)]
    with EPuck2(robot) as firmware:
        with driving(Connection("127.0.0.1", firmware.port), commands) as (readings, _):
            until(lambda: readings)
            commands[:] = [(0.1, 1.0)]
            for fault in ([(math.nan, 0.0)], []):
                until(lambda: robot.speeds == pytest.approx((0.0735, 0.1265), abs=0.0002) and len(readings) > 10)
                commands[:] = fault
                until(lambda: robot.speeds == (0, 0))
                until(lambda: readings[-1].odometry == pytest.approx(robot.odometry, abs=0.01))
                commands[:] = [(0.1, 1.0)]
            until(lambda: any(robot.speeds))
        until(lambda: robot.speeds == (0, 0))


@pytest.mark.parametrize("fault", ["hung up", "fallen silent"])
def test_a_broken_link_is_made_anew_and_brings_the_stop(robot, fault):
    commands = [(0.0, 0.0)]
    with EPuck2(robot) as firmware, driving(Connection("127.0.0.1", firmware.port), commands) as (readings, log):

        def fail(client, request):
            del firmware.reply
            commands.clear()
            if fault == "hung up":
                client.shutdown(socket.SHUT_WR)
            until(lambda: any(fault in line for line in log))
            raise ConnectionError

        until(lambda: readings)
        commands[:] = [(0.1, 0.0)]
        until(lambda: any(robot.speeds))
        firmware.reply = fail
        until(lambda: any(fault in line for line in log) and log[-1].startswith("linked") and robot.speeds == (0, 0))
        until(lambda: readings[-1].odometry.x == pytest.approx(robot.odometry.x, abs=0.001))
