import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from support.graph import play
from support.teams import answer

import edi_marl_ros as edi
from edi_marl_ros.nodes.graph.match import Match

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.usefixtures("domain")
def test_a_ppo_policy_gets_a_trigger_and_plays_on_the_nodes(tmp_path, capsys):
    example = runpy.run_path(EXAMPLES / "ppo_team.py")
    model = example["as_model"](ppo := example["train"](2048))
    seen = np.random.default_rng(0).normal(size=(50, 10))
    assert model.mind.actor(seen) == pytest.approx(ppo.predict(seen, deterministic=True)[0], abs=1e-5)

    edi.save(model.playing(steps=12), tmp_path / "ppo.npz")
    path = answer(capsys, "fit-trigger", tmp_path / "ppo.npz", "--out", tmp_path / "edi.npz", "--config", "smoke")[
        "model"
    ]
    (played,) = play(Match(path, episodes=2, output=str(tmp_path / "run"))).means().values()
    assert played == pytest.approx(edi.evaluate(edi.load(path).playing(environment="diffdrive"), edi.Trial(2)))


@pytest.mark.usefixtures("domain")
def test_a_users_reward_and_trigger_reach_training_and_the_nodes(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("EDI_MARL_PLUGINS", str(EXAMPLES / "my_plugins.py"))
    changes = "game.reward=stay_central", "talking.rule=near_prey"
    path = answer(capsys, "train", "smoke", "--out", tmp_path / "trained", "--set", *changes)["model"]
    (played,) = play(Match(path, trigger="near_prey:3", episodes=2, output=str(tmp_path / "run"))).means().values()
    assert played == pytest.approx(edi.evaluate(edi.load(path).using("near_prey:3"), edi.Trial(2)))
    mirroring = edi.evaluate(edi.load(path).using("near_prey:3").playing(reward="mirror"), edi.Trial(2))
    assert played["messages"] == mirroring["messages"] == 4 and abs(played["return"] - mirroring["return"]) > 1


@pytest.mark.usefixtures("registries")
def test_the_code_on_the_page_of_own_tasks_is_whole_and_plays_as_the_example_does(tmp_path):
    page = (EXAMPLES.parent / "docs/own-task.md").read_text()
    (typed := tmp_path / "cover.py").write_text("\n".join(re.findall(r"```py\n(.*?)```", page, re.DOTALL)))
    results = []
    for path in (typed, EXAMPLES / "cover.py"):
        runpy.run_path(path)
        results.append(edi.evaluate(edi.load("assign"), edi.Trial(2)))
    assert results[0] == results[1] and results[0]["covered"] > 0
