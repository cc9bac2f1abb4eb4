import os
import signal
import subprocess
import sys

import pytest
from support.disk import room
from support.teams import answer, complaint

from edi_marl_ros import trigger
from edi_marl_ros.cli import main


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("evaluate tga", "neither a file nor"),
        ("evaluate my_policy", "nor a policy in the files that EDI_MARL_PLUGINS names"),
        ("evaluate tag --episodes 0", "episodes must be from 1"),
        ("evaluate tag --episodes 99999999999", "episodes must be from 1"),
        ("evaluate tag --episodes many", "--episodes"),
        ("evaluate tag --seed -1", "seed must be"),
        ("evaluate tag --loss nan", "loss must be"),
        ("evaluate tag --prey tag4", "flees from 4"),
        ("evaluate tag --trigger sometimes", "unknown trigger"),
        ("evaluat tag", "invalid choice"),
        ("train smoke --out x --device abacus", "cannot use the device"),
        ("train smoke --out x --set updates", "KEY=VALUE"),
        ("train smoke --out x --set updates=1 Updates=2", "updates is given twice"),
        ("train smoke --out x --set seed=1 --seed 2", "seed is given twice"),
        ("train smoke --out x --set start=tag4", "fit a team of 4"),
        ("train --out x --resume", "holds no run to resume"),
        ("train smoke --out /dev/null/x", "Not a directory"),
        ("fit-trigger tag --out /dev/null/x --config smoke", "/dev/null"),
        ("fit-trigger tag --out x --budget 3 --tolerated-loss 1", "not allowed with"),
        ("curve tag tag4 --out x", "flees from"),
        ("import-thesis . --out x", "is missing"),
        ("study quick --out x --scheduler nonsense://127.0.0.1", "cannot reach"),
    ],
)
def test_a_mistake_ends_with_one_message(capsys, tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    assert cause in complaint(capsys, *words.split())


@pytest.mark.usefixtures("domain")
@pytest.mark.parametrize(
    "words", ["train smoke", "fit-trigger tag", "curve tag", "render tag", "study quick", "demo", "import-thesis ."]
)
def test_a_place_that_cannot_be_written_is_named(capsys, tmp_path, words):
    with room(0):
        full = complaint(capsys, *words.split(), "--out", tmp_path / "out.gif")
    assert f"cannot write {tmp_path}" in full and not any(path.is_file() for path in tmp_path.rglob("*"))
    assert "/proc/out.gif" in complaint(capsys, *words.split(), "--out", "/proc/out.gif")


def test_a_tilde_that_the_shell_has_left_means_home(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HOME", str(tmp_path))
    answer(capsys, "fit-trigger", "tag", "--calibrate-only", "--config", "smoke", "--out=~/é b.npz")
    assert (tmp_path / "é b.npz").is_file()


@pytest.mark.parametrize("words", ["train", "fit-trigger tag", "curve tag", "study thesis"])
def test_ctrl_c_ends_long_work_with_one_message(tmp_path, words):
    command = [sys.executable, "-m", "edi_marl_ros", *words.split(), "--out", tmp_path / "out"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, process_group=0) as process:
        while process.stderr.read(1) not in (b"%", b""):  # Until its progress bar shows.
            pass
        os.killpg(process.pid, signal.SIGINT)
        said = process.stderr.read().decode(errors="replace")
    assert process.returncode in (130, -signal.SIGINT) and "Traceback" not in said
    assert said.endswith("edi-marl: interrupted\n") and not list(tmp_path.rglob(".*"))


@pytest.mark.usefixtures("registries")
def test_the_help_lists_every_trigger_and_estimator(capsys):
    @trigger
    def tired(cue, steps):
        return cue.age > steps

    with pytest.raises(SystemExit):
        main(["evaluate", "--help"])
    words = set(capsys.readouterr().out.replace(",", " ").split())
    assert {"always", "learned[:THRESHOLD]", "near:RATIO", "tired[:STEPS]", "velocity:SECONDS_A_STEP"} <= words
    assert {*trigger.functions} <= {word.split(":")[0].rstrip("[") for word in words}
