import math

import numpy as np
import pytest
from support.floor import Faults, Floor

from edi_marl_ros.motion.spacing import CLEARANCE, Marshal, Spacing

SPACING = Spacing((0.027, 0.037, 0.027, 0.027), speed=0.3, latency=0.15, period=0.035, half_side=0.15)


@pytest.mark.parametrize("faults", [Faults(0.001, 0.001), Faults(0.05, 0.1), Faults(0.05, 0.1, loss=0.3)])
def test_a_crowd_that_rams_and_swerves_touches_nothing(faults):
    random, corners = np.random.default_rng(0), 0.1 * np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)])
    pose = np.dstack([np.tile(corners, (100, 1, 1)), random.uniform(-3, 3, (100, 4))])
    floor = Floor(SPACING, pose, faults)
    for _ in range(100):
        towards = np.roll(floor.seen, 1, 1) - floor.seen
        error = (np.arctan2(towards[..., 1], towards[..., 0]) - floor.seen[..., 2] + math.pi) % math.tau - math.pi
        ram = np.dstack([np.full_like(error, 0.3), (4 * error).clip(-4, 4)])
        floor.drive(np.where(random.random((100, 4, 1)) < 0.6, ram, random.uniform(-1, 1, ram.shape) * (0.4, 9)), 0.07)
    assert 0 < floor.least_gap.min() < 3 * CLEARANCE
    assert 0.9 * SPACING.half_side < floor.furthest < SPACING.half_side + 0.01


def test_a_pursuer_gets_the_whole_gap_once_the_other_cannot_use_its_half():
    marshal, gap = Marshal(Spacing((0.027, 0.027), 0.3, 0.15, 0.035)), 0.04
    pair = np.array([(0, 0), (0.054 + CLEARANCE + gap, 0)])
    times = np.arange(0, 0.5, 0.035)
    rooms = np.array([marshal.share(time, np.add(pair, (0.1 * time, 0))).distance[:, 0] for time in times])
    assert rooms[0] == pytest.approx([gap / 2, gap / 2]) and rooms[-1] == pytest.approx([gap, 0])
    assert rooms[times < 0.15, 0] == pytest.approx(gap / 2)
