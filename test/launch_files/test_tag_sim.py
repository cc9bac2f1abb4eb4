import shutil
import subprocess
from dataclasses import replace

import pytest
from support.graph import DEADLINE, described, small_model, ubuntu_python

import edi_marl_ros as edi
from edi_marl_ros import files
from edi_marl_ros.nodes.startup import processes
from edi_marl_ros.play import runs

pytestmark = pytest.mark.usefixtures("domain")


def test_tag_sim_plays_on_ubuntus_numpy_without_torch(tmp_path):
    nodes = described("tag_sim.launch.py", episodes="2", speed="0", output=str(tmp_path))
    with ubuntu_python() as python, processes.Running(replace(node, python=python) for node in nodes) as graph:
        assert graph.wait(DEADLINE)
    assert list(runs.read(tmp_path).means().values()) == [pytest.approx(edi.evaluate(edi.load("tag"), edi.Trial(2)))]


@pytest.mark.skipif(not shutil.which("ros2"), reason="needs `ros2 launch`")
def test_ros2_launch_plays_to_the_end_and_names_a_mistake(tmp_path):
    model = small_model(tmp_path / "model.npz")
    command = ["ros2", "launch", str(files.share() / "launch" / "tag_sim.launch.py"), f"model:={model}", "speed:=0"]
    command += ["episodes:=2", "trigger:=always,never", f"output:={tmp_path / 'run'}"]
    subprocess.run(command, check=True, timeout=DEADLINE)
    assert [means["messages"] for means in runs.read(tmp_path / "run").means().values()] == [16, 0]
    again = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=DEADLINE)
    assert again.returncode and "is not empty" in again.stdout and "Traceback" not in again.stdout
