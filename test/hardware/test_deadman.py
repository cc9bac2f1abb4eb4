"""A bridge on its own, serving another stack, under each signal."""

import os
import signal
import time
from pathlib import Path

import pytest
from support.graph import Probe

from edi_marl_ros.hardware.devices.firmware import Chassis, EPuck2
from edi_marl_ros.hardware.floor.place import Place
from edi_marl_ros.nodes.graph.topics import CMD_VEL
from edi_marl_ros.nodes.startup.processes import FINISHED, Process, Running


@pytest.fixture
def alone(domain):
    robot = Chassis(Place(), EPuck2.TRACK)
    with EPuck2(robot) as firmware, Probe() as probe:
        address = {"host": "127.0.0.1", "port": firmware.port}
        with Running([Process("bridge", "edi_marl_ros.hardware.epuck2_bridge", address, "a")]) as running:
            send = probe.sender(CMD_VEL, "a")
            probe.create_timer(0.03, lambda: send((0.13, 0.0)))
            probe.until(lambda: robot.speeds == pytest.approx((0.13, 0.13), abs=0.001))
            yield probe, robot, running.children["bridge"]


def test_ctrl_z_stops_the_wheels_before_the_bridge_and_ctrl_backslash_before_its_end(alone):
    probe, robot, bridge = alone
    for number in (signal.SIGTTIN, signal.SIGTTOU, signal.SIGTSTP):
        bridge.send_signal(number)
    probe.until(lambda: Path(f"/proc/{bridge.pid}/stat").read_text().split()[2] == "T" and robot.speeds == (0, 0))
    time.sleep(0.5)
    assert bridge.poll() is None
    bridge.send_signal(signal.SIGCONT)
    probe.until(lambda: any(robot.speeds))
    bridge.send_signal(signal.SIGQUIT)
    probe.until(lambda: bridge.poll() in FINISHED and robot.speeds == (0, 0))


def test_a_bridge_whose_deadman_dies_stops_its_robot_and_ends(alone):
    probe, robot, bridge = alone
    (deadman,) = Path(f"/proc/{bridge.pid}/task/{bridge.pid}/children").read_text().split()
    os.kill(int(deadman), signal.SIGKILL)
    probe.until(lambda: bridge.poll() is not None and robot.speeds == (0, 0))


def test_ctrl_z_waits_for_a_broken_link_to_bring_the_stop(alone):
    probe, robot, bridge = alone
    roll, stalled = robot.roll, time.monotonic() + 1.5
    robot.roll = lambda: time.sleep(max(0, stalled - time.monotonic())) or roll()
    bridge.send_signal(signal.SIGTSTP)
    probe.until(lambda: Path(f"/proc/{bridge.pid}/stat").read_text().split()[2] == "T")
    assert time.monotonic() > stalled and robot.speeds == (0, 0)
    bridge.send_signal(signal.SIGCONT)
