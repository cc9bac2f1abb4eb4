"""`deliver` on emulated robots, with every process of a real fleet."""

from types import SimpleNamespace

from support.graph import Probe
from support.lab import keep_going, save_fleet

import edi_marl_ros as edi
from edi_marl_ros.hardware.console.remote import RosRemote
from edi_marl_ros.hardware.setup.deployment import deploy
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.startup.processes import Running
from edi_marl_ros.play import runs


def test_it_delivers_on_the_protocol_that_trusts_no_link(domain, tmp_path):
    edi.save(edi.load("deliver").playing(steps=16), model := tmp_path / "deliver.npz")
    match = Match(str(model), episodes=1, output=str(tmp_path / "run"))
    robots = {name: {"kind": "elisa3", "pose": "virtual"} for name in ("ada", "bob")}
    entries = {"emulator": 7550 + 250 * domain, "speed": 0.25, "latency": 0.3, "arena": {"size": 0.9}, "robots": robots}
    with Probe() as probe, Running(deploy(match, save_fleet(entries, tmp_path))) as running:
        said = probe.collect(topics.state(("x", "y", "goal")), "ada")
        keep_going(SimpleNamespace(probe=probe, running=running, remote=RosRemote(probe)), lambda: running.wait(0))
    played = runs.read(match.output).episode(0)
    assert played.score["deliveries"] > 0 and played.closest > 0.1
    assert said and all(len(broadcast.values) > 4 for broadcast in said)
