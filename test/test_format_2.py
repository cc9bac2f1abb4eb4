"""What release 0.3.0 stored opens whole. That release wrote every file in `format_2`; never write them anew."""

import json
import shutil
from pathlib import Path

import pytest
from support.teams import answer

import edi_marl_ros as edi
from edi_marl_ros.learn import checkpoint
from edi_marl_ros.learn.pipeline import new_trainer
from edi_marl_ros.learn.recipe_file import load_recipe
from edi_marl_ros.play import runs
from edi_marl_ros.study.campaign import Campaign
from edi_marl_ros.study.plan import load_study

STORED = Path(__file__).parent / "format_2"
each_learner = pytest.mark.parametrize("name", ["ppo", "maddpg"])


@each_learner
def test_a_model_is_the_same_model_and_plays_as_it_did(name):
    model, then = edi.load(STORED / f"{name}.npz"), json.loads((STORED / "evaluated.json").read_text())[name]
    assert model.fingerprint == then["fingerprint"]
    assert edi.evaluate(model, edi.Trial(20, link=edi.Link(0.2))) == pytest.approx(then["means"])


@each_learner
def test_a_training_run_is_restored_whole_and_resumes(name, tmp_path, capsys):
    trainer = new_trainer(load_recipe(STORED / name / "config.yaml"), [0], "cpu")
    checkpoint.restore(trainer, STORED / name / "checkpoint.npz")
    with edi.archive.opened(STORED / name / "checkpoint.npz", "a checkpoint") as arrays:
        assert trainer.turn == 3 and set(arrays) - {"format", "turn"} <= set(trainer.state)
    out = shutil.copytree(STORED / name, tmp_path / "run")
    resumed, finished = edi.load(answer(capsys, "train", "--out", out, "--resume")["model"]), STORED / f"{name}.npz"
    assert resumed.mind.actor.weights[0] == pytest.approx(edi.load(finished).mind.actor.weights[0], abs=0.01)


def test_a_recorded_run_opens_whole():
    run = runs.read(STORED / "played")
    (played,) = run.episodes()
    assert (run.game, run.link) == (edi.Game(3, "deliver", steps=8), edi.Link(0.2))
    assert (run.waypoints, run.floor, played.trigger, played.heartbeat) == ("onboard", runs.Floor(), "learned:0.025", 3)
    scores = {"deliveries": 1 / 3, "return": 1.8304125, "contacts": 0, "messages": 24}
    assert played.score == pytest.approx(scores) and played.record.score == pytest.approx(scores)
    assert {name: values.shape for name, values in played.record.fields.items()} == dict.fromkeys(
        ("goal", "grip"), (9, 3, 2)
    )


def test_a_study_reports_on_its_metric_in_any_letter_case(tmp_path, capsys):
    folder = shutil.copytree(STORED, tmp_path / "copy")
    with (folder / "study.yaml").open("a") as file:
        file.write("metric: Return\n")
    answer(capsys, "study", folder / "study.yaml", "--out", folder / "study")
    assert (folder / "study/tables/teams.csv").read_text().splitlines()[1].startswith("ppo,1,2.97965,")


def test_a_study_needs_no_more_work(tmp_path):
    out = shutil.copytree(STORED / "study", tmp_path / "moved")
    rows = Campaign(*load_study(STORED / "study.yaml"), out, lambda jobs: pytest.fail("it worked again")).run()
    own = {row["variant"]: row["return"] for row in rows if row["trigger"] == "own"}
    assert len(rows) == 5 and own == pytest.approx({"ppo": 2.97965, "maddpg": -35.36114})
