import pickle

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

import edi_marl_ros as edi

SETTINGS = [
    {},
    {"environment": "particle", "predators": 5, "trigger": "random:0.3", "link": edi.Link(0.3, 2, 1)},
    {"model": "search"},
    {"model": "tag4", "controller": "mpc", "trigger": "predict:0.2"},
]


@pytest.mark.parametrize("settings", SETTINGS)
def test_pettingzoos_own_tests_pass(settings):
    parallel_api_test(edi.parallel_env(**settings), num_cycles=70)
    parallel_seed_test(lambda: edi.parallel_env(**settings), num_cycles=70)


def test_it_plays_the_episodes_of_evaluate_and_ends_them_by_truncation():
    model, link = edi.load("search"), edi.Link(0.2, delay=1)
    env, returns, messages = edi.parallel_env(model, link=link), 0.0, 0
    for episode in range(3):
        seen, infos = env.reset(seed=None if episode else 7)
        for step in range(model.game.steps):
            messages += sum(info.get("sent", 0) for info in infos.values())
            team = model.mind.actor(np.array([seen["predator_0"], seen["predator_1"]]))
            actions = dict(zip(env.agents, [*team, model.prey(seen["prey"])], strict=True))
            seen, rewards, terminated, truncated, infos = env.step(actions)
            returns += 0.99**step * (rewards["predator_0"] + rewards["predator_1"])
            assert env.state() in env.state_space and not any(terminated.values())
        assert all(truncated.values()) and not env.agents
    batch = edi.evaluate(model, edi.Trial(3, 7, link))
    assert (returns / 3, messages / 3) == pytest.approx((batch["return"], batch["messages"]))


def test_frames_follow_the_game():
    env = edi.parallel_env(render_mode="rgb_array")
    env.reset(seed=0)
    first = env.render()
    env.step({name: np.eye(5)[1] for name in env.agents})
    assert first.dtype == np.uint8 and first.shape[2] == 3 and (env.render() != first).any()
    with pytest.raises(edi.UserError, match="finite"):
        env.step({name: np.full(5, np.nan) for name in env.agents})


def test_unseeded_copies_play_different_episodes_and_any_seed_is_taken():
    env = edi.parallel_env()
    for _ in range(2):  # A copy may be made before or after a reset.
        assert len({pickle.loads(pickle.dumps(env)).reset()[0]["prey"].tobytes() for _ in range(4)}) == 4
        env.reset()
    seeds = [2**32 - 1, 2**32 - 1, 2**31 - 1, 2**64, np.uint32(2**31)]
    assert len({env.reset(seed=seed)[0]["prey"].tobytes() for seed in seeds}) == 4
