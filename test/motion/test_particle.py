import numpy as np
import pytest
from support.teams import rewards

from edi_marl_ros import Game

TAG = Game().task
APART = np.array([[-0.5, 0.0], [0.5, 0.0], [0.0, 0.5]])


def test_particles_match_the_authors_simulator(reference):
    steps = np.load(reference / "particle_steps.npz")
    position, velocity = TAG.waypoints(steps["position"], steps["velocity"], steps["action"])
    assert position == pytest.approx(steps["next_position"], abs=1e-6)
    assert velocity == pytest.approx(steps["next_velocity"], abs=1e-6)
    assert rewards(Game(), position) == pytest.approx(steps["reward"], abs=1e-6)


@pytest.mark.parametrize(("index", "way"), list(enumerate([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])))
def test_each_action_pushes_its_way_and_the_new_velocity_moves_the_robot(index, way):
    position, velocity = TAG.waypoints(APART, 0 * APART, np.tile(0.5 * np.eye(5)[index], (3, 1)))
    assert velocity == pytest.approx(np.outer([0.375, 0.375, 0.5], way))
    assert position == pytest.approx(APART + 0.25 * velocity)


def test_robots_in_one_spot_get_no_nan():
    assert np.isfinite(TAG.waypoints(np.ones((3, 2)), np.zeros((3, 2)), np.zeros((3, 5)))).all()
