import pickle
from typing import ClassVar

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test
from support.bus import Graph
from support.teams import answer, complaint

import edi_marl_ros as edi
from edi_marl_ros.arrays import library, norm
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.play.record import record

pytestmark = pytest.mark.usefixtures("registries")


class Escort(edi.Task):
    """It has one of everything: a scripted robot, an opponent, a larger arena, and messages with more fields."""

    kinds: ClassVar = {"goal": "point", "ward": "vector", "charge": "scalar"}
    symmetries, arena = 8, 1.5

    @property
    def groups(self):
        return edi.Group("guard", self.robots), edi.Group("ward", role="scripted"), edi.Group("thief", role="opponent")

    def reset(self, draws):
        return {"goal": draws.points(self.robots, 1.4), "charge": draws.uniform(self.robots)}

    def advance(self, state, draws):
        return {"charge": state.charge * draws.uniform(self.robots, low=0.9)}

    def sense(self, state):
        ward = state.position[..., -2:-1, :] - state.position[..., :-2, :]
        return {"goal": state.goal, "charge": state.charge, "ward": ward}

    def payload(self, senses):
        return {"goal": senses.goal, "charge": senses.charge}

    def script(self, state):
        return -state.position[..., -2:-1, :]

    def reward(self, before, after):
        return norm(before.goal - before.position[..., :-2, :]) - norm(after.goal - after.position[..., :-2, :])

    def metrics(self, before, after):
        return {"charge": after.charge, "reach": library(after.path).amax(norm(after.path)[..., 0], axis=-1)}


def register(**changes):
    return edi.task(type("Mine", (Escort,), {"steps": 6, "robots": 3} | changes))


@pytest.mark.parametrize("kind", ["perceptron", "set"])
def test_a_task_with_one_of_everything_trains_and_plays_on_the_graph_as_in_the_batch(tmp_path, capsys, kind):
    register()
    changes = "game.task=mine", f"networks.kind={kind}", "talking.estimator=goal:0.1", "trigger.metric=reach"
    result = answer(capsys, "train", "smoke", "--out", tmp_path, "--set", *changes)
    assert list(result)[:5] == ["return", "charge", "reach", "messages", "episodes"]
    for waypoints in ("supervisor", "onboard"):
        link = {"loss": 0.2, "delay": 1, "range": 1.5, "trigger": "random:0.5", "waypoints": waypoints}
        match = Match(str(tmp_path), episodes=1, seed=3, output=str(tmp_path / waypoints), **link)
        (played,) = Graph(match).shuffle().episodes()
        expected = record(match.load().using(match.trigger), edi.Trial(1, 3, match.link))
        assert played.score == pytest.approx(expected.score) and 0 < played.score["messages"] < 18
        assert played.record.belief == pytest.approx(expected.belief)
        assert played.record.fields["charge"] == pytest.approx(expected.fields["charge"])
        assert abs(played.record.pose[..., :2]).max() > 1


def test_scripted_robots_are_no_agents():
    register()
    env = edi.parallel_env(task="mine", robots=2, estimator="line", trigger="delta:0.1")
    parallel_api_test(env, num_cycles=10)
    assert env.possible_agents == ["guard_0", "guard_1", "thief"] and env.state() in env.state_space


def test_settings_keep_their_limits_and_travel_by_name():
    register()
    game = edi.Game(task="Mine", robots="5")
    assert (game.steps, game.robots, game.names[-3:]) == (6, 5, ["guard_4", "ward", "thief"])
    assert pickle.loads(pickle.dumps(game)) == game != game.changed({"steps": 7})
    assert game.changed({"task": "tag"}) == edi.Game()
    for wrong, cause in [({"robots": 257}, "from 2 to 256"), ({"sight": 1}, "unknown key 'sight'")]:
        with pytest.raises(edi.UserError, match=cause):
            game.changed(wrong)


def nan_later(self, state):
    return Escort.sense(self, state) | {
        "charge": library(state.charge).sqrt(state.position[..., :-2, 0] * 0 + state.charge)
    }


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"kinds": {"goal": "point"}}, "`reset` returns charge, so `kinds` must say"),
        ({"kinds": Escort.kinds | {"charge": "point"}}, "`reset` gives charge the shape (3, 5, 3)"),
        ({"kinds": Escort.kinds | {"ward": "scalar"}}, "`sense` lacks the arena's symmetries: ward"),
        ({"reset": lambda self, draws: [1]}, "`reset` must return a dictionary"),
        ({"reset": lambda self, draws: {"position": draws.points(2)}}, "gives position the shape"),
        ({"reset": lambda self, draws: {"position": draws.points(5, 9)}}, "outside the arena"),
        ({"advance": lambda self, state, draws: {"ward": state.goal}}, "`advance` returns ward"),
        ({"sense": lambda self, state: {"goal": state.goal[..., 0, :]}}, "`sense` gives goal the shape (3, 5, 2)"),
        ({"sense": lambda self, state: {"goal": state.goal > 0}}, "`sense` must give goal as ndarray of float64"),
        ({"sense": lambda self, state: {"goal": state.goal * np.nan}}, "`sense` gives NaN or infinity in goal"),
        ({"sense": lambda self, state: {"goal": state.gaol}}, "`sense` failed at test_task.py, line"),
        ({"sense": nan_later, "advance": lambda self, s, d: {"charge": s.charge - 0.3}}, "`sense` gives NaN"),
        ({"reward": lambda self, before, after: after.charge.sum(axis=-1)}, "`reward` must return ndarray"),
        ({"reward": lambda self, before, after: np.asarray(after.charge)}, "`reward` must return Tensor"),
        ({"reward": lambda self, before, after: after.charge / 0}, "`reward` gives NaN or infinity"),
        ({"reward": lambda self, before, after: after.goal[..., 0]}, "`reward` lacks the arena's symmetries"),
        ({"reward": edi.Task.reward}, "every task needs a reward"),
        ({"metrics": lambda self, before, after: {"far": after.goal}}, "must give far the shape (...)"),
        ({"metrics": lambda self, before, after: {"messages": after.charge}}, "returns 'messages'"),
        ({"script": edi.Task.script}, "needs a script"),
        ({"score": "raech"}, "did you mean 'reach'"),
        ({"groups": (edi.Group("thief", role="opponent"),)}, "groups must be"),
    ],
)
def test_a_mistake_in_a_task_gets_one_message_that_names_it(tmp_path, capsys, changes, cause):
    register(**changes)
    assert cause in complaint(capsys, "train", "smoke", "--out", tmp_path, "--set", "game.task=mine")


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_nan_that_only_comes_later_is_named_in_evaluation():
    register(advance=lambda self, s, d: {"charge": s.charge - 0.3}, reward=lambda self, b, after: np.sqrt(after.charge))
    still = edi.policy(lambda view: (0, 0))
    thief = edi.Network.from_layers([(np.zeros((5, 12)), np.zeros(5))])
    with pytest.raises(edi.UserError, match="`reward` gives NaN"):
        edi.evaluate(edi.Model(edi.Game(task="mine"), edi.Mind(still), thief), edi.Trial(2))


def test_a_setting_with_capitals_is_refused():
    with pytest.raises(edi.UserError, match="setting maxSpeed must be in lower case"):
        edi.task(type("Fast", (edi.Task,), {"maxSpeed": 1.0, "__annotations__": {"maxSpeed": float}}))
