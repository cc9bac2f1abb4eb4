import numpy as np
import pytest
from support.teams import standing

from edi_marl_ros import Trial, load
from edi_marl_ros.motion.particle import thrust
from edi_marl_ros.play.evaluate import begin, play
from edi_marl_ros.play.step import Snapshot

QUARTER_TURN, REFLECTION = np.array([[0, 1], [-1, 0]]), np.array([[1, 0], [0, -1]])


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("tag", QUARTER_TURN),
        ("tag", REFLECTION),
        ("tag", -REFLECTION[::-1]),
        ("tag4", QUARTER_TURN),
        ("search", -np.eye(2)),
    ],
)
def test_a_turned_game_is_played_turned(name, change):
    model = load(name).playing(environment="particle")
    start, draws = begin(model.game, Trial(), range(50))
    turned = Snapshot.at_start(model.game, standing(start.state.position @ change), start.link)
    # The first steps only: on a wall, two sectors meet.
    for one, other in zip(play(model, start, draws[:3]), play(model, turned, draws[:3]), strict=True):
        inside = abs(one.before.state.position).max((1, 2)) < 1
        assert thrust(other.action)[inside] == pytest.approx((thrust(one.action) @ change)[inside], abs=1e-6)
        assert other.said.cue.zeta[inside] == pytest.approx(one.said.cue.zeta[inside], abs=1e-6)
