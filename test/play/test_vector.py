from pathlib import Path

import numpy as np
import pytest
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecMonitor

import edi_marl_ros as edi

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("name", ["search", "deliver"])
def test_it_plays_the_episodes_of_evaluate_one_batch_after_another(name):
    model, link = edi.load(name).playing(steps=6), edi.Link(0.2, delay=1)
    env = edi.vector_env(model, worlds=3, prey=model if model.prey else None, link=link)
    (seen, infos), returns, messages = env.reset(seed=7), 0.0, 0
    for step in range(12):
        messages += infos["sent"].sum()
        actions = model.mind.actor(seen.reshape(model.game.robots, 3, -1).swapaxes(0, 1))
        seen, rewards, terminated, truncated, infos = env.step(actions.swapaxes(0, 1).reshape(-1, 5))
        returns += 0.99 ** (step % 6) * rewards.sum()
        assert seen in env.observation_space and not terminated.any()
        assert truncated.all() == truncated.any() == ("final_obs" in infos) == (step % 6 == 5)
    batch = edi.evaluate(model, edi.Trial(6, 7, link))
    assert (returns / 6, messages / 6) == pytest.approx((batch["return"], batch["messages"]), rel=1e-4)


@pytest.mark.usefixtures("registries")
@pytest.mark.parametrize("game", [{"predators": 3}, {"task": "formation"}])
def test_a_world_is_that_of_pettingzoo_with_the_opponent_padded(game, monkeypatch):
    monkeypatch.setattr("edi_marl_ros.plugins._ran", set())
    monkeypatch.setenv("EDI_MARL_PLUGINS", str(EXAMPLES / "formation.py"))
    many, one = edi.vector_env(worlds=2, steps=1, **game), edi.parallel_env(steps=1, **game)
    many.reset(seed=3)
    one.reset(seed=3)
    actions = np.random.default_rng(0).uniform(-0.5, 1.5, many.action_space.shape)
    _, rewards, *_, infos = many.step(actions)
    seen, paid, *_ = one.step(dict(zip(many.agents, actions[::2], strict=True)))
    assert rewards[::2] == pytest.approx([*paid.values()], abs=1e-4)
    for row, own in zip(infos["final_obs"][::2], seen.values(), strict=True):
        assert row == pytest.approx(np.pad(own, (0, len(row) - len(own))), abs=1e-4)


def test_gymnasiums_and_stable_baselines_wrappers_see_whole_episodes():
    env = RecordEpisodeStatistics(edi.vector_env(worlds=2, steps=3))
    sb3 = VecMonitor(edi.vector_env(worlds=2, steps=3).for_stable_baselines())
    sb3.seed(5)
    assert (env.reset(seed=5)[0] == sb3.reset()).all() and sb3.get_attr("agents", 0)[0][-1] == "prey"
    for _ in range(3):
        infos, (*_, dones, rows) = env.step(np.eye(6, 5))[-1], sb3.step(np.eye(6, 5))
    assert dones.all() and all(row["TimeLimit.truncated"] and row["episode"]["l"] == 3 for row in rows)
    assert infos["episode"]["r"] == pytest.approx([row["episode"]["r"] for row in rows])
    assert (infos["final_obs"] == [row["terminal_observation"] for row in rows]).all()


@pytest.mark.usefixtures("registries")
def test_ppo_learns_in_it():
    @edi.task
    class East(edi.Task):
        steps = 4
        environment = "particle"

        def reward(self, before, after):
            return after.velocity[..., 0]

    env = edi.vector_env(task="east", worlds=32).for_stable_baselines()
    ppo = PPO("MlpPolicy", env, n_steps=4, batch_size=256, n_epochs=4, learning_rate=3e-3, seed=0).learn(5000)
    assert env.step(ppo.predict(env.reset(), deterministic=True)[0])[1].mean() > 0.3


def test_a_reset_at_an_episodes_end_keeps_the_episodes_that_have_just_begun():
    env = edi.vector_env(worlds=2, steps=1)
    env.reset(seed=0)
    seen = env.step(np.zeros((6, 5)))[0]
    assert (env.reset()[0] == seen).all() and (env.reset()[0] != seen).any()


def test_mistakes_are_named():
    env = edi.vector_env(worlds=2)
    with pytest.raises(edi.UserError, match="call reset"):
        env.step(np.zeros((6, 5)))
    env.reset()
    for actions, message in ((np.zeros((4, 5)), r"shape \(6, 5\)"), (np.full((6, 5), np.nan), "finite")):
        with pytest.raises(edi.UserError, match=message):
            env.step(actions)
    for settings, message in (({"worlds": 10**7}, "GB"), ({"worlds": 1, "prey": "tag4"}, "flees from 4")):
        with pytest.raises(edi.UserError, match=message):
            edi.vector_env(**settings)
