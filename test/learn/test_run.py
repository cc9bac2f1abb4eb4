import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from support.disk import room
from support.teams import answer, complaint, same_networks
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from edi_marl_ros import UserError, load, reward
from edi_marl_ros.game.rewards import chase
from edi_marl_ros.learn import run
from edi_marl_ros.learn.recipe_file import load_recipe


def stop_at(stage, done):
    def report(progress):
        if progress.stage == stage and progress.done >= done:
            raise KeyboardInterrupt

    return report


def test_a_run_keeps_its_config_its_logs_and_its_folder(tmp_path, capsys):
    out = tmp_path / "my rün"
    result = answer(capsys, "train", "smoke", "--out", out, "--seed", 3, "--set", "game.predators=3")
    assert load(result["model"]).game.robots == 3 and result["trigger"].startswith("learned:")
    assert load_recipe(out / "config.yaml") == load_recipe("smoke", {"seed": 3, "game.predators": 3})
    logged = EventAccumulator(str(out / "tensorboard")).Reload().Tags()["scalars"]
    assert {"policies/thesis_score", "policies/k1", "policies/k2", "policies/multiplier"} <= set(logged)
    assert "not empty" in complaint(capsys, "train", "smoke", "--out", out)
    assert "other settings" in complaint(capsys, "train", "--out", out, "--resume", "--updates", 5)
    assert answer(capsys, "train", "--out", out, "--resume") == result


def test_a_killed_and_moved_run_resumes_to_the_same_model(tmp_path, capsys):
    words = ["train", "smoke", "--updates", "800"]
    with subprocess.Popen([sys.executable, "-m", "edi_marl_ros", *words, "--out", tmp_path / "killed"]) as process:
        while not (tmp_path / "killed/checkpoint.npz").exists():
            assert process.poll() is None
            time.sleep(0.01)
        assert "another run" in complaint(capsys, *words, "--out", tmp_path / "killed", "--resume")
        process.kill()
    assert not (tmp_path / "killed/model.npz").exists()
    (tmp_path / "killed").rename(tmp_path / "moved")
    answer(capsys, "train", "--out", tmp_path / "moved", "--resume")
    answer(capsys, *words, "--out", tmp_path / "whole")
    assert same_networks(load(tmp_path / "moved"), load(tmp_path / "whole"))


@pytest.mark.parametrize(("stage", "done"), [("policies", 64), ("zeta", 0)])
def test_an_interrupted_run_resumes_to_the_same_model_without_its_start(tmp_path, monkeypatch, stage, done):
    monkeypatch.setattr(run, "CHECKPOINT_SECONDS", 0)
    start = shutil.copy(Path(__file__).parents[1] / "format_1/model.npz", tmp_path)
    recipe = load_recipe("smoke", {"start": start})
    whole = run.train(recipe, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        run.train(recipe, tmp_path / "broken", report=stop_at(stage, done))
    Path(start).unlink()
    seen = []
    assert same_networks(run.train(recipe, tmp_path / "broken", resume=True, report=seen.append), whole)
    assert all(progress.done > 64 for progress in seen if progress.stage == "policies")


def test_a_format_1_run_resumes(tmp_path, capsys):
    out = shutil.copytree(Path(__file__).parents[1] / "format_1/training", tmp_path / "run")
    resumed = load(answer(capsys, "train", "--out", out, "--resume")["model"])
    finished = load(Path(__file__).parents[1] / "format_1/model.npz")
    assert resumed.mind.actor.weights[0] == pytest.approx(finished.mind.actor.weights[0], abs=0.01)


def test_a_reward_that_overflows_stops_the_run_and_keeps_the_last_good_policies(tmp_path, monkeypatch):
    scale = [1.0]
    monkeypatch.setitem(reward.functions, "unstable", lambda position: scale[0] * chase(position))
    monkeypatch.setattr(run, "CHECKPOINT_SECONDS", 0)

    def spoil(progress):
        scale[0] = 1e38 if progress.done == 24 else scale[0]

    with pytest.raises(UserError, match=r"`reward` gives NaN or infinity.*latest\.npz"):
        run.train(load_recipe("smoke", {"game.reward": "unstable"}), tmp_path, report=spoil)
    assert load(tmp_path / "latest.npz").game.reward == "unstable" and not (tmp_path / "model.npz").exists()


def test_a_run_that_fills_the_disk_resumes_to_the_same_model(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(run, "CHECKPOINT_SECONDS", 0)
    recipe, out = load_recipe("smoke", {"trigger": "none"}), tmp_path / "full"
    with pytest.raises(UserError, match="cannot write"), ExitStack() as disk:
        run.train(recipe, out, report=lambda progress: progress.done == 48 and disk.enter_context(room(100_000)))
    assert "has not finished" in complaint(capsys, "evaluate", out)
    assert same_networks(run.train(recipe, out, resume=True), run.train(recipe, tmp_path / "whole"))
    logged = EventAccumulator(str(out / "tensorboard")).Reload().Scalars("policies/k1")
    assert [event.step for event in logged] == list(range(8, 97, 8))


def test_a_model_opens_whatever_range_it_talked_in(tmp_path):
    changes = {"talking.rule": "periodic", "talking.between": [0.1, 0.5], "trigger": "none", "updates": 2}
    run.train(load_recipe("smoke", changes), tmp_path)
    assert str(load(tmp_path).mind.trigger) == "periodic:1"


def test_divergence_stops_the_run(tmp_path, monkeypatch):
    monkeypatch.setitem(reward.functions, "huge", lambda position: 1e30 * chase(position))
    with pytest.raises(UserError, match="diverged by update"):
        run.train(load_recipe("smoke", {"game.reward": "huge"}), tmp_path)
