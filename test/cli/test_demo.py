"""`edi-marl demo`, as a user runs it."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from PIL import Image
from support.graph import DEADLINE, small_model
from support.teams import answer

import edi_marl_ros as edi
from edi_marl_ros.cli import main
from edi_marl_ros.play import runs

pytestmark = pytest.mark.usefixtures("domain")
DEMO = [sys.executable, "-m", "edi_marl_ros", "demo"]


def until(condition):
    deadline = time.monotonic() + DEADLINE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def command_line(pid):
    """Return a process's command line, which is empty once it has ended."""
    try:
        return Path(f"/proc/{pid}/cmdline").read_text()
    except OSError:
        return ""


@contextmanager
def long_demo(folder):
    """Yield a demo that has finished an episode, and its nodes' ids. No node may outlive it, and no episode be lost."""
    out = folder / "run"
    command = [*DEMO, "--model", small_model(folder / "model.npz"), "--episodes", "100000", "--out", str(out)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0) as demo:
        try:
            until(lambda: runs.is_run(out) and len(runs.read(out)))
            nodes = [int(pid) for pid in Path(f"/proc/{demo.pid}/task/{demo.pid}/children").read_text().split()]
            assert len(nodes) == 5
            finished = len(runs.read(out))
            yield demo, nodes
        finally:
            demo.kill()
    until(lambda: not any(map(command_line, nodes)))
    assert len(list(runs.read(out).episodes())) >= finished


def test_it_prints_the_means_of_evaluate_and_leaves_an_animation(tmp_path):
    model = small_model(tmp_path / "model.npz")
    command = [*DEMO, "--model", model, "--episodes", "3", "--seed", "2", "--json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=DEADLINE, check=True)
    result, expected = json.loads(done.stdout), edi.evaluate(edi.load(model), edi.Trial(3, 2))
    assert {key: result[key] for key in expected} == pytest.approx(expected)
    assert Path(result["run"]).parent == tmp_path / "runs"
    with Image.open(result["animation"]) as animation:
        assert animation.n_frames >= 8


def test_it_plays_deliver_and_draws_it_beside_a_fleet_that_always_sends(tmp_path, capsys):
    edi.save(model := edi.load("deliver").playing(robots=3, steps=3), tmp_path / "model.npz")
    result = answer(capsys, "demo", "--model", tmp_path / "model.npz", "--episodes", 1, "--out", tmp_path / "run")
    assert result["return"] == pytest.approx(edi.evaluate(model, edi.Trial(1))["return"])
    with Image.open(result["animation"]) as animation:
        assert animation.width > 1.4 * animation.height and animation.n_frames == 12


def test_a_second_run_is_refused_and_ctrl_c_ends_the_first(tmp_path, capsys):
    with long_demo(tmp_path) as (demo, nodes):
        assert main(["demo", "--out", str(tmp_path / "second")]) == 1
        assert "another run" in capsys.readouterr().err
        assert not (tmp_path / "second").exists() and demo.poll() is None
        os.killpg(demo.pid, signal.SIGINT)
        said = demo.communicate(timeout=DEADLINE)[1]
        assert "/100000" in said and said.endswith("edi-marl: interrupted\n") and "Traceback" not in said
        assert demo.returncode == 130 and not any(map(command_line, nodes))


def test_the_death_of_a_node_ends_the_run_even_if_another_hangs(tmp_path):
    with long_demo(tmp_path) as (demo, nodes):
        os.kill(next(pid for pid in nodes if "nodes.simulator" in command_line(pid)), signal.SIGSTOP)
        os.kill(next(pid for pid in nodes if "__ns:=/prey" in command_line(pid)), signal.SIGKILL)
        assert "prey was killed by SIGKILL" in demo.communicate(timeout=DEADLINE)[1]
        assert demo.returncode == 1 and not any(map(command_line, nodes))


def test_nodes_end_when_the_demo_is_killed(tmp_path):
    with long_demo(tmp_path) as (demo, nodes):
        demo.kill()
        until(lambda: not any(map(command_line, nodes)))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--trigger", "always,delat:1"], "did you mean 'delta'"),
        (["--episodes", "0"], "episodes must be from 1"),
        (["--loss", "2"], "loss must be from 0 to 1"),
        (["--speed", "-1"], "speed must be from 0"),
        (["--model", "missing.npz"], "neither a file nor"),
        (["--model", "deliver", "--robots", "200"], "from 2 to 64"),
        (["--out", "."], "is not empty"),
    ],
)
def test_a_mistake_is_named_before_anything_starts(tmp_path, monkeypatch, capsys, options, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").touch()
    assert main(["demo", *options]) == 1
    assert cause in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
