import numpy as np
import pytest
import supersuit
from mpe2 import simple_spread_v4
from pettingzoo.test import parallel_api_test, parallel_seed_test
from stable_baselines3 import PPO
from stable_baselines3.common.utils import set_random_seed
from support.guessing import NAMES, RADIO, Guessing, episode, patch, sent, share

import edi_marl_ros as edi
from edi_marl_ros.comm.link import Link


def table(steps, agent="ann"):
    return np.array([observations[agent] for observations, _ in steps])


@pytest.mark.parametrize("options", [{}, {"discrete": True, "leaves": {"bob": 4}}])
def test_it_passes_pettingzoos_tests(options):
    def make():
        return edi.SparseEnv(Guessing(**options), **RADIO, trigger="random:0.5", link=Link(loss=0.3, burst=2, delay=1))

    parallel_api_test(make(), 30)
    parallel_seed_test(make, 30)


def test_always_sending_changes_nothing_and_silence_keeps_the_start():
    plain = table(episode(Guessing())[0])
    always, never = (episode(edi.SparseEnv(Guessing(), **RADIO, trigger=rule))[0] for rule in ("always", "never"))
    assert np.array_equal(table(always), plain) and table(always).dtype == np.float32
    assert sent(always).sum() == 30 and not sent(never).any() and always[0][1]["ann"]["kept"]
    assert np.array_equal(table(never)[:, :2], plain[:, :2]) and (table(never)[:, 2:] == plain[0, 2:]).all()


@pytest.mark.parametrize("seed", range(3))
def test_delta_is_the_rule_that_one_would_write(seed):
    steps, _ = episode(edi.SparseEnv(Guessing(30), **RADIO, trigger="delta:0.5"), seed)
    told = steps[0][0]["bob"][:2]
    for observations, infos in steps[:-1]:
        assert infos["bob"]["sent"] == (np.linalg.norm(observations["bob"][:2] - told) > 0.5)
        told = observations["bob"][:2] if infos["bob"]["sent"] else told
        assert np.array_equal(observations["ann"][2:], told)


def test_the_link_loses_delays_and_ends():
    def heard(steps, **link):
        played, _ = episode(edi.SparseEnv(Guessing(steps), **RADIO, link=Link(**link)))
        return table(played)[:, 2:], table(played, "bob")[:, :2], table(played)[:, :2]

    believed, truth, _ = heard(10, delay=2)
    assert np.array_equal(believed[2:], truth[:-2])
    believed, truth, own = heard(30, range=1.5)
    assert np.array_equal((believed == truth).all(1), np.linalg.norm(truth - own, axis=1) <= 1.5)
    believed, truth, _ = heard(1500, loss=0.3, burst=4)
    lost = (believed != truth).any(1)
    assert lost.mean() == pytest.approx(0.3, abs=0.08) and lost[1:][lost[:-1]].mean() == pytest.approx(0.825, abs=0.08)


def test_dead_reckoning_is_silent_on_a_straight_course():
    class Gliding(Guessing):
        def observe(self):
            return dict.fromkeys(self.agents, np.array([0.5 * self.time, 0, 2, 0, 0]))

    radio = {
        "share": lambda _, seen: seen[:4],
        "patch": lambda _, seen, believed: [*seen[:4], next(iter(believed.values()))[0]],
    }
    steps, _ = episode(edi.SparseEnv(Gliding(), **radio, trigger="delta:0.01", estimator="velocity:0.25"))
    assert not sent(steps).any() and np.array_equal(table(steps)[:, 4], table(steps)[:, 0])
    assert sent(episode(edi.SparseEnv(Gliding(), **radio, trigger="predict:0.01"))[0]).sum() == 3
    assert sent(episode(edi.SparseEnv(Gliding(), **radio, trigger="never", heartbeat=4))[0]).sum() == 6


def test_an_agent_that_has_finished_stays_where_it_was_last_heard():
    steps, _ = episode(edi.SparseEnv(Guessing(leaves={"bob": 4}), **RADIO))
    assert sent(steps).sum(0).tolist() == [10, 5, 10] and (table(steps)[4:, 2:] == steps[4][0]["bob"][:2]).all()


def test_latecomers_outsiders_and_nested_observations():
    class Odd(Guessing):
        def observe(self):
            rows = {name: row for name, row in super().observe().items() if name != "bob" or self.time >= 3}
            return {name: {"own": row[:2], "heard": np.zeros(1)} for name, row in rows.items()}

    def count(agent, observation, believed):
        observation["heard"][:] = sum(100 + vector.sum() for vector in believed.values())
        return observation

    shares = {"ann": lambda own: own, "bob": lambda own: own[0], "cy": lambda own: None}
    env = edi.SparseEnv(Odd(), share=lambda agent, seen: shares[agent](seen["own"]), patch=count, trigger="never")
    env.reset(seed=0)
    steps = [env.step(dict.fromkeys(NAMES, np.zeros(1)))[0] for _ in range(5)]
    assert [step["ann"]["heard"][0] for step in steps] == pytest.approx([0, 0, *[100 + steps[2]["bob"]["own"][0]] * 3])
    assert not any(step["cy"]["heard"] for step in steps) and not env.listeners.observations["ann"]["heard"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"patch": lambda agent, seen, believed: seen}, "ignores `believed`"),
        ({"patch": lambda *given: np.append(patch(*given)[:3], given[1][3])}, "leaks the truth: entry 3 .* entry 1"),
        ({"patch": lambda *given: np.append(patch(*given)[:3], given[1][3] - given[1][1])}, "leaks the truth"),
        ({"patch": lambda *given: patch(*given)[:3]}, r"from \(4,\) to \(3,\)"),
        ({"patch": lambda *given: None}, "returned None"),
        ({"share": lambda agent, seen: [np.nan]}, "finite numbers"),
        ({"share": lambda agent, seen: None}, "at least two agents"),
        ({"share": lambda agent, seen: seen[: 2 + (abs(seen[1]) > 0.4)]}, "shared 2 numbers before, and now 3"),
        ({"trigger": "learned"}, "needs a ζ-network"),
        ({"trigger": "detla:1"}, "did you mean 'delta'"),
        ({"trigger": "moved:1"}, "only a task"),
        ({"trigger": 0.2}, "must be text"),
        ({"trigger": "missing.npz"}, "no file"),
        ({"trigger": "predict:1", "estimator": "hold"}, "goes with the estimator line"),
        ({"estimator": "velocity:1"}, "begin with x, y"),
    ],
)
def test_mistakes_are_named(changes, cause):
    with pytest.raises(edi.UserError, match=cause):
        episode(edi.SparseEnv(Guessing(), **RADIO | changes))


@pytest.mark.parametrize("resting", ["agent_0", "agent_1", "agent_2"])
def test_a_teammate_at_rest_is_no_leak(resting):
    def relative(agent, seen, believed):
        seen[10:14] = (np.array([*believed.values()]) - seen[2:4]).ravel()
        return seen

    env = edi.SparseEnv(
        simple_spread_v4.parallel_env(), share=lambda _, seen: seen[2:4], patch=relative, trigger="never"
    )
    first, _ = env.reset(seed=0)
    while env.agents:
        last, *_ = env.step({agent: 0 if agent == resting else 1 for agent in env.agents})
    assert last[resting][10:14] == pytest.approx(
        first[resting][10:14] + np.tile(first[resting][2:4] - last[resting][2:4], 2)
    )


def test_a_declared_sense_is_no_leak_and_an_aec_environment_is_refused():
    env = edi.SparseEnv(Guessing(), share=share, patch=lambda agent, seen, believed: seen, senses_teammates=True)
    assert episode(env)[1] == pytest.approx(0)
    with pytest.raises(edi.UserError, match="ParallelEnv"):
        edi.SparseEnv(simple_spread_v4.env(), **RADIO)


def test_ppo_learns_in_it_through_supersuit():
    env = edi.SparseEnv(Guessing(discrete=True), **RADIO, trigger="delta:0.2")
    env.reset(seed=0)
    set_random_seed(0)
    batch = supersuit.concat_vec_envs_v1(supersuit.pettingzoo_env_to_vec_env_v1(env), 1, base_class="stable_baselines3")
    model = PPO("MlpPolicy", batch, 0.05, n_steps=100, batch_size=300, gamma=0, policy_kwargs={"net_arch": []}).learn(
        3000
    )

    def act(agent, observation):
        return model.predict(observation, deterministic=True)[0]

    assert np.mean([episode(env, seed, act)[1] for seed in range(10)]) > -9  # Chance gives -15.
