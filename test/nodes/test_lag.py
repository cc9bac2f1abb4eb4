import numpy as np
import pytest

from edi_marl_ros.game.rules import Game
from edi_marl_ros.motion.drive import TICK, TICKS, direction, drive
from edi_marl_ros.nodes.graph.messages import Pose
from edi_marl_ros.nodes.onboard.lag import Lag


def follow(late, stretch=1.0, predicting=True):
    """Circle by full strides, as a predator does, on wheels that are `late`.

    Returns the lag learned, the mean error of aim and the mean distance covered in a step.
    """
    game, lag, position, heading, earlier = Game(), Lag(Game()), np.array([0.5, 0.0]), np.array(0.0), np.zeros(2)
    errors, path = [], []
    for count in range(800):
        if (tick := count % TICKS) == 0:
            course = np.arctan2(*position[::-1]) + np.pi / 2 + 2 * (np.hypot(*position) - 0.5)
            waypoint = position + 0.1365 * direction(np.array(course))
            path.append(position)
        command = game.steer(position, heading, waypoint, tick)
        if predicting:
            command = lag.steer(Pose(count * TICK * stretch, *position, float(heading)), waypoint, tick, stretch)
        position, heading = drive(*drive(position, heading, earlier, late * TICK), command, (1 - late) * TICK)
        earlier = command
        errors.append(abs(np.angle(np.exp(1j * (course - heading)))))
    return lag.share, np.mean(errors[400:]), np.linalg.norm(np.diff(path[100:], axis=0), axis=-1).mean()


@pytest.mark.parametrize(("late", "stretch"), [(0.5, 1.0), (1.0, 1.0), (1.0, 4.5)])
def test_the_lag_is_learned_from_the_heading(late, stretch):
    assert follow(late, stretch)[0] == pytest.approx(late, abs=0.05)


def test_prompt_wheels_are_steered_as_in_the_batch():
    assert follow(0.0) == follow(0.0, predicting=False)
    assert follow(0.0)[0] == 0


def test_looking_ahead_keeps_a_late_robot_aimed():
    assert follow(1.0)[1] < 0.8 * follow(1.0, predicting=False)[1]


@pytest.mark.parametrize("late", [0.25, 0.5, 1.0])
def test_a_late_robot_covers_as_much_ground_as_a_prompt_one(late):
    assert follow(late)[2] == pytest.approx(follow(0.0)[2], rel=0.03)
