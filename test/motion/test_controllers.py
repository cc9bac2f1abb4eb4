from dataclasses import replace

import numpy as np
import pytest

from edi_marl_ros import Game, Trial, load
from edi_marl_ros.game import starts
from edi_marl_ros.motion.controllers import mpc, simple
from edi_marl_ros.motion.drive import drive
from edi_marl_ros.play.evaluate import begin, play


def test_wheels_match_the_authors_simulator(reference):
    ticks, wheels = np.load(reference / "drive_steps.npz"), Game().wheels
    position, heading = ticks["pose"][:, :2], ticks["pose"][:, 2]
    command = simple(position, heading, ticks["waypoint"], 0, wheels)
    assert command == pytest.approx(ticks["command"], abs=1e-6)
    assert np.column_stack(drive(position, heading, wheels.clip(command))) == pytest.approx(
        ticks["next_pose"], abs=1e-6
    )


def test_mpc_plans_within_the_wheels_limits():
    pose, wheels = starts.anywhere(1, range(2000), 1)[:, 0], replace(Game().wheels, max_speed=30)
    for tick in range(4):
        command = mpc(pose[:, :2], pose[:, 2], pose[::-1, :2], tick, wheels)
        assert wheels.clip(command) == pytest.approx(command)


def test_mpc_at_least_halves_the_distance_to_the_waypoint():
    def miss(model):
        moments = list(play(model, *begin(model.game, Trial(), range(40))))
        waypoints = np.array(
            [
                model.game.task.waypoints(moment.before.state.position, moment.before.state.velocity, moment.action)[0]
                for moment in moments
            ]
        )
        return np.linalg.norm(waypoints - [moment.after.state.position for moment in moments], axis=-1).mean()

    assert miss(load("tag_mpc")) < miss(load("tag")) / 2
