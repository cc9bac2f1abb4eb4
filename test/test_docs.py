"""The docs' commands and examples run, in each page's order."""

import os
import re
from pathlib import Path
from unittest.mock import patch

import pytest
from support.terminal import Terminal

from edi_marl_ros.hardware.setup import checkup
from edi_marl_ros.hardware.setup.fleet import load_fleet

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return [block for block in re.findall(r"```(\w*)\n(.*?)```", page.read_text(), re.DOTALL) if block[0]]


@pytest.mark.usefixtures("domain")
@pytest.mark.parametrize("page", [*filter(blocks, PAGES)], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(checkup.Examiner, "_time_at", lambda *_: 0.0)  # A busy machine is late.
    with patch.dict(os.environ), patch.multiple(checkup, MIN_RATE=0), Terminal() as terminal:
        for language, block in blocks(page):
            if language == "python":
                exec(block, {})
            elif language == "py":  # An excerpt of an example, which the page's commands then use.
                compile(block, page.name, "exec")
            elif language == "yaml":
                Path(name := block.split()[1]).write_text(block)
                assert "robots:" not in block or load_fleet(name)
            else:
                for line in block.replace("\\\n", "").splitlines():
                    terminal.type(line)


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
