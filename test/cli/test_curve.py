import csv

import pytest
from support.teams import answer, random_team

import edi_marl_ros as edi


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
