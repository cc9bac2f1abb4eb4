"""Robots on late poses, in simulated time."""

import numpy as np
import pytest
from support.sights import Lab

import edi_marl_ros as edi
from edi_marl_ros.hardware.setup.fleet import Fleet
from edi_marl_ros.hardware.setup.member import Member
from edi_marl_ros.nodes.graph.match import Match


@pytest.mark.parametrize("delay", [0.0, 0.16, 0.3])
def test_robots_play_on_slow_late_and_dropped_poses_without_touching(tmp_path, delay):
    edi.save(edi.load("tag").playing(steps=16), model := tmp_path / "m.npz")
    fleet = Fleet({name: Member("elisa3", "virtual") for name in edi.Game().names}, speed=0.3, latency=0.4)
    lab = Lab(Match(str(model), episodes=1, output=str(tmp_path / "run")), fleet, rate=15, delay=delay, loss=0.05)
    starts = lab.graph.base.pose[:, :2].copy()
    (episode,) = lab.play()
    assert episode.missed == 0 and lab.least_gap > 0
    assert np.linalg.norm(lab.graph.base.pose[:, :2] - starts, axis=-1).min() > 0.1
