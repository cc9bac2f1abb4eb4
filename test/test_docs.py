"""The docs' examples run, in each page's order, with training and episodes cut short."""

import re
import shlex
from pathlib import Path

import pytest

from edi_marl_ros.cli import main
from edi_marl_ros.study.plan import load_study

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SHORT_TRAINING = (
    "--set game.steps=8 optimiser.worlds=8 optimiser.batch=8 candidates=1 trigger.critic_updates=2 "
    "trigger.samples=100 trigger.updates=2 trigger.calibration_episodes=8"
)
SHORT = {
    "train": f"{SHORT_TRAINING} --updates 4",
    "fit-trigger": SHORT_TRAINING,
    "evaluate": "--episodes 2",
    "curve": "--episodes 2",
    "demo": "--episodes 1",
}


@pytest.mark.usefixtures("domain")
@pytest.mark.parametrize("page", ["README.md", "docs/training.md", "docs/extending.md"])
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    ran = 0
    for language, block in re.findall(r"```(\w*)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
        if language == "python":
            exec(block, {})
        elif language == "yaml":
            Path(block.split()[1]).write_text(block)
        for words in (shlex.split(line, comments=True) for line in block.splitlines() if language == "sh"):
            if words[0] == "export":
                monkeypatch.setenv(*words[1].replace("$PWD", str(ROOT)).split("="))
            elif words[:2] == ["edi-marl", "study"]:
                assert load_study(words[2])[1]
            elif words[0] == "edi-marl":
                assert main([*words[1:], *SHORT.get(words[1], "").split()]) == 0, capsys.readouterr().err
                ran += 1
    assert ran and all(load_study(path)[1] for path in tmp_path.glob("sweep.yaml"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_launch_files_exist(page):
    text = page.read_text()
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
    for name in re.findall(r"ros2 launch edi_marl_ros (\S+\.py)", text):
        assert (ROOT / "launch" / name).is_file()
