"""Robots on late poses, in simulated time."""

import numpy as np
import pytest
from support.sights import Lab

import edi_marl_ros as edi
from edi_marl_ros.hardware.setup.fleet import Fleet
from edi_marl_ros.hardware.setup.member import Member
from edi_marl_ros.nodes.graph.match import Match


@pytest.mark.parametrize("delay", [0.0, 0.16, 0.3])
def test_a_robot_learns_the_age_of_its_poses_and_knows_where_it_is(tmp_path, delay):
    edi.save(edi.load("tag").playing(steps=16), model := tmp_path / "m.npz")
    fleet = Fleet({name: Member("elisa3", "virtual") for name in edi.Game().names}, speed=0.3, latency=0.4)
    lab = Lab(Match(str(model), episodes=1, output=str(tmp_path / "run")), fleet, rate=15, delay=delay, loss=0.05)
    graph, robot, errors = lab.graph, lab.graph.nodes["predator_0"], []
    for step in range(8, 15):
        graph.until(lambda step=step: robot.step == step)
        errors.append(np.linalg.norm(robot.forecast.pose(robot.now(), 0.4)[0] - graph.base.pose[0, :2]))
    assert robot.forecast.delay(0.4) == pytest.approx(delay, abs=0.02)
    assert robot.forecast.delay(0.1) <= 0.1 and max(errors) < 0.008 and lab.least_gap > 0
