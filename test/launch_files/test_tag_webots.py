"""The real launch on the real Webots, headless. It needs the package built, and its workspace sourced."""

import os
import signal
import subprocess
from contextlib import contextmanager, suppress

import numpy as np
import psutil
import pytest
from support.graph import Probe

from edi_marl_ros import Trial, load
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.play import runs
from edi_marl_ros.play.evaluate import scores
from edi_marl_ros.play.record import record

DEADLINE = 900

pytestmark = pytest.mark.usefixtures("domain")


@pytest.fixture
def launch(tmp_path, port):
    if pytest.importorskip("webots_ros2_driver.utils").get_webots_home() is None:
        pytest.skip("Webots is not installed")

    @contextmanager
    def start(*arguments):
        command = ["ros2", "launch", "edi_marl_ros", "tag_webots.launch.py", "gui:=false", "mode:=fast", *arguments]
        command += [f"port:={port}", f"output:={tmp_path / 'run'}"]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=0) as process:
            try:
                yield process
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    return start


def long_stride(records):
    return np.quantile(np.linalg.norm(np.diff([r.pose[..., :2] for r in records], axis=1), axis=-1), 0.95)


@pytest.mark.parametrize(("robot", "episodes"), [("elisa3", 30), ("epuck,elisa3,epuck", 8)])
def test_tag_keeps_its_score(launch, tmp_path, robot, episodes):
    with launch(f"robot:={robot}", f"episodes:={episodes}") as process:
        assert process.wait(DEADLINE) == 0
    played = list(runs.read(tmp_path / "run").episodes())
    kept, diffdrive = (
        np.array([p.score["thesis_score"] for p in played]),
        scores(load("tag"), Trial(500))["thesis_score"],
    )
    print(f"{robot}: {kept.mean():.1f} against {diffdrive.mean():.1f} in diffdrive")
    assert len(played) == episodes
    assert kept.mean() + 2 * diffdrive.std() / episodes**0.5 > diffdrive.mean() - 0.2 * abs(diffdrive.mean())
    ideal = [record(load("tag"), Trial(first=number)) for number in range(30)]
    assert long_stride([p.record for p in played]) == pytest.approx(long_stride(ideal), rel=0.1)


@pytest.mark.parametrize("end", ["Ctrl-C", "a node is killed"])
def test_nothing_outlives_the_launch(launch, tmp_path, end):
    with launch() as process:
        with Probe() as probe:
            episodes = probe.collect(topics.EPISODE)
            probe.until(lambda: process.poll() is not None or (episodes and episodes[-1].number > 1), DEADLINE)
        children = psutil.Process(process.pid).children(recursive=True)
        if end == "Ctrl-C":
            os.killpg(process.pid, signal.SIGINT)
        else:
            next(child for child in children if "__ns:=/prey" in child.cmdline()).kill()
        assert bool(process.wait(60)) == (end != "Ctrl-C")
        assert not psutil.wait_procs(children, 60)[1]
    assert len(runs.read(tmp_path / "run")) >= 1
