"""A fleet with a radio, as real processes on the loopback interface."""

import csv
import json
import math
import os
import socket
import subprocess
import sys
from dataclasses import replace

import pytest
from support.air import free_ports
from support.graph import DEADLINE, Probe, described, free_domain
from support.lab import save_fleet
from support.team import virtual_fleet

import edi_marl_ros as edi
from edi_marl_ros.hardware.console.on_air import AirConsole
from edi_marl_ros.hardware.setup.fleet import load_fleet
from edi_marl_ros.hardware.setup.unsupervised import RadioPart
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.startup.processes import Running
from edi_marl_ros.radio.air.keys import make_key


@pytest.fixture
def fleet(tmp_path):
    make_key(tmp_path / "fleet.key")
    ports = free_ports(2)
    radio = {"key": "fleet.key", "peers": [f"127.0.0.1:{p}" for p in ports], "port": ports[0], "interface": "127.0.0.1"}
    with free_domain():
        yield save_fleet(virtual_fleet(["a", "b"], 1.2, radio=radio), tmp_path)


def test_a_launched_machine_obeys_the_console_on_the_air_also_after_a_flood(fleet, tmp_path):
    processes = described("tag_robots.launch.py", fleet=fleet, model="deliver")
    assert [process.name for process in processes] == ["radio", "stage", "a", "b", "adapter"]
    (_, robots), (_, own) = load_fleet(fleet).radio.destinations()
    console = AirConsole(RadioPart(fleet, model="deliver"), str(tmp_path / "out"), own)
    with Running(replace(p, essential=True) for p in processes) as running, console, Probe() as probe:
        poses, commands = probe.collect(topics.POSE, "a"), probe.collect(topics.CMD_VEL, "a")

        def until(condition):
            probe.until(lambda: running.wait(0) or console.turn(0) or condition())

        until(lambda: poses and not any(robot.trouble for robot in console.status.robots.values()))
        with socket.socket(type=socket.SOCK_DGRAM) as flood:
            for _ in range(5000):
                flood.sendto(bytes(100), ("127.0.0.1", robots))
        until(lambda: console.start() or math.dist(poses[0][1:3], poses[-1][1:3]) > 0.05)
        until(lambda: all(console.listener.messages.values()))
        console.stop()
        until(lambda: commands[-1] == (0, 0) and not any(r.trouble for r in console.status.robots.values()))


def test_the_demo_plays_once_a_script_starts_it_and_records_the_beliefs(fleet, tmp_path):
    edi.save(edi.load("deliver").playing(steps=3), model := tmp_path / "short.npz")
    options = ["--fleet", fleet, "--model", model, "--episodes", "1", "--out", tmp_path / "out", "--json"]
    command = [sys.executable, "-m", "edi_marl_ros", "demo", *options]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as demo:
        try:
            with Probe() as probe:
                phases = probe.collect(topics.PHASE)
                probe.until(lambda: phases)
                assert probe.call(topics.START).success
                probe.until(lambda: "playing" in phases)
            result = json.loads(demo.communicate(timeout=DEADLINE)[0])
        finally:
            demo.terminate()
    with (tmp_path / "out" / "beliefs.csv").open() as file:
        assert len(list(csv.DictReader(file))) == 2 * result["steps"] >= 6


def test_a_labs_static_peers_do_not_join_the_machines_graphs(fleet, monkeypatch):
    """In a joined graph, each radio would hear its own robots' messages back from the other, and send them again."""
    monkeypatch.setenv("ROS_STATIC_PEERS", "127.0.0.2")
    for process in described("tag_robots.launch.py", fleet=fleet, model="deliver", only="a"):
        environment = os.environ | process.variables
        assert (environment["ROS_AUTOMATIC_DISCOVERY_RANGE"], environment["ROS_STATIC_PEERS"]) == ("LOCALHOST", "")


def test_a_rehearsal_cannot_start_real_robots(fleet, tmp_path):
    radio = load_fleet(fleet).radio
    with radio.open(tmp_path) as real, replace(radio, port=radio.destinations()[1][1]).open(tmp_path, rehearsal=True):
        assert not real.receive()
        assert real.dropped["forged"] == 1
