import pytest

from edi_marl_ros.study.results import Results
from edi_marl_ros.study.thesis.verdicts import gain, verdict


@pytest.mark.parametrize(
    ("claims", "expected"),
    [
        ([[1, 2, 3], [1, 1, 1]], "supported"),
        ([[1, 2, 3], [-1, -2, -1]], "contradicted"),
        ([[1, 2, 3], [-2, 0, 2]], "undecided"),
        ([[1, 2]], "undecided"),
        ([], "undecided"),
    ],
)
def test_verdicts(claims, expected):
    assert verdict(dict(enumerate(claim)) for claim in claims) == expected


def test_teams_are_compared_at_equal_messages():
    curves = {"vanilla": [(0, 0), (100, 10)], "lrrl": [(0, 0), (20, 10), (100, 10)]}
    where = {"measure": "curve", "environment": "particle", "seed": 0}
    rows = [where | {"variant": v, "messages": m, "thesis_score": s} for v, curve in curves.items() for m, s in curve]
    assert gain(Results(rows), "particle", [20]) == {0: 8}
