import math

import numpy as np
import pytest

from edi_marl_ros.arrays import norm
from edi_marl_ros.game import chance
from edi_marl_ros.hardware.floor.avoidance import BERTH, approach
from edi_marl_ros.motion.drive import drive

RADIUS, EDGE, TICK, LATE_TICKS = 0.037, 0.8, 0.05, 3


def scattered(seed, goal):
    return chance.clear_start(seed + 100, 0, len(goal), RADIUS / EDGE)[:, :2] * EDGE


def on_each_others_goals(seed, goal):
    return np.roll(goal, 1, 0)


def huddled_in_a_corner(seed, goal):
    return EDGE - 2.02 * RADIUS * np.stack(divmod(np.arange(len(goal)), math.ceil(len(goal) ** 0.5)), -1)


@pytest.mark.parametrize("start", [scattered, on_each_others_goals, huddled_in_a_corner])
@pytest.mark.parametrize(("robots", "seeds"), [(3, 8), (12, 1)])
def test_late_and_noisy_robots_reach_their_goals_without_touching(start, robots, seeds):
    for seed in range(seeds):
        random = np.random.default_rng(seed)
        goal = chance.clear_start(seed, 0, robots, 1.7 * (RADIUS + BERTH / 2) / EDGE)[:, :2] * EDGE
        position, heading = start(seed, goal), random.uniform(-3, 3, robots)
        commands = [np.zeros((robots, 2))] * LATE_TICKS
        while norm(position - goal).max() > 0.02:
            seen = np.column_stack([position, heading]) + random.normal(0, (0.0005, 0.0005, 0.01), (robots, 3))
            commands.append(approach(seen, goal, np.full(robots, RADIUS), EDGE, 0.2))
            position, heading = drive(position, heading, commands[-1 - LATE_TICKS], TICK)
            assert (norm(position[:, None] - position) + np.eye(robots)).min() > 2 * RADIUS
            assert abs(position).max() < EDGE + 0.01
            assert len(commands) * TICK < 90
