"""A `Robot` whose teammates do not keep its count of steps, on a radio that reorders and repeats."""

import random

import numpy as np
import pytest

import edi_marl_ros as edi
from edi_marl_ros.comm.order import REORDER

STARTS = {"predator_0": (0.1, 0.2), "predator_1": (-0.5, 0.0)}
MODEL = edi.load("tag")


def pair(trigger="always"):
    robots = MODEL.robot("predator_0", trigger), MODEL.robot("predator_1", "always")
    for robot in robots:
        robot.reset(STARTS)
    return robots


def step(robot, x=0.0):
    return robot.sense((x, 0.3), (0, 0), (0.5, 0.5), (0, 0))


@pytest.mark.parametrize("lead", [-40, -12, -8, 8, 12, 40])
def test_a_teammate_that_began_at_another_time_is_heard_and_its_age_is_sane(lead):
    robot, teammate = pair()
    for _ in range(abs(lead)):
        step(teammate if lead > 0 else robot)
    for now in range(20):
        step(robot)
        assert robot.receive(step(teammate, now / 100))
        assert np.isfinite(robot.act()).all() and robot.view.team[1, 0] == now / 100
        assert 0 <= robot.view.age[1] <= REORDER


def test_the_last_message_of_an_episode_neither_blocks_nor_misleads_the_next():
    robot, teammate = pair()
    for _ in range(61):
        step(robot)
        last = step(teammate, 0.9)
    robot.reset(STARTS), teammate.reset(STARTS)
    assert not robot.receive(last)
    step(robot)
    assert robot.view.team[1].tolist() == [-0.5, 0] and robot.receive(step(teammate))


def test_a_stray_message_from_far_ahead_blocks_nothing():
    robot, teammate = pair()
    robot.receive(("predator_1", 60, (0.9, 0.9)))
    step(robot)
    assert robot.receive(step(teammate))


def test_a_teammate_that_restarts_is_heard_at_once():
    robot, teammate = pair()
    for _ in range(30):
        step(robot), robot.receive(step(teammate))
    teammate.reset(STARTS)
    step(robot)
    assert robot.receive(step(teammate, 0.7)) and robot.view.age[1] == 0


def test_a_duplicate_leaves_the_predicted_velocity():
    robot, teammate = pair("predict:0.1")
    for x in (0.0, 0.1, 0.2):
        step(robot), robot.receive(message := step(teammate, x))
    assert not robot.receive(message)
    step(robot)
    assert robot.view.team[1, 0] == pytest.approx(0.3)


def test_a_rare_random_trigger_keeps_its_rate_past_the_episodes_end():
    robot, _ = pair("random:0.01")
    assert sum(step(robot) is not None for _ in range(7200)) == pytest.approx(72, abs=25)


@pytest.mark.parametrize("seed", range(40))
def test_in_any_order_actions_stay_finite_and_fresh_messages_are_heard(seed):
    rng = random.Random(seed)
    (robot, teammate), air = pair(rng.choice(["learned", "predict:0.1"])), []
    for _ in range(rng.randrange(120)):
        event = rng.random()
        if event < 0.04:
            rng.choice([robot, teammate]).reset(STARTS)
        elif event < 0.4:
            air.append(rng.choice([bytes, tuple])(step(teammate, rng.uniform(-1, 1))))
        elif event < 0.7 and air:
            robot.receive(rng.choice(air))
        else:
            step(robot)
            assert np.isfinite([*robot.act(), robot.zeta, *robot.drive((0, 0.3), 0)]).all()
    heard = []
    for _ in range(2 * REORDER):
        step(robot)
        heard.append(robot.receive(step(teammate, x := rng.uniform(-1, 1))))
    assert all(heard[REORDER + 1 :]) and np.isfinite(robot.act()).all()
    assert robot.trigger.rule == "predict" or robot.view.team[1, 0] == x
