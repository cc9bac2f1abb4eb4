import json
import os
import runpy
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from support.guessing import NAMES, RADIO, Guessing, episode, patch, policy, sent

import edi_marl_ros as edi
from edi_marl_ros.comm.message import Message
from edi_marl_ros.sparse.trigger import resolve

EXAMPLE = str(Path(__file__).parents[2] / "examples/spread.py")
STORED = {1: [0.69828, 9.8636e-05, 0.031205, 0.74804], 2: [1.2233, 0.027394, 0.041599, 0.00052782]}
fit = partial(edi.fit_trigger, **RADIO, estimator="hold", progress=False, steps=1000, cores=0)


@pytest.fixture(scope="module")
def fitted():
    return fit(Guessing, policy, budget=6, steps=12_000)


def means(trigger, make_env=Guessing, episodes=100):
    played = [episode(edi.SparseEnv(make_env(), **RADIO, trigger=trigger), seed) for seed in range(episodes)]
    return np.mean([(total, sent(steps).sum()) for steps, total in played], 0)


def test_it_meets_the_budget_and_beats_delta_with_far_more_messages(fitted):
    (ours, messages), (theirs, more) = means(fitted), means("delta:0.42")
    assert messages == pytest.approx(6, rel=0.15) and more > 1.5 * messages and ours > theirs
    assert str(fitted).startswith("Chose learned") and all(
        rule in str(fitted) for rule in ("delta", "near", "periodic")
    )


def test_a_parked_team_is_silent_and_a_strange_one_is_not(fitted):
    class Parked(Guessing):
        def observe(self):
            return dict.fromkeys(self.agents, np.full(4, 0.1 if self.steps == 10 else 1e4))

    class Fast(Guessing):
        def observe(self):
            return {agent: 100 * row for agent, row in super().observe().items()}

    assert means(fitted.at(0), Parked, 1)[1] == means(fitted, lambda: Parked(50), 1)[1] == 0
    assert means(fitted, Fast, 3)[1] == 27
    assert sent(episode(edi.SparseEnv(Guessing(100), **RADIO, trigger=fitted))[0])[11:].mean() > 0.1


def test_the_trigger_reads_nothing_that_its_agent_cannot_know(fitted):
    """Robots that hold only their own observation, with the teammates blanked out, do just as the wrapper does."""
    env = edi.SparseEnv(Guessing(), **RADIO, trigger=fitted)
    talkers = {agent: edi.Talker(agent, **RADIO, trigger=fitted) for agent in NAMES}
    for seed in range(10):
        steps, _ = episode(env, seed)
        for talker in talkers.values():
            talker.reset({agent: seen[:2] for agent, seen in reversed(steps[0][0].items())})
        for observations, infos in steps[:-1]:
            messages = {
                agent: talkers[agent].sense(seen * np.float32([1, 1, 0, 0])) for agent, seen in observations.items()
            }
            for agent, talker in talkers.items():
                for message in filter(None, messages.values()):
                    talker.receive(bytes(message))
                talker.receive(b"noise"), talker.receive(Message("stranger", 1, (0, 0)))
                assert (messages[agent] is not None) == infos[agent]["sent"]
                assert np.array_equal(talker.observe(), observations[agent])


def test_its_file_runs_on_numpy_alone(fitted, tmp_path):
    fitted.save(path := tmp_path / "trigger.npz")
    assert np.array_equal(means(path, episodes=10), means(fitted, episodes=10)) and str(edi.load_trigger(path)) == str(
        fitted
    )
    script = f"""
import sys; sys.modules.update(dict.fromkeys(["torch", "pettingzoo", "gymnasium", "threadpoolctl", "scipy"]))
import edi_marl_ros as edi
talker = edi.Talker("ann", share=lambda a, o: o[:2], patch=lambda a, o, b: [*o[:2], *b["bob"]], trigger={str(path)!r})
talker.reset(dict.fromkeys({NAMES}, (0, 0)))
assert talker.sense([0, 0, 0, 0]) is None and talker.sense([2, 0, 0, 0]) == ("ann", 1, (2, 0))
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("number", STORED)
def test_a_stored_trigger_opens_whole(number, tmp_path):
    """The values are those that the code which wrote each file computed."""
    stored, team = edi.load_trigger(Path(__file__).parent / f"stored/format_{number}.npz"), runpy.run_path(EXAMPLE)
    stored.save(tmp_path / "again.npz")
    for trigger in (stored, edi.load_trigger(tmp_path / "again.npz")):
        assert (str(trigger), trigger.rule.heartbeat, len(trigger.team)) == ("Fitted to examples/spread.py.", 20, 4)
        env = edi.SparseEnv(team["make_env"](), share=team["share"], patch=team["patch"], trigger=trigger)
        observations, _ = env.reset(seed=0)
        for _ in range(5):
            observations, *_ = env.step({agent: team["policy"](agent, seen) for agent, seen in observations.items()})
        assert env.known.zeta == pytest.approx(STORED[number], rel=1e-3)


def test_a_spoilt_file_and_another_team_are_refused(fitted, tmp_path):
    fitted.save(path := tmp_path / "trigger.npz")
    arrays = dict(np.load(path))
    later = json.dumps(json.loads(str(arrays["about"])) | {"trigger_format": 3})
    spoilt = {"not finite": {"gains": arrays["gains"] * np.nan}, "damaged": {"gains": [1]}, "upgrade": {"about": later}}
    for cause, changes in spoilt.items():
        np.savez(path, **arrays | changes)
        with pytest.raises(edi.UserError, match=cause):
            edi.load_trigger(path)
    with pytest.raises(edi.UserError, match="was fitted to agents"):
        edi.SparseEnv(Guessing(), **RADIO | {"share": lambda agent, seen: seen[:1]}, trigger=fitted).reset()


def test_a_closure_with_its_own_generator_gives_one_result_on_any_cores():
    rng = np.random.default_rng(0)

    def noisy(agent, seen):
        return int(seen[2] + rng.normal(0, 0.01) > 0)

    one, three = (fit(lambda: Guessing(4, True, {"bob": 2}), noisy, budget=2, cores=cores) for cores in (1, 3))
    assert str(one) == str(three) and "learned" in str(one)


def test_without_a_budget_it_keeps_a_share_of_the_gain():
    trigger = fit(Guessing, policy, keep=0.7, steps=4000)
    assert 1 - means(trigger)[0] / means("never")[0] == pytest.approx(0.7, abs=0.15)


def test_the_check_tries_the_rules_on_position_when_more_is_shared():
    """Only x matters to this team, and it shares a third number that is all noise."""
    noisy = {"share": lambda agent, seen: [seen[0], 0, 10 * seen[1]], "patch": lambda *given: patch(*given)[:4]}
    rows = [line.split() for line in str(fit(Guessing, policy, **noisy, budget=6, steps=2000)).splitlines()[2:]]
    returns = {row[0]: float(row[-1]) for row in rows}
    assert returns["delta_xy"] > returns["delta"] and "near_xy" in returns


def test_the_ends_of_the_budget_and_a_team_that_needs_no_messages():
    short = partial(Guessing, 4)
    assert str(fit(short, policy, budget=0).rule) == "never"
    assert means(fit(short, policy, budget=1000), short, 5)[0] == pytest.approx(0, abs=1e-3)
    for budget in (None, 2):
        assert str(fit(short, lambda agent, seen: seen[:1], budget=budget).rule) == "never"


def fail(agent, observation):
    raise KeyError("the user's own mistake")


@pytest.mark.parametrize(
    ("changes", "error", "cause"),
    [
        ({"make_env": Guessing()}, edi.UserError, "function that returns"),
        ({"policy": lambda seen: 0}, edi.UserError, r"policy\(agent, observation\)"),
        ({"policy": {"ann": policy}}, edi.UserError, "'bob'"),
        ({"budget": -1}, edi.UserError, "budget"),
        ({"patch": lambda agent, seen, believed: seen}, edi.UserError, "ignores"),
        ({"policy": lambda agent, seen: [np.nan]}, edi.UserError, "not all finite"),
        ({"policy": lambda agent, seen: os._exit(1)}, edi.UserError, "process died"),
        ({"policy": fail}, RuntimeError, "(?s)in fail.*own mistake"),
    ],
)
def test_mistakes_are_named(changes, error, cause):
    with pytest.raises(error, match=cause):
        fit(**{"make_env": Guessing, "policy": policy, "cores": 1} | changes)


def test_the_curve_has_every_rule(fitted, tmp_path):
    out = tmp_path / "curve.png"
    points = edi.trigger_curve(Guessing, policy, **RADIO, trigger=fitted, out=out, episodes=8, cores=0, progress=False)
    assert {point.rule for point in points} == {"always", "never", "learned", "delta", "near", "periodic", "predict"}
    always, never, *others = points
    assert (always.messages, never.messages) == (30, 0) and never.score.high < always.score.low
    assert all(point.score.low < point.score.value < point.score.high for point in others if point.messages < 20)
    assert out.read_bytes().startswith(b"\x89PNG")


def test_the_spread_example_runs(tmp_path):
    printed = subprocess.check_output(
        [sys.executable, EXAMPLE, "--steps", "1000", "--episodes", "2"], cwd=tmp_path, text=True
    )
    returns = {line.split()[0]: float(line.split()[-1]) for line in printed.splitlines()[2:]}
    assert returns["learned"] > returns["never"] < returns["always"]
    assert printed.strip() == str(edi.load_trigger(tmp_path / "spread.npz")) and (tmp_path / "spread.png").exists()


def test_a_learned_trigger_that_misses_the_goal_does_not_set_the_messages_of_the_comparison(monkeypatch):
    def compared(trigger):
        return next(float(line.split()[2]) for line in str(trigger).splitlines() if line.startswith("delta "))

    with monkeypatch.context() as broken:
        broken.setattr("edi_marl_ros.sparse.fit.learn", lambda *_: resolve("never"))
        rescued = fit(Guessing, policy, keep=0.8, steps=8000)
    (always, _), (never, _), (ours, messages) = means("always"), means("never"), means(rescued)
    assert ours > never + 0.7 * (always - never) and compared(rescued) == pytest.approx(messages, rel=0.35)
