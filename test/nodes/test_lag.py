import numpy as np
import pytest

from edi_marl_ros.game.drive import TICK, drive
from edi_marl_ros.game.rules import Game
from edi_marl_ros.nodes.lag import Lag
from edi_marl_ros.nodes.messages import Pose


def follow(late, stretch=1.0, predicting=True):
    """Chase a circling waypoint on wheels that are `late`. Returns the estimate and the mean error of aim."""
    game, lag, position, heading, earlier, turning = Game(), Lag(), np.zeros(2), np.array(0.0), np.zeros(2), []
    for tick in range(400):
        ahead = lag.ahead(Pose(tick * TICK * stretch, *position, float(heading)), stretch)
        waypoint = 0.8 * np.array([np.cos(tick / 30), np.sin(tick / 30)])
        lag.command = command = game.steer(*(ahead if predicting else (position, heading)), waypoint, tick % 4)
        position, heading = drive(position, heading, command + late * (earlier - command))
        earlier = command
        turning.append(np.arctan2(*(waypoint - position)[::-1]) - heading)
    return lag.share, np.abs(np.angle(np.exp(1j * np.array(turning[200:])))).mean()


@pytest.mark.parametrize(("late", "stretch"), [(0.5, 1.0), (1.0, 1.0), (1.0, 4.5)])
def test_the_lag_is_learned_from_the_heading(late, stretch):
    assert follow(late, stretch)[0] == pytest.approx(late, abs=0.05)


def test_prompt_wheels_are_steered_as_in_the_batch():
    assert follow(0.0) == follow(0.0, predicting=False)
    assert follow(0.0)[0] == 0


def test_looking_ahead_keeps_a_late_robot_aimed():
    assert follow(1.0)[1] < 0.8 * follow(1.0, predicting=False)[1]
