"""A user's own task on a lab's own fleet."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from support.graph import Probe
from support.lab import keep_going, save_fleet

import edi_marl_ros as edi
from edi_marl_ros.hardware.console.remote import RosRemote
from edi_marl_ros.hardware.setup.deployment import deploy, on_hardware
from edi_marl_ros.hardware.setup.fleet import Arena, Fleet
from edi_marl_ros.hardware.setup.member import Member
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.graph.topics import POSE
from edi_marl_ros.nodes.startup.processes import Running
from edi_marl_ros.play import runs


@pytest.fixture(autouse=True)
def plugins(monkeypatch):
    monkeypatch.setenv("EDI_MARL_PLUGINS", str(Path(__file__).parents[2] / "examples/cover.py"))


def test_cover_plays_on_an_emulated_fleet_under_the_labs_names(domain, tmp_path):
    edi.save(edi.load("assign").playing(steps=8), model := tmp_path / "assign.npz")
    match = Match(str(model), trigger="always", episodes=1, output=str(tmp_path / "run"))
    entries = {
        "emulator": 7550 + 250 * domain,
        "namespace": "bench",
        "speed": 0.25,
        "latency": 0.3,
        "arena": {"size": 0.8, "origin": [3, -2, 0], "rotation": 90},
        "robots": {
            "tb3_0": {"kind": "elisa3", "address": 1, "pose": "/lab/a"},
            "zed": {"kind": "elisa3", "pose": "Virtual"},
        },
    }
    with Probe(namespace="bench") as probe, Running(deploy(match, save_fleet(entries, tmp_path))) as running:
        poses = [probe.collect(POSE, name) for name in entries["robots"]]
        keep_going(SimpleNamespace(probe=probe, running=running, remote=RosRemote(probe)), lambda: running.wait(0))
    run = runs.read(match.output)
    record = run.episode(0).record
    assert run.game.names == ["tb3_0", "zed"] and run.floor.scale == 0.4 and record.send.any()
    x, y = 0.4 * record.pose[-1, :, :2].T
    assert np.array([seen[-1][1:3] for seen in poses]) == pytest.approx(np.column_stack([3 - y, x - 2]), abs=0.08)
    gaps = np.linalg.norm(record.fields["landmarks"][0][:, None] - record.pose[:, None, :, :2], axis=-1).min(-1)
    assert gaps[-1].mean() < gaps[0].mean() - 0.1


@pytest.mark.usefixtures("registries")
def test_a_task_of_any_arena_is_scaled_to_the_labs(tmp_path):
    @edi.task
    class Field(edi.Task):
        arena = 10.0

        def reward(self, before, after):
            return after.position[..., 0]

    @edi.policy
    def rest(view):
        return np.zeros(5)

    edi.save(edi.Model(edi.Game(task="field"), edi.Mind(rest)), tmp_path / "m.npz")
    fleet = Fleet({name: Member("epuck", "virtual") for name in "abcde"}, Arena(2.0))
    match = on_hardware(Match(str(tmp_path / "m.npz")), fleet)
    game = match.load().game
    assert (game.team, match.scale, match.spacing(game).half_side) == (list("abcde"), 0.1, pytest.approx(1.05))
    assert 1 < abs(match.start(game, 0)[1][:, :2]).max() < 10
