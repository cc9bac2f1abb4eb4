import re

import pytest
from geometry_msgs.msg import Twist
from support.graph import Probe
from support.lab import mixed_fleet, save_fleet

from edi_marl_ros.hardware.emulator import MOCAP_PERIOD, Floor
from edi_marl_ros.hardware.setup import checkup
from edi_marl_ros.hardware.setup.deployment import device_nodes
from edi_marl_ros.hardware.setup.fleet import load_fleet
from edi_marl_ros.nodes.startup.processes import Running


@pytest.fixture
def entries(domain):
    fleet = mixed_fleet(domain)
    fleet["robots"]["predator_0"]["start"], fleet["robots"]["predator_1"]["start"] = [0.3, 0.3, 10], [-0.3, 0.2, 0]
    return fleet


def test_a_sound_fleet_is_found_where_it_stands(entries, tmp_path):
    text = "\n".join(text for _, text in checkup.check_fleet(save_fleet(entries, tmp_path)))
    assert "predator_0: stands at x 0.30 m, y 0.30 m, heading 10°" in text
    assert "prey: answers, battery 78%" in text
    assert "moved" not in text


def test_a_nudge_finds_a_wrong_marker_and_swapped_robots(entries, tmp_path, monkeypatch):
    monkeypatch.setattr(checkup, "MIN_RATE", 0)
    entries["robots"]["prey"] |= {"pose": "/lab/c"}
    truth = load_fleet(save_fleet(entries, tmp_path))
    entries["robots"]["predator_0"]["marker"] = [0, 0, 20]
    entries["robots"]["predator_1"]["address"], entries["robots"]["prey"]["address"] = 3657, 3656
    file = save_fleet(entries, tmp_path)
    nodes = [process for process in device_nodes(file, truth.names) if process.name != "emulator"]
    with Probe() as probe, Floor(probe, truth, truth.names) as floor, Running(nodes):
        probe.create_timer(MOCAP_PERIOD, floor.film)
        examiner = checkup.Examiner(probe, load_fleet(file))
        examiner.wait(120)
        faults = "\n".join(text for ok, text in examiner.examine(nudge=True) if not ok)
    marker = re.search(r"predator_0: heading offset .* set marker: \[(.*), (.*), (.*)\]", faults).groups()
    assert [float(number) for number in marker[:2]] == pytest.approx([0.02, -0.01], abs=0.003)
    assert float(marker[2]) == pytest.approx(90, abs=3)
    assert "predator_1: the pose of prey moved instead" in faults
    assert "prey: the pose of predator_1 moved instead" in faults


def test_a_robot_that_is_off_and_unseen_is_named(entries, tmp_path):
    with Probe() as probe:
        probe.create_publisher(Twist, "/prey/odom", 1)
        findings = list(checkup.Examiner(probe, load_fleet(save_fleet(entries, tmp_path))).examine(nudge=True))
    assert not any(ok for ok, _ in findings)
    assert findings[-1][1] == "prey: /prey/odom carries Twist, not Odometry"
    assert "predator_1: no answer at 3656" in findings[2][1]
    assert "predator_1: no pose from /lab/b" in findings[3][1]
