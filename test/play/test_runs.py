import json
from pathlib import Path

import numpy as np
import pytest

import edi_marl_ros as edi
from edi_marl_ros.play import runs
from edi_marl_ros.play.record import record


@pytest.fixture
def run(tmp_path):
    model = edi.load("tag").playing(steps=5)
    run = runs.create(tmp_path / "run", "tag", "", "webots", model.game)
    for number, trigger in [(0, "always"), (0, "never"), (1, "always")]:
        episode = record(model.using(trigger), edi.Trial(1, first=number))
        run.add(runs.Played(trigger, 0, number, episode.score, 0.1, 0, episode))
    return run


def test_a_moved_run_reads_back(run, tmp_path):
    moved = runs.read(run.folder.rename(tmp_path / "café [1]"))
    model = edi.load("tag").playing(steps=5).using("always")
    assert (moved.model, moved.base, moved.game, len(moved)) == ("tag", "webots", model.game, 3)
    assert moved.means()["always"] == pytest.approx(edi.evaluate(model, edi.Trial(2)))
    assert moved.means()["never"]["messages"] == 0
    np.testing.assert_equal(moved.episode(2).record, record(model, edi.Trial(1, first=1)))


def test_means_leave_broken_episodes_out_and_say_so(run, caplog):
    before = run.means()
    assert not run.broken() and not caplog.text
    for trigger in ("always", "delta:0.1"):
        run.add(run.episode(1)._replace(trigger=trigger, missed=1))
    assert run.means() == before and run.broken() == {"always": 1, "delta:0.1": 1}
    assert "left out" in caplog.text and "1 with always, 1 with delta:0.1" in caplog.text
    assert len(list(run.episodes())) == 5


def test_a_run_never_overwrites_another(run, tmp_path, monkeypatch):
    with pytest.raises(edi.UserError, match="not empty"):
        runs.create(run.folder, "tag", "", "embedded", run.game)
    monkeypatch.chdir(tmp_path)
    assert len({runs.reserve("", "embedded") for _ in range(3)}) == 3


def test_what_cannot_be_read_is_named(run, tmp_path):
    with pytest.raises(edi.UserError, match="not a run folder"):
        runs.read(tmp_path)
    with pytest.raises(edi.UserError, match="no episode 3"):
        run.episode(3)
    last = max((run.folder / "episodes").iterdir())
    last.write_bytes(last.read_bytes()[:200])
    with pytest.raises(edi.UserError, match=last.name):
        run.means()
    header = run.folder / "run.json"
    header.write_text(json.dumps(json.loads(header.read_text()) | {"format": 3}))
    with pytest.raises(edi.UserError, match="up to format 2, not 3"):
        runs.read(run.folder)


def test_a_format_1_run_opens_whole():
    run = runs.read(Path(__file__).parents[1] / "format_1/played")
    (played,) = run.episodes()
    assert played.score["thesis_score"] == pytest.approx(-56.65997)
    assert played.record.score == pytest.approx(played.score)
    assert played.record.belief.shape == (12, 2, 2, 2) and run.base == "embedded"
    assert (run.link, run.waypoints, played.heartbeat) == (None, None, None)
