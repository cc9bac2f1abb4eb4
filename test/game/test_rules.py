import numpy as np
import pytest
import torch
from support.teams import rewards, standing

from edi_marl_ros import Game, State
from edi_marl_ros.game.rules import Drivetrain

APART = np.array([[-0.5, 0.0], [0.5, 0.0], [0.0, 0.5]])


def each(state, change):
    return State(**{name: change(part) for name, part in vars(state).items() if name != "ticks"})


@pytest.mark.parametrize("predators", [2, 5])
@pytest.mark.parametrize("setting", [{"environment": "particle"}, {}, {"controller": "mpc"}])
def test_numpy_torch_and_one_world_agree_within_the_limits(predators, setting):
    game, rng = Game(predators, **setting), np.random.default_rng(predators)
    world, action = game.start(rng.random((200, game.shapes.start_draws))), rng.random((200, predators + 1, 5))
    world = game.move(world, rng.random(action.shape))
    after = game.move(world, action)
    in_torch = game.move(each(world, torch.tensor), torch.tensor(action))
    assert in_torch.position.numpy() == pytest.approx(after.position, abs=1e-12)
    assert rewards(game, in_torch.position).numpy() == pytest.approx(rewards(game, after.position))
    assert game.move(each(world, lambda part: part[7]), action[7]).position == pytest.approx(after.position[7])
    assert abs(after.position).max() <= 1 and np.linalg.norm(after.velocity, axis=-1).max() <= 0.546 + 1e-9


def test_lagging_wheels_follow_the_earlier_command_and_slipping_ones_fall_short():
    world, ahead = standing(APART), np.tile(np.eye(5)[1], (3, 1))
    prompt, late, slipping = (Game().move(world, ahead, d) for d in (None, Drivetrain(lag=1.0), Drivetrain(grip=0.5)))
    assert (prompt.position - APART)[0] == pytest.approx([0.0625 * (3 * 0.546 + 0.2), 0])
    assert (late.position - APART)[0] == pytest.approx([0.0625 * 3 * 0.546, 0])
    assert (slipping.position - APART)[0] == pytest.approx([0.0625 * 2 * 0.546, 0])
