import math

import numpy as np
import pytest
from support.floor import Faults, Floor

from edi_marl_ros.arrays import norm
from edi_marl_ros.game import starts
from edi_marl_ros.hardware.floor.route import BERTH, approach
from edi_marl_ros.motion.spacing import Spacing

RADIUS, EDGE, SPEED = 0.037, 0.75, 0.2


def scattered(seed, goal):
    return starts.clear_start(seed + 1000, 0, len(goal), RADIUS / EDGE)[:, :2] * EDGE


def on_each_others_goals(seed, goal):
    return np.roll(goal, 1, 0)


def huddled_in_a_corner(seed, goal):
    return EDGE + 0.04 - 2.1 * RADIUS * np.stack(divmod(np.arange(len(goal)), math.ceil(len(goal) ** 0.5)), -1)


@pytest.mark.parametrize(("robots", "seeds"), [(3, 30), (9, 3)])
def test_guarded_robots_reach_their_goals_without_touching(robots, seeds):
    goals = [starts.clear_start(s, 0, robots, 1.7 * (RADIUS + BERTH / 2) / EDGE)[:, :2] * EDGE for s in range(seeds)]
    ways = scattered, on_each_others_goals, huddled_in_a_corner
    start, goal = np.array([way(s, g) for way in ways for s, g in enumerate(goals)]), np.array(goals * len(ways))
    pose = np.dstack([start, np.random.default_rng(0).uniform(-3, 3, start.shape[:2])])
    floor = Floor(Spacing((RADIUS,) * robots, SPEED, 0.15, 0.035, EDGE + 0.05), pose, Faults())
    while (away := norm(floor.pose[..., :2] - goal).max(axis=1) > 0.02).any():
        floor.drive(approach(floor.seen, goal, np.full(robots, RADIUS), EDGE, SPEED), 0.07)
        assert floor.time < 90, np.flatnonzero(away)
    assert floor.least_gap.min() > 0
