import numpy as np
import pytest
import torch

from edi_marl_ros import Game
from edi_marl_ros.game import chance
from edi_marl_ros.game.rules import Drivetrain, World

APART = np.array([[-0.5, 0.0], [0.5, 0.0], [0.0, 0.5]])


@pytest.mark.parametrize("predators", [2, 5])
@pytest.mark.parametrize("setting", [{"environment": "particle"}, {}, {"controller": "mpc"}])
def test_numpy_torch_and_one_world_agree_within_the_limits(predators, setting):
    game, rng = Game(predators, **setting), np.random.default_rng(predators)
    world, action = World.at_rest(chance.starts(0, range(200), predators + 1)), rng.random((200, predators + 1, 5))
    world = game.move(world, rng.random(action.shape))
    after = game.move(world, action)
    in_torch = game.move(World(*map(torch.tensor, world)), torch.tensor(action))
    assert in_torch.position.numpy() == pytest.approx(after.position, abs=1e-12)
    assert game.rewards(in_torch.position).numpy() == pytest.approx(game.rewards(after.position))
    assert game.move(World(*(part[7] for part in world)), action[7]).position == pytest.approx(after.position[7])
    assert abs(after.position).max() <= 1 and np.linalg.norm(after.velocity, axis=-1).max() <= 0.546 + 1e-9


def test_lagging_wheels_follow_the_earlier_command_and_slipping_ones_fall_short():
    world, ahead = World.at_rest(np.column_stack([APART, np.zeros(3)])), np.tile(np.eye(5)[1], (3, 1))
    prompt, late, slipping = (Game().move(world, ahead, d) for d in (None, Drivetrain(lag=1.0), Drivetrain(grip=0.5)))
    assert (prompt.position - APART)[0] == pytest.approx([0.0625 * (3 * 0.546 + 0.2), 0])
    assert (late.position - APART)[0] == pytest.approx([0.0625 * 3 * 0.546, 0])
    assert (slipping.position - APART)[0] == pytest.approx([0.0625 * 2 * 0.546, 0])
