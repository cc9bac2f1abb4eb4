import numpy as np
import pytest
from support.bus import Graph

import edi_marl_ros as edi
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.play.evaluate import begin, play

pytestmark = pytest.mark.usefixtures("registries")


def chase(view):
    return edi.towards(view.senses, view.senses.position + view.senses.prey - 0.1 * view.teammates.position[..., 0, :])


def test_a_policy_plays_by_name_and_the_same_when_batched(tmp_path):
    edi.policy(chase)
    one_at_a_time = edi.evaluate(edi.load("chase"), edi.Trial(3))
    edi.policy(batched=True)(chase)
    edi.save(edi.load("chase"), tmp_path / "model.npz")
    assert edi.evaluate(edi.load(tmp_path), edi.Trial(3)) == pytest.approx(one_at_a_time)
    assert one_at_a_time["tags"] > 0


def test_each_robot_has_a_memory_that_counts_a_step_once_also_on_the_graph(tmp_path):
    @edi.policy
    def wander(view, memory):
        memory["steps"] = memory.get("steps", 0) + 1
        return 0.05 * memory["steps"] * (1 + view.seat), view.teammates.position[0, 0]

    model = edi.load("wander").playing(steps=6)
    moments = list(play(model, *begin(model.game, edi.Trial(), range(2))))
    assert moments[-1].action[:, :2, 1] == pytest.approx(np.array([[0.3, 0.6]] * 2))
    edi.save(model, tmp_path / "model.npz")
    (played,) = Graph(Match(str(tmp_path), episodes=2, output=str(tmp_path / "run"))).shuffle().means().values()
    assert played == pytest.approx(edi.evaluate(model, edi.Trial(2)))


def test_a_policy_cannot_change_the_world():
    def still(view):
        return 0, 0

    def meddling(view):
        view.senses.position[:] = view.believed[:] = 0
        return 0, 0

    prey = edi.load("tag").prey
    one, other = (edi.Model(edi.Game(steps=4), edi.Mind(edi.policy(code)), prey) for code in (still, meddling))
    assert edi.evaluate(one, edi.Trial(2)) == edi.evaluate(other, edi.Trial(2))


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (lambda view: (1, 2, 3), r"push \(x, y\) a robot, not the shape \(3,\)"),
        (lambda view: (np.nan, 0), "NaN"),
        (lambda view: view.senses.goal, r"test_policy.py, line \d+: AttributeError.*goal"),
    ],
)
def test_a_mistake_in_a_policy_is_named(code, cause):
    code.__name__ = "mine"
    edi.policy(code)
    with pytest.raises(edi.UserError, match=f"the policy mine .*{cause}"):
        edi.evaluate(edi.load("mine"), edi.Trial(1))
