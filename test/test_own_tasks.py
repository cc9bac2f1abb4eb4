"""The two example tasks, through every path that a task can take."""

import csv
import json
import os
import runpy
from pathlib import Path

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test
from PIL import Image
from support.graph import play
from support.teams import answer, complaint

import edi_marl_ros as edi
from edi_marl_ros.cli import main
from edi_marl_ros.learn.pipeline import train_seeds
from edi_marl_ros.learn.recipe_file import load_recipe
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.play import evaluate

EXAMPLES = [Path(__file__).parents[1] / "examples" / name for name in ("cover.py", "formation.py")]
SHORT = {
    "trigger.critic_updates": 16,
    "trigger.samples": 2000,
    "trigger.updates": 50,
    "trigger.calibration_episodes": 8,
}


@pytest.fixture(autouse=True, scope="module")
def plugins():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EDI_MARL_PLUGINS", os.pathsep.join(map(str, EXAMPLES)))
        yield


@pytest.fixture(scope="module")
def cover(tmp_path_factory):
    (model,) = train_seeds(load_recipe("cover", SHORT | {"updates": 1500, "optimiser.worlds": 32}), [0])
    edi.save(model, path := tmp_path_factory.mktemp("cover") / "model.npz")
    return str(path)


def test_the_first_example_is_short():
    assert len(EXAMPLES[0].read_text().splitlines()) <= 80 and runpy.run_path(EXAMPLES[0])["assign"].name == "assign"


def test_a_short_training_beats_its_silent_self(cover):
    talking, silent = (evaluate.scores(edi.load(cover).using(rule), edi.Trial(200)) for rule in ("always", "never"))
    gain = talking["return"] - silent["return"]
    assert talking["return"].mean() > -60 and gain.mean() > 5 * gain.std() / gain.size**0.5


@pytest.mark.parametrize("robots", [2, 256])
def test_one_model_plays_any_team_size(cover, capsys, robots):
    result = answer(
        capsys, "evaluate", cover, "--robots", robots, "--episodes", 512 // robots**2 + 1, "--trigger", "always"
    )
    assert result["messages"] == 60 * robots and result["covered"] > 0 > result["return"]
    assert "networks.kind: set" in complaint(capsys, "evaluate", "tag", "--robots", 3)


def test_curves_and_animations_show_its_own_metric(cover, tmp_path, capsys):
    points = answer(capsys, "curve", cover, "--out", tmp_path / "c", "--metric", "covered", "--episodes", 4)["points"]
    assert all(point["covered_low"] <= point["covered"] <= point["covered_high"] for point in points)
    assert "did you mean 'covered'" in complaint(capsys, "curve", cover, "--out", tmp_path / "d", "--metric", "coverd")
    assert "one task" in complaint(capsys, "curve", cover, "tag", "--out", tmp_path / "e")
    edi.save(edi.load(cover).playing(steps=3), tmp_path / "short.npz")
    assert main(["render", str(tmp_path / "short.npz"), "--out", str(tmp_path / "a.gif")]) == 0
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames == 7 and "covered" in capsys.readouterr().out


def test_calibration_keeps_any_metric(cover, tmp_path, capsys):
    options = "--calibrate-only", "--metric", "covered", "--set", "trigger.calibration_episodes=20"
    strict, loose = (
        answer(capsys, "fit-trigger", cover, "--out", tmp_path / f"{loss}.npz", "--tolerated-loss", loss, *options)
        for loss in (0.005, 1)
    )
    assert strict["covered"] > loose["covered"] and strict["messages"] > 1 > loose["messages"]


def test_robots_in_a_users_own_loop_drive_as_the_batch_does(cover):
    model = edi.load(cover).playing(robots=6, steps=10).using("delta:0.1")
    game, robots = model.game, [model.robot(name) for name in model.game.team]
    start, draws = evaluate.begin(game, edi.Trial(), range(1))
    for robot in robots:
        robot.reset(dict(zip(game.team, start.state.position[0], strict=True)))
    for moment in evaluate.play(model, start, draws):
        own = [
            {name: value[0, robot.seat] for name, value in vars(moment.said.view.senses).items()} for robot in robots
        ]
        messages = [robot.sense(**senses) for robot, senses in zip(robots, own, strict=True)]
        for robot, senses in zip(robots, own, strict=True):
            for message in filter(None, messages):
                robot.receive(json.loads(json.dumps(message)))
            speed, _ = robot.drive(senses["position"], senses["heading"])
            moved = np.linalg.norm(moment.arrived.ticks[0][0, robot.seat] - senses["position"])
            assert abs(senses["position"]).max() > 0.95 or speed == pytest.approx(moved / 0.0625)


@pytest.mark.usefixtures("domain")
def test_the_hand_written_policy_gets_a_trigger_and_plays_on_the_nodes(tmp_path, capsys):
    edi.save(edi.load("assign").playing(steps=12), tmp_path / "short.npz")
    options = "--config", "smoke", "--budget", 12, "--out", tmp_path / "fitted.npz"
    result = answer(capsys, "fit-trigger", tmp_path / "short.npz", *options)
    assert result["messages"] == pytest.approx(12, abs=6)  # It is calibrated on only 32 episodes.
    (played,) = play(Match(result["model"], robots=3, episodes=2, output=str(tmp_path / "run"))).means().values()
    assert played == pytest.approx(edi.evaluate(edi.load(result["model"]).playing(robots=3), edi.Trial(2)))


@pytest.mark.usefixtures("domain")
def test_the_formation_trains_and_its_longer_messages_cross_the_graph(tmp_path, capsys):
    changes = [f"{key}={value}" for key, value in (SHORT | {"game.steps": 8, "optimiser.worlds": 16}).items()]
    path = answer(capsys, "train", "formation", "--out", tmp_path, "--updates", 16, "--set", *changes)["model"]
    (played,) = play(Match(path, trigger="always", episodes=2, output=str(tmp_path / "run"))).means().values()
    assert played == pytest.approx(edi.evaluate(edi.load(path).using("always"), edi.Trial(2)))
    assert {"ring_error", "hits", "distance_left"} < set(played)


@pytest.mark.parametrize("task", ["cover", "formation"])
def test_pettingzoos_own_tests_pass(task):
    parallel_api_test(edi.parallel_env(task=task, steps=5), num_cycles=10)
    parallel_seed_test(lambda: edi.parallel_env(task=task, steps=5), num_cycles=10)


def test_a_study_compares_only_teams_that_play_the_same_game(tmp_path, capsys):
    (tmp_path / "study.yaml").write_text(
        "seeds: [0]\nepisodes: 4\nmetric: covered\nsweep: {game.robots: [2, 3]}\n"
        "common: {game: {task: cover, steps: 4}, updates: 4, trigger: none}\n"
        "variants: {talking: {}, silent: {talking: {rule: never}}}\n"
    )
    answer(capsys, "study", tmp_path / "study.yaml", "--out", tmp_path / "out")
    for table, robots in (("teams", 2), ("teams-2", 3)):
        first, second = csv.DictReader((tmp_path / f"out/tables/{table}.csv").read_text().splitlines())
        assert (first["variant"], float(first["minus the first"])) == (f"talking, game.robots={robots}", 0)
        gap = float(second["covered"]) - float(first["covered"])
        assert float(second["minus the first"]) == pytest.approx(gap, abs=1e-5)
