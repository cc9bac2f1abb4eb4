from dataclasses import replace

import numpy as np
import pytest
import torch

from edi_marl_ros import Game, Trial, load
from edi_marl_ros.game import chance
from edi_marl_ros.game.controllers import mpc, simple
from edi_marl_ros.game.drive import drive
from edi_marl_ros.game.particle import particle_step
from edi_marl_ros.game.rules import Drivetrain, World
from edi_marl_ros.play.evaluate import begin, play

APART = np.array([[-0.5, 0.0], [0.5, 0.0], [0.0, 0.5]])


def test_particles_match_the_authors_simulator(reference):
    steps = np.load(reference / "particle_steps.npz")
    position, velocity = particle_step(steps["position"], steps["velocity"], steps["action"])
    assert position == pytest.approx(steps["next_position"], abs=1e-6)
    assert velocity == pytest.approx(steps["next_velocity"], abs=1e-6)
    assert Game().rewards(position) == pytest.approx(steps["reward"], abs=1e-6)


def test_wheels_match_the_authors_simulator(reference):
    ticks, wheels = np.load(reference / "drive_steps.npz"), Game().wheels
    position, heading = ticks["pose"][:, :2], ticks["pose"][:, 2]
    command = simple(position, heading, ticks["waypoint"], 0, wheels)
    assert command == pytest.approx(ticks["command"], abs=1e-6)
    assert np.column_stack(drive(position, heading, wheels.clip(command))) == pytest.approx(
        ticks["next_pose"], abs=1e-6
    )


@pytest.mark.parametrize(("index", "way"), list(enumerate([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])))
def test_each_action_pushes_its_way_and_the_new_velocity_moves_the_robot(index, way):
    position, velocity = particle_step(APART, 0 * APART, np.tile(0.5 * np.eye(5)[index], (3, 1)))
    assert velocity == pytest.approx(np.outer([0.375, 0.375, 0.5], way))
    assert position == pytest.approx(APART + 0.25 * velocity)


def test_robots_in_one_spot_get_no_nan():
    assert np.isfinite(particle_step(np.ones((3, 2)), np.zeros((3, 2)), np.zeros((3, 5)))).all()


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


def test_mpc_plans_within_the_wheels_limits():
    pose, wheels = chance.starts(1, range(2000), 1)[:, 0], replace(Game().wheels, max_speed=30)
    for tick in range(4):
        command = mpc(pose[:, :2], pose[:, 2], pose[::-1, :2], tick, wheels)
        assert wheels.clip(command) == pytest.approx(command)


def test_mpc_at_least_halves_the_distance_to_the_waypoint():
    def miss(model):
        moments = list(play(model, *begin(model.game, Trial(), range(40))))
        waypoints = np.array([particle_step(*moment.before.world[:2], moment.action)[0] for moment in moments])
        return np.linalg.norm(waypoints - [moment.after.world.position for moment in moments], axis=-1).mean()

    assert miss(load("tag_mpc")) < miss(load("tag")) / 2
