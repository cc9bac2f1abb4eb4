import numpy as np
import pytest

import edi_marl_ros as edi
from edi_marl_ros.cli import main
from edi_marl_ros.play import runs
from edi_marl_ros.play.record import record


@pytest.fixture
def model(tmp_path):
    edi.save(edi.load("tag").playing(steps=3), tmp_path / "short.npz")
    return str(tmp_path / "short.npz")


@pytest.fixture
def run(tmp_path, model):
    short = edi.load(model)
    run = runs.create(tmp_path / "run", model, "", "embedded", short.game)
    for number in range(2):
        episode = record(short, edi.Trial(1, first=number))
        if not number:
            episode.belief[1] = np.nan
        run.add(runs.Played("learned", 0, number, episode.score, 1.0, 0, episode))
    return str(run.folder)


def test_a_recorded_episode_looks_like_the_same_one_played_anew(tmp_path, model, run):
    pictures = []
    for source, episode in ((model, "1"), (run, "1"), (run, "0")):
        assert main(["render", source, "--episode", episode, "--out", str(tmp_path / "a.gif")]) == 0
        pictures.append((tmp_path / "a.gif").read_bytes())
    assert pictures[0] == pictures[1] != pictures[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--episode", "2"], "no episode 2"),
        (["--trigger", "always"], "only --episode applies"),
        (["--out", "model.npz"], "must name a .gif"),
    ],
)
def test_a_mistake_is_named(tmp_path, run, capsys, arguments, message):
    assert main(["render", run, "--out", str(tmp_path / "a.gif"), *arguments]) == 1
    assert message in capsys.readouterr().err
