"""Whole games: the real nodes and plugins on MuJoCo's bodies."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from support.graph import DEADLINE, Probe, small_model
from support.webots.session import ONE_TICK, play

from edi_marl_ros import State, Trial, load, save
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.startup import processes
from edi_marl_ros.play import evaluate, runs
from edi_marl_ros.play.step import Snapshot
from edi_marl_ros.webots.scene import write_scene

pytestmark = pytest.mark.usefixtures("domain")


def shortened(folder, name, **changes):
    save(load(name).playing(**changes), folder / "m.npz")
    return str(folder / "m.npz")


@pytest.mark.parametrize("delay", [0, ONE_TICK], ids=["on time", "one tick late"])
def test_tag_keeps_its_tags_and_prompt_bodies_never_touch(tmp_path, delay):
    """So few episodes can show only a plain loss; benchmarks/webots_score.py measures the share."""
    run, engine = play(tmp_path, Match(episodes=16), delay=delay)
    tags = np.mean([played.score["tags"] for played in run.episodes()])
    assert tags > 0.8 * evaluate.scores(load("tag"), Trial(500))["tags"].mean()
    assert engine.worst_tilt < 30 and not engine.console
    if not delay:  # A whole tick is more than the guard allows for here.
        assert min(min(played.closest, played.closest_to_prey) for played in run.episodes()) > 2 * 0.027


def test_a_users_task_plays_and_its_points_are_shown(tmp_path, monkeypatch, registries):
    monkeypatch.setenv("EDI_MARL_PLUGINS", str(Path(__file__).parents[2] / "examples/cover.py"))
    match = Match(shortened(tmp_path, "assign", robots=3, steps=16), episodes=1)
    run, engine = play(tmp_path, match)
    (played,) = run.episodes()
    assert played.score["return"] == pytest.approx(evaluate.evaluate(match.load(), Trial(1))["return"], rel=0.2)
    shown = [disc.fields["translation"] for disc in engine.bodies.decorations.values()]
    assert np.allclose(shown, np.pad(played.record.fields["landmarks"][-1], ((0, 0), (0, 1))))
    assert not engine.console


@pytest.mark.parametrize("delay", [0, ONE_TICK], ids=["on time", "one tick late"])
def test_deliver_keeps_bodies_apart_by_its_messages(tmp_path, delay):
    match = Match(shortened(tmp_path, "deliver", robots=4, crowding=2, steps=40), episodes=1)
    run, engine = play(tmp_path, match, delay=delay)
    (played,) = run.episodes()
    assert played.score["deliveries"] > 0.6 * evaluate.evaluate(match.load(), Trial(1))["deliveries"]
    assert played.closest > 2 * 0.027 and engine.worst_tilt < 30 and not engine.console


def test_a_seed_gives_the_same_run_again(tmp_path):
    match = Match(small_model(tmp_path / "m.npz"), episodes=2)
    first, again = ([played.record.pose for played in play(tmp_path / name, match)[0].episodes()] for name in "ab")
    assert np.allclose(first, again, atol=1e-4)


def test_six_predators_of_two_kinds_play_in_stretched_time(tmp_path):
    match = Match(small_model(tmp_path / "m.npz", predators=6, controller="mpc"), trigger="periodic:4", episodes=1)
    run, engine = play(tmp_path, match, "epuck,elisa3,elisa3,epuck,elisa3,elisa3,epuck")
    (played,) = run.episodes()
    model, pose = load(match.model).using(match.trigger), played.record.pose
    start = Snapshot.at_start(model.game, State.at_rest(pose[:1, :, :2], pose[:1, :, 2]), match.link)
    _, second, *_ = evaluate.play(model, start, evaluate.begin(model.game, Trial(), range(1))[1])
    # Later, an untrained team has blown up the least difference.
    travelled, astray = (np.linalg.norm(second.after.state.position[0] - p[:, :2], axis=1) for p in pose[[0, 2]])
    assert np.median(astray) < 0.1 * np.median(travelled)
    assert sum(value for *_, value in engine.lit) == played.score["messages"] > 0
    assert not engine.console and played.missed == 0


def test_plugins_in_their_own_processes_play_and_all_end_on_ctrl_c(tmp_path, port):
    scene = write_scene(tmp_path, Match(small_model(tmp_path / "m.npz"), output=str(tmp_path / "run")))
    path = os.pathsep.join(map(str, Path(__file__).parents[1:3]))

    def start(*arguments, **variables):
        command = [sys.executable, "-m", "support.webots.remote", *arguments]
        child = stack.enter_context(subprocess.Popen(command, env=os.environ | {"PYTHONPATH": path} | variables))
        stack.callback(child.kill)
        return child

    with ExitStack() as stack, processes.Running(processes.team(scene.match)) as graph:
        webots = start("webots", f"--port={port}", "--mode=fast", str(scene.world))
        drivers = [
            start("driver", f"robot_description:={urdf}", WEBOTS_CONTROLLER_URL=f"ipc://{port}/{name}")
            for name, urdf in scene.descriptions.items()
        ]
        with Probe() as probe:
            episodes = probe.collect(topics.EPISODE)
            probe.until(lambda: episodes and episodes[-1].number >= 3)
        # With the supervisor halted, every robot's plugin comes to wait for a command that will never be sent.
        graph.children["supervisor"].send_signal(signal.SIGSTOP)
        for child in (webots, *drivers, *graph.children.values()):
            child.send_signal(signal.SIGINT)
        assert webots.wait(DEADLINE / 2) == 0
        assert {child.wait(DEADLINE / 2) for child in drivers} <= {0, -signal.SIGALRM}
        graph.children["supervisor"].send_signal(signal.SIGCONT)
    assert len(runs.read(scene.match.output)) >= 2
