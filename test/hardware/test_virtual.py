import pytest
from support.graph import Probe
from support.lab import mixed_fleet, save_fleet

from edi_marl_ros.hardware.setup.deployment import base
from edi_marl_ros.nodes.graph.topics import CMD_VEL, POSE
from edi_marl_ros.nodes.startup.processes import Running


def test_a_virtual_robot_needs_no_bridge_and_drives_up_to_the_wall(domain, tmp_path):
    fleet = mixed_fleet(domain) | {"emulator": None}
    fleet["robots"]["prey"] = {"kind": "elisa3", "pose": "Virtual", "start": [0.3, 0.3, 90]}
    nodes = base(save_fleet(fleet, tmp_path), ["prey"])
    assert [node.name for node in nodes] == ["adapter"]
    with Probe() as probe, Running(nodes):
        poses, send = probe.collect(POSE, "prey"), probe.sender(CMD_VEL, "prey")
        probe.until(lambda: poses)
        probe.until(lambda: send((0.3, 0.0)) or poses[-1].y == 1)
    assert poses[0][1:3] == pytest.approx((0.5, 0.5)) and poses[-1].x == pytest.approx(0.5)
    first, *_, last = (pose for pose in poses if 0.5 < pose.y < 1)
    assert (last.y - first.y) / (last.time - first.time) == pytest.approx(0.3 / 0.6, rel=0.25)
