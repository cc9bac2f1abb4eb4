import os
import pty
import select
import signal
import subprocess
import sys
import termios
from dataclasses import replace

import pytest
from support.graph import DEADLINE, Probe, small_model
from support.lab import mixed_fleet, save_fleet

from edi_marl_ros.cli import main
from edi_marl_ros.hardware.console.panel import CALM, Console
from edi_marl_ros.hardware.console.terminal import SIGNALS
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.messages import RobotStatus, Status
from edi_marl_ros.nodes.startup import processes

WAITING = Status("waiting", False, "", {"a": RobotStatus((0.1, -0.2), ""), "bee": RobotStatus(None, "unseen")})


class Team:
    def __init__(self, status=WAITING, turn=lambda: None):
        self.status, self.calls, self.turn = status, [], lambda timeout: turn()

    def start(self):
        self.calls.append("start")

    def stop(self):
        self.calls.append("stop")


def test_space_starts_any_key_stops_and_a_second_press_never_undoes_a_stop():
    team, now = Team(), 0.0
    console = Console(team, lambda: now)
    assert console.lines()[2:] == ["  a    x +0.10 m  y -0.20 m  ok", "  bee  unseen", "Space starts. Q quits."]
    console.press(" ")
    team.status, now = replace(WAITING, started=True), 10.0
    console.press("")
    team.status = WAITING  # It has stopped by itself, just before the hand comes down.
    for _ in range(5):
        now += CALM / 2
        console.press(" ")
    now += CALM
    console.press(" ")
    team.status, now = None, 20.0
    console.press(" ")
    assert team.calls == ["start", *["stop"] * 5, "start", "stop"]


@pytest.mark.parametrize("number", SIGNALS, ids=lambda number: number.name)
def test_any_signal_from_a_terminal_stops_the_robots(number, monkeypatch):
    monkeypatch.setattr("edi_marl_ros.hardware.console.panel.PARTING", 0)
    before, team = signal.getsignal(number), Team(turn=lambda: signal.raise_signal(number))
    Console(team).run()
    assert team.calls == ["stop"] and signal.getsignal(number) == before


def test_the_demo_plays_a_fleet_at_a_key_and_gives_the_terminal_back(domain, tmp_path):
    fleet, model = save_fleet(mixed_fleet(domain), tmp_path), small_model(tmp_path / "m.npz", steps=1000)
    command = [sys.executable, "-m", "edi_marl_ros", "demo", "--fleet", fleet, "--model", model]
    keyboard, terminal = pty.openpty()
    mode, screen = termios.tcgetattr(terminal), bytearray()

    def shows(text):
        while select.select([keyboard], [], [], 0)[0]:
            screen.extend(os.read(keyboard, 2**16))
        assert demo.poll() is None, screen.decode()
        return text in screen.rpartition(b"\x1b[J")[2].decode(errors="replace")

    with Probe() as probe, subprocess.Popen(command, cwd=tmp_path, stdin=terminal, stderr=terminal) as demo:
        try:
            status = probe.collect(topics.STATUS)
            probe.until(lambda: shows("WAITING") and not shows("pose") and shows("Space starts") and status)
            assert not any(report.started for report in status)
            os.write(keyboard, b" ")
            probe.until(lambda: shows("") and any(report.started for report in status))
            os.write(keyboard, b"x")
            probe.until(lambda: shows("STOPPED"))
            os.write(keyboard, b"q")
            assert demo.wait(DEADLINE) == 1
        finally:
            demo.kill()
    assert b"ended before an episode was over" in os.read(keyboard, 2**16)
    assert termios.tcgetattr(terminal) == mode


def test_a_fleet_has_no_simulation_speed(capsys):
    assert main(["demo", "--fleet", "emulated", "--speed", "2"]) == 1
    assert "the fleet file sets the speed" in capsys.readouterr().err


def test_the_demo_starts_nothing_beside_a_run_in_its_fleets_namespace(domain, tmp_path, capsys):
    fleet = save_fleet(mixed_fleet(domain) | {"namespace": "bench"}, tmp_path)
    with processes.lock("supervisor", "/bench"):
        assert main(["demo", "--fleet", fleet, "--out", str(tmp_path / "run")]) == 1
    assert "another run" in capsys.readouterr().err and not (tmp_path / "run").exists()
