import numpy as np
import pytest
from support.teams import rewards

from edi_marl_ros import Game
from edi_marl_ros.game.rewards import formation_errors


def test_algorithm_2_on_a_worked_example():
    position = np.array([[0.8, 0.0], [-0.5, 0.4], [0.9, 0.0]])
    predator = -0.1 + 5 - 0.5
    assert rewards(Game(), position) == pytest.approx([predator, predator, 0.02 - 10 - 10])
    assert rewards(Game(reward="chase"), position)[:2] == pytest.approx([4.9, 4.9])


def test_the_prey_pays_most_on_the_wall():
    position = np.array([[0.0, 0.0], [0.0, 0.0], [1.0, 0.0]])
    assert rewards(Game(), position)[-1] == pytest.approx(0.2 - np.exp(3))


@pytest.mark.parametrize("predators", [2, 3, 4, 16])
def test_only_a_regular_ring_has_no_formation_error(predators):
    angles = 0.3 + np.arange(predators) * 2 * np.pi / predators
    ring = 0.6 * np.column_stack([np.cos(angles), np.sin(angles)])
    assert formation_errors(ring) == pytest.approx(0, abs=1e-12)
    ring[1] += (0.03, 0.04)
    assert formation_errors(ring) == pytest.approx([0.05, 0.05] + [0] * (predators - 2), abs=1e-12)


def test_own_terms_move_reward_between_predators_and_keep_its_sum():
    position = np.array([[0.8, 0.0], [-0.5, 0.4], [0.1, -0.7], [0.7, 0.0]])
    team, own = rewards(Game(3), position), rewards(Game(3, own_share=0.5), position)
    assert np.ptp(team[:3]) == 0 and own[0] > team[0] > own[1]
    assert own.sum() == pytest.approx(team.sum())
