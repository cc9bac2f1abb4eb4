import pytest
from support.teams import answer

import edi_marl_ros as edi
from edi_marl_ros.team.panel import opponents


@pytest.mark.parametrize("name", ["tag", "hunt"])
def test_a_panel_holds_other_seeds_than_the_shipped_model(name):
    model = edi.load(name)
    seeds = [member.notes["recipe"]["seed"] for member in edi.panel(model.game)]
    assert len(set(seeds)) == len(seeds) >= 4 and model.notes["recipe"]["seed"] not in seeds


def test_the_name_panel_stands_for_all_its_prey(capsys):
    model = edi.load("tag")
    expected = edi.evaluate(model, edi.Trial(3), [*edi.panel(model.game), edi.load("search")])
    means = answer(capsys, "evaluate", "tag", "--prey", "Panel", "search", "--episodes", 3)
    assert {key: means[key] for key in expected} == pytest.approx(expected)


def test_a_users_own_model_named_panel_comes_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "panel").mkdir()
    edi.save(model := edi.load("search"), tmp_path / "panel/model.npz")
    assert [found.fingerprint for found in opponents(["panel"], model.game)] == [model.fingerprint]


def test_a_game_without_a_panel_is_told_which_have_one():
    with pytest.raises(edi.UserError, match="tag with 7 robots, only for hunt with 3, tag with 2"):
        edi.panel(edi.Game(predators=7))
