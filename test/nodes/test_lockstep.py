"""In whatever order messages arrive, lock-step plays the episodes of `evaluate`."""

import math

import numpy as np
import pytest
from support.bus import Graph
from support.graph import small_model

import edi_marl_ros as edi
from edi_marl_ros.motion.body import load_body
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.match import Match, least_stretch
from edi_marl_ros.play.record import record


def match_for(folder, game=None, **settings):
    model = small_model(folder / "model.npz", **{"steps": 15, **(game or {})})
    return Match(model, output=str(folder / "run"), **{"episodes": 2, "seed": 3, **settings})


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ({}, {"trigger": "learned, always,never,periodic:3,random:0.3,delta:0.1,predict:0.05"}),
        ({"predators": 5}, {"trigger": "random:0.5"}),
        ({"sight": 0.7}, {}),
        ({"controller": "mpc", "steps": 5}, {}),
        ({"predators": 3}, {"loss": 0.4, "burst": 2, "delay": 2, "heartbeat": 3, "trigger": "learned,predict:0.05"}),
        ({}, {"stretch": 4.35, "scale": 0.5}),
    ],
)
def test_the_graph_plays_as_the_batch_does(tmp_path, game, settings):
    match = match_for(tmp_path, game, **settings)
    model = match.load()
    triggers, episodes = match.triggers(model), list(Graph(match).shuffle().episodes())
    assert [(e.number, e.trigger) for e in episodes] == [(n, str(trigger)) for n in (0, 1) for trigger in triggers]
    for played, trigger in zip(episodes, triggers * 2, strict=True):
        expected = record(model.using(trigger), edi.Trial(1, match.seed, match.link, played.number))
        np.testing.assert_array_equal(played.record.send, expected.send)
        np.testing.assert_allclose(played.record.pose[..., :2], expected.pose[..., :2], atol=1e-5)
        np.testing.assert_allclose(played.record.belief, expected.belief, atol=1e-5)
        np.testing.assert_allclose(played.record.zeta, expected.zeta, atol=1e-4)
        assert played.score == pytest.approx(expected.score, abs=1e-4)
        assert played.missed == 0
        *predators, prey = played.record.pose[1:, :, :2].swapaxes(0, 1)
        assert 0 <= np.hypot(*(predators - prey).T).min() + 1e-9 - played.closest_to_prey < 0.21
        assert played.closest <= np.hypot(*(predators[0] - predators[1]).T).min() + 1e-9


def test_every_pose_gets_exactly_one_command(tmp_path):
    graph = Graph(match_for(tmp_path))
    graph.shuffle()
    for name in graph.supervisor.names:
        assert len(graph.sent[topics.POSE.name(name)]) - len(graph.commands(name)) in (0, 1)
        assert len(graph.commands(name)) > 2 * 15 * 4


def test_a_prey_out_of_sight_is_withheld(tmp_path):
    graph = Graph(match_for(tmp_path, {"sight": 0.9}, episodes=4))
    poses = np.concatenate([played.record.pose[:-1] for played in graph.shuffle().episodes()])
    near = np.hypot(*(poses[:, 0, :2] - poses[:, -1, :2]).T) <= 0.9
    assert [bool(note.numbers) for note in graph.sent["/predator_0/percept"] if note.step >= 0] == list(near)
    assert 0 < near.mean() < 1


def test_another_prey_plays(tmp_path):
    match = match_for(tmp_path, prey=small_model(tmp_path / "other.npz", seed=1), episodes=1)
    expected = edi.evaluate(edi.load(match.model), edi.Trial(1, match.seed), [edi.load(match.prey)])
    assert Graph(match).shuffle().means()["learned:0.5"] == pytest.approx(expected)
    assert expected != edi.evaluate(edi.load(match.model), edi.Trial(1, match.seed))


def test_onboard_waypoints_are_the_supervisors_if_all_is_known_and_need_nothing_from_it(tmp_path):
    match = match_for(tmp_path, {"predators": 3}, trigger="always", waypoints="onboard", episodes=4)
    graph = Graph(match)
    means = graph.shuffle().means()["always"]
    assert means == pytest.approx(edi.evaluate(match.load().using("always"), edi.Trial(4, match.seed)))
    assert not any(waypoint.place for waypoint in graph.sent["/predator_0/waypoint"])


def test_solid_robots_start_apart(tmp_path):
    match = match_for(tmp_path, {"predators": 6, "steps": 1}, radius=0.2)
    for played in Graph(match).shuffle().episodes():
        starts = played.record.pose[0, :, :2]
        assert abs(starts).max() <= 0.8
        assert min(math.dist(a, b) for i, a in enumerate(starts) for b in starts[:i]) >= 0.4


def test_an_episode_is_recorded_under_the_threshold_really_used(tmp_path):
    graph = Graph(match_for(tmp_path, trigger="delta:0.1", episodes=3))

    def retune(percept):
        if percept.step == 5:
            for name in ("predator_0", "predator_1"):
                graph.nodes[name].role.retune(5)
        return percept

    graph.filters["/prey/percept"] = retune
    episodes = list(graph.shuffle().episodes())
    assert [played.trigger for played in episodes] == ["delta:varied", "delta:5", "delta:5"]
    assert [played.score["messages"] > 0 for played in episodes] == [True, False, False]


def test_a_threshold_outside_the_triggers_limits_is_refused(tmp_path):
    graph = Graph(match_for(tmp_path, trigger="delta:0.1"))
    graph.shuffle()
    predator = graph.nodes["predator_0"].role
    with pytest.raises(edi.UserError, match="must be from 0 to"):
        predator.retune(-1)
    assert predator.robot.trigger.value == 0.1


def test_a_robot_that_the_simulation_loses_ends_the_run(tmp_path):
    graph = Graph(match_for(tmp_path))
    graph.filters["/prey/pose"] = lambda pose: pose._replace(x=math.nan) if pose.time > 1 else pose
    with pytest.raises(edi.UserError, match="lost prey"):
        graph.shuffle()


@pytest.mark.parametrize("controller", ["simple", "mpc"])
def test_stretch_is_just_enough_for_the_slowest_wheels(controller):
    game, slow = edi.Game(controller=controller), load_body("epuck").wheels
    assert least_stretch(game, [game.wheels]) == 1
    stretch = least_stretch(game, [game.wheels, slow])
    waypoint = np.random.default_rng(0).normal(0, 0.1, (5000, 2))
    command = np.array([game.steer(0 * waypoint, np.zeros(5000), waypoint, tick) for tick in range(4)]) / stretch
    np.testing.assert_allclose(slow.clip(command), command, atol=1e-9)
    assert abs(slow.clip(1.02 * command) - 1.02 * command).max() > 1e-4
