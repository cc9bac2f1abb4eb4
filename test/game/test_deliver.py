import numpy as np
import pytest

import edi_marl_ros as edi
from edi_marl_ros.game import checks, starts
from edi_marl_ros.motion.particle import action_of


@pytest.mark.parametrize(("robots", "crowding"), [(2, 2), (3, 1), (8, 1), (8, 0.01), (256, 1), (256, 2)])
def test_starts_are_apart_and_goals_within_the_floor(robots, crowding):
    game = edi.Game(task="deliver", robots=robots, crowding=crowding)
    state = game.start(np.random.default_rng(0).random((4000 // robots, game.shapes.start_draws)))
    distance = np.linalg.norm(state.position[:, None] - state.position[:, :, None], axis=-1) + np.eye(robots)
    assert game.arena == pytest.approx((robots / 8 / crowding) ** 0.5)
    assert distance.min() >= 0.15
    assert abs(state.position).max() < game.arena
    assert 0.89 < abs(state.goal).max() / game.arena <= 0.9
    assert 0.9 <= state.grip.min() < 0.901 < 0.999 < state.grip.max() <= 1


def test_a_worked_step_in_which_two_unguarded_robots_pass_through_each_other():
    game = edi.Game(task="deliver", robots=3)
    before = starts.start(game, 0, 0).replace(
        position=np.array([[-0.15, 0], [0.1, 0], [0, 0.5]]),
        heading=np.zeros(3),
        goal=np.array([[-0.15, 0.07], [-0.4, 0], [0.21, 0.5]]),
        grip=np.array([[1, 1], [1, 1], [0.9, 1]]),
    )
    after = game.move(before, action_of(np.array([[1.0, 0], [-1, 0], [1, 0]])))
    assert (after.position - before.position)[:, 0] == pytest.approx(0.1365 * np.array([1, -1, 0.9]), abs=1e-4)
    # The first is near its goal only at the first tick, and the third would have arrived but for its slip.
    assert game.metrics(before, after) == {"deliveries": pytest.approx(1 / 3), "contacts": 1}
    later = game.advance(after, np.full(game.shapes.step_draws, 0.5))
    assert np.array_equal(later.goal, [[0, 0], *before.goal[1:]])
    assert np.allclose(later.grip, 0.95)


def test_it_passes_the_checks_for_any_task():
    checks.check_task(game := edi.Game(task="deliver"))
    checks.check_symmetries(game)


def test_nobody_delivers_without_messages():
    model = edi.load("direct").playing(steps=60).using("always")
    assert edi.evaluate(model, edi.Trial(4, link=edi.Link(loss=1)))["deliveries"] < 0.1
    assert edi.evaluate(model, edi.Trial(4))["deliveries"] > 6


def test_the_shipped_team_keeps_its_figures():
    model = edi.load("deliver")
    perfect, lossy = (edi.evaluate(model, edi.Trial(6, 5, edi.Link(loss))) for loss in (0, 0.3))
    assert perfect["deliveries"] > 27
    assert perfect["messages"] / 8 / perfect["deliveries"] < 1.9
    assert lossy["deliveries"] > 17.5
    assert lossy["messages"] < 0.8 * 8 * 240
    assert perfect["contacts"] == lossy["contacts"] == 0
