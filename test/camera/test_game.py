"""Whole games in which every pose comes from a rendered picture."""

from dataclasses import replace

import pytest
from support.sights import Lab

import edi_marl_ros as edi
from edi_marl_ros.hardware.setup.fleet import load_fleet
from edi_marl_ros.nodes.graph.match import Match

pytest.importorskip("cv2")

from support.webcam import Filming


def test_a_game_through_pictures_goes_as_one_with_true_poses(tmp_path):
    edi.save(edi.load("tag").playing(steps=6), model := tmp_path / "m.npz")
    fleet, match = replace(load_fleet("webcam"), speed=0.3), Match(str(model), episodes=1)
    filming = Filming(fleet)
    (true,) = Lab(replace(match, output=str(tmp_path / "true")), fleet, 25).play()
    (seen,) = (lab := Lab(replace(match, output=str(tmp_path / "seen")), fleet, 25, see=filming)).play()
    assert not seen.missed and lab.least_gap > 0 and 0 < max(filming.errors) < 0.005
    assert abs(seen.record.pose[-1] - seen.record.pose[0])[:, :2].max(axis=1).min() > 0.1
    assert seen.record.pose[..., :2] == pytest.approx(true.record.pose[..., :2], abs=0.08)
