import signal
import sys

import pytest
from support.graph import DEADLINE, Probe, described

import edi_marl_ros as edi
from edi_marl_ros import files
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.startup import processes

pytestmark = pytest.mark.usefixtures("domain")


def test_the_trainer_writes_a_model(tmp_path):
    with processes.Running(described("train.launch.py", config="smoke", output=str(tmp_path))) as graph:
        assert graph.wait(DEADLINE)
    assert edi.load(tmp_path).mind.zeta


def test_the_trainer_reports_on_topics_and_can_be_interrupted(tmp_path):
    trainer = described("train.launch.py", config="smoke", updates="1e6", output=str(tmp_path))
    with Probe() as probe, processes.Running(trainer) as graph:
        stages = probe.collect(topics.TRAINING_STAGE)
        progress, losses = (probe.collect(topics.TRAINING, name) for name in ("progress", "critic_loss"))
        probe.until(lambda: stages and losses and len(progress) > 1)
        graph.children["trainer"].send_signal(signal.SIGINT)
        assert graph.wait(DEADLINE)
    assert stages == ["policies"] and 0 < progress[0] < progress[1] < 1 and losses[0] > 0
    assert (tmp_path / "checkpoint.npz").exists() and not (tmp_path / "model.npz").exists()

    resumed = described("train.launch.py", output=str(tmp_path), resume="true")
    with Probe() as probe, processes.Running(resumed) as graph:
        progress = probe.collect(topics.TRAINING, "progress")
        probe.until(lambda: graph.wait(0) or progress)
    assert 0 < progress[0] < 1


def test_a_bad_recipe_leaves_no_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with processes.Running(described("train.launch.py", config="nonesuch")) as graph:
        assert graph.children["trainer"].wait(DEADLINE) == processes.REFUSED
    assert not any(tmp_path.iterdir())


def test_without_torch_training_finds_the_checkouts_python_or_says_how_to_make_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(processes, "find_spec", lambda name: None)
    monkeypatch.setattr(files, "share", lambda: tmp_path / "install")
    with pytest.raises(edi.UserError, match="make venv"):
        processes.trainer({})
    venv = tmp_path / "src" / "edi_marl_ros" / ".venv"
    (venv / "lib" / "python3.12" / "site-packages" / "torch").mkdir(parents=True)
    (venv / "bin").mkdir()
    (venv / "bin" / "python").symlink_to(sys.executable)
    assert processes.trainer({}).command[0] == str(venv / "bin" / "python")
