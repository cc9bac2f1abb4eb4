"""A team that keeps apart by its messages alone, through the real nodes."""

import numpy as np
import pytest
from support.bus import Graph

import edi_marl_ros as edi
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.play.record import record


def crowded(folder, steps=16, **settings):
    edi.save(edi.load("deliver").playing(robots=4, steps=steps, crowding=2), folder / "m.npz")
    return Match(str(folder / "m.npz"), output=str(folder / "run"), **{"episodes": 2, "seed": 3} | settings)


@pytest.mark.parametrize(
    "settings",
    [{}, {"loss": 0.3, "burst": 2}, {"delay": 2, "range": 0.9}, {"stretch": 2.0, "scale": 0.5, "trigger": "never"}],
)
def test_the_graph_plays_as_the_batch_does(tmp_path, settings):
    match = crowded(tmp_path, **settings)
    model = match.load().using(*match.triggers(match.load()))
    for played in Graph(match).shuffle().episodes():
        expected = record(model, edi.Trial(1, match.seed, match.link, played.number))
        np.testing.assert_array_equal(played.record.send, expected.send)
        np.testing.assert_allclose(played.record.pose[..., :2], expected.pose[..., :2], atol=1e-5)
        assert played.score == pytest.approx(expected.score, abs=1e-4)


def test_in_simulation_nothing_measured_of_others_reaches_a_solid_robot(tmp_path):
    graph = Graph(crowded(tmp_path, radii=(0.027,) * 4, latency=0.04, episodes=1))
    (played,) = graph.shuffle().episodes()
    assert played.closest >= 0.1 and played.score["deliveries"] > 0
    assert not graph.sent[topics.ROOM.name("robot_0")]
    assert not any(waypoint.place for waypoint in graph.sent[topics.WAYPOINT.name("robot_0")])
    assert {len(percept.numbers) for percept in graph.sent[topics.PERCEPT.name("robot_0")]} == {0, 2}


@pytest.mark.parametrize("radii", [None, (0.027,) * 4], ids=["alone", "with the measured guard"])
def test_on_the_clock_no_link_is_trusted_and_lost_messages_bring_no_contact(tmp_path, radii):
    graph = Graph(crowded(tmp_path, 40, clock=True, autostart=True, episodes=1, radii=radii, latency=0.04))
    for name in graph.supervisor.names:
        graph.filters[topics.STATE.name(name)] = lambda value: value if graph.random.random() > 0.3 else None
    graph.until(lambda: graph.supervisor.done)
    (played,) = graph.supervisor.run.episodes()
    assert played.closest >= 0.1 and played.score["deliveries"] > 1 and not played.missed
    assert graph.nodes["robot_0"].role.robot.link is None
