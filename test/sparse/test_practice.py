from dataclasses import replace

import numpy as np
import pytest
from support.guessing import RADIO, Guessing, policy

from edi_marl_ros.sparse.episodes import playing
from edi_marl_ros.sparse.learning import learn
from edi_marl_ros.sparse.trigger import resolve
from edi_marl_ros.sparse.tuning import tune, within


class LateGuessing(Guessing):
    """Only the last three guesses count. No change of action shows that, so it must be learned from returns."""

    def step(self, actions):
        observations, rewards, *rest = super().step(actions)
        return observations, {agent: reward * (self.time > 7) for agent, reward in rewards.items()}, *rest


@pytest.fixture(scope="module")
def practised():
    with playing(LateGuessing, policy, 0, 0, False, **RADIO) as team:
        return team, learn(team, resolve("delta:0.5"), 4, 3000, None)


def test_practice_earns_more_than_the_labels_alone_for_the_same_messages(practised):
    team, trigger = practised
    labelled = replace(trigger, zeta=replace(trigger.zeta, gains=np.array([0.5, 0]), correction=None))
    before, after = (tune(team, each, within(4), range(60)) for each in (labelled, trigger))
    assert (before.messages, after.messages) == pytest.approx((4, 4)) and before.score * 0.9 < after.score < 0


def test_a_power_of_zeta_decides_alike_at_the_threshold_1(practised):
    team, trigger = practised
    cubed = replace(trigger, zeta=trigger.zeta.power(3))
    assert np.array_equal(*(team.play([each] * 10, range(10)) for each in (trigger, cubed)))
    assert np.array_equal(*(team.play([each] * 10, range(10)) for each in (trigger.at(2), cubed.at(8))))


def test_episodes_side_by_side_are_those_played_one_at_a_time(practised):
    class Remembering:
        def reset(self):
            self.calls = 0

        def __call__(self, agent, seen):
            self.calls += 1
            assert self.calls <= 30
            return policy(agent, seen)

    class Uneven(Guessing):
        def reset(self, seed=None, options=None):
            self.steps = 10 - seed % 4
            return super().reset(seed)

    only, results = Uneven(leaves={"bob": 4}), []
    for make_env, each in (
        (lambda: Uneven(leaves={"bob": 4}), policy),
        (lambda: only, policy),
        (lambda: Uneven(leaves={"bob": 4}), Remembering()),
    ):
        with playing(make_env, each, 0, 0, False, **RADIO) as team:
            results.append(team.practise(practised[1], range(15)))
    for abreast, *alone in zip(*results, strict=True):
        assert abreast.playing[:, 1].sum() == 4
        assert all(np.array_equal(x.sent, abreast.sent) and np.array_equal(x.rewards, abreast.rewards) for x in alone)
