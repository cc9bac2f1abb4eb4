import numpy as np
import pytest
import torch
from gymnasium import Env
from scipy.optimize import linear_sum_assignment
from stable_baselines3 import PPO
from support.guessing import RADIO, Guessing, policy

from edi_marl_ros.sparse.episodes import playing
from edi_marl_ros.sparse.features import Features
from edi_marl_ros.sparse.pairing import pairing
from edi_marl_ros.sparse.regression import regress
from edi_marl_ros.sparse.trigger import resolve

ERROR_IN_X = 34


def effects(policy, trigger="never"):
    """Return the squared change of action of the agent that guesses the sender, and of the one that does not."""
    with playing(Guessing, policy, 0, 1, False, **RADIO) as team:
        (samples,) = team.label([resolve(trigger)], [0])
    return samples.effects[:, 1], samples.effects[:, 0], samples.inputs[:, 0, ERROR_IN_X]


@pytest.mark.parametrize("trigger", ["never", "delta:0.5", "always"])
def test_the_label_is_what_a_message_changes_whether_or_not_it_was_sent(trigger):
    guesser, other, error_in_x = effects(policy, trigger)
    assert len(guesser) == 27 and guesser == pytest.approx(error_in_x**2, abs=1e-6) and not other.any()


def test_memory_and_chance_do_not_pass_for_a_message():
    def recurrent(agent, seen, state):
        return seen[2:3] + (state or 0), (state or 0) + seen[0]

    class Remembering:
        def reset(self):
            self.states = {}

        def __call__(self, agent, seen):
            action, self.states[agent] = recurrent(agent, seen, self.states.get(agent))
            return action

    def drawing(agent, seen):
        return seen[2:3] + np.random.normal() + torch.randn(1).item()

    for each in (recurrent, Remembering(), drawing, {"ann": recurrent, "bob": policy, "cy": drawing}):
        guesser, other, error_in_x = effects(each)
        assert guesser == pytest.approx(error_in_x**2, abs=1e-5) and not other.any()


def test_a_stable_baselines_model_serves_as_it_is():
    class Spaces(Env):
        observation_space, action_space = Guessing().observations, Guessing().actions

    guesser, other, _ = effects(PPO("MlpPolicy", Spaces(), seed=0))
    assert guesser.all() and not other.any()


def test_goals_and_landmarks_are_found_among_other_numbers():
    rng, episodes = np.random.default_rng(0), []
    for _ in range(4):
        place, (goal, landmark) = rng.normal(size=(20, 3, 2)).cumsum(0), 5 * rng.normal(size=(2, 1, 3, 2))
        parts = [rng.normal(size=(20, 3, 1)), goal - place, place, landmark + 0 * place, 0 * place]
        episodes.append((np.concatenate(parts, -1), place))
    found = Features.find(episodes)
    assert (found.relative, found.absolute, found.steps) == ((1,), (5,), 20)


def test_regression_finds_the_mean_of_labels_that_are_mostly_zero():
    rng = np.random.default_rng(0)
    inputs, offset = rng.normal(100, 5, (20_000, 2)).astype(np.float32), rng.normal(0, 0.5, 20_000).astype(np.float32)
    truth = abs(inputs[:, :1] - 100) / 5
    network = regress(inputs, offset, (rng.random(20_000) < 0.2) * np.exp(truth[:, 0] + offset), 600, 0)
    assert np.std(network(inputs) - truth) < 0.2


@pytest.mark.parametrize(("agents", "count"), [(2, 2), (3, 5), (6, 6)])
def test_agents_are_paired_with_places_as_the_hungarian_method_pairs_them(agents, count):
    rng = np.random.default_rng(agents)
    places, apart, error = (rng.normal(size=(20, size, 2)) @ [1, 1j] for size in (count, agents - 1, 1))
    (changed, *_), _, (goal, ways) = pairing(places, apart, error, error)
    for row, each in enumerate(places):
        teams = [np.append(own, apart[row]) for own in (0, -error[row])]
        told, untold = (each[linear_sum_assignment(abs(team[:, None] - each) ** 2)[1]] for team in teams)
        assert np.append(goal[row], ways[row] + apart[row]) == pytest.approx(told)
        assert changed[row] == (told != untold).any()
