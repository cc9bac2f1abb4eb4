import csv

import pytest
from support.teams import answer, random_team

import edi_marl_ros as edi
from edi_marl_ros.study.curves import ladder


def test_curve_measures_every_trigger_against_the_same_prey(capsys, tmp_path):
    paths = [tmp_path / "a$b^.npz", tmp_path / "c.npz"]
    for seed, path in enumerate(paths):
        edi.save(random_team(seed=seed), path)
    points = answer(capsys, "curve", *paths, "--out", tmp_path / "out", "--episodes", 6, "--also", "delta:0.123")[
        "points"
    ]
    assert {point["rule"] for point in points} == {
        "learned",
        "delta",
        "predict",
        "near",
        "periodic",
        "random",
        "always",
        "never",
    }
    with (tmp_path / "out/curve.csv").open() as file:
        *_, last = rows = list(csv.DictReader(file))
    means = edi.evaluate(edi.load(paths[1]).using("delta:0.123"), edi.Trial(6), [*map(edi.load, paths)])
    assert len(rows) == len(points) and {key: float(last[key]) for key in means} == pytest.approx(means, rel=1e-5)
    assert float(last["thesis_score_low"]) < means["thesis_score"] < float(last["thesis_score_high"])
    assert {path.name for path in (tmp_path / "out").glob("*.png")} == {"curve.png", "threshold.png"}


@pytest.mark.parametrize("name", ["tag", "thesis_lrrl"])
def test_the_learned_curve_spans_the_same_messages_as_the_others(name):
    model = edi.load(name)
    rungs, most = ladder(model, edi.Trial()), model.game.robots * model.game.steps
    for rule in ("learned", "random"):
        first, *_, last = (rung for rung in rungs if rung.rule == rule and rung != model.mind.trigger)
        low, high = (edi.evaluate(model.using(rung), edi.Trial(64))["messages"] / most for rung in (first, last))
        assert 0.002 < low < 0.02 and 0.5 < high < 0.7, rule
