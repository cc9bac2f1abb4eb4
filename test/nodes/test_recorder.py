"""A run's records say what was really played."""

import pytest
from support.bus import Graph
from support.graph import small_model

from edi_marl_ros import Link
from edi_marl_ros.nodes.graph.match import HEARTBEAT, Match
from edi_marl_ros.play import runs


def started(folder, steps, **settings):
    model = small_model(folder / "model.npz", steps=steps)
    return Graph(Match(model, output=str(folder / "run"), clock=True, autostart=True, episodes=1, **settings))


def finish(graph):
    graph.until(lambda: graph.supervisor.done)
    return runs.read(graph.match.output)


@pytest.mark.parametrize("waypoints", ["supervisor", "onboard"])
@pytest.mark.parametrize("robot", ["prey", "predator_1"])
def test_a_dead_robot_breaks_the_episode(tmp_path, robot, waypoints):
    graph = started(tmp_path, 4, trigger="always", waypoints=waypoints)
    graph.until(lambda: graph.supervisor.current.step == 1)
    graph.kill(robot)
    run = finish(graph)
    assert run.episode(0).missed == 4 and run.broken() == {"always": 1} and not run.means()


def test_never_is_silent_and_the_run_says_how_it_was_played(tmp_path):
    run = finish(started(tmp_path, HEARTBEAT + 2, trigger="never,delta:10", waypoints="onboard", loss=0.2, delay=1))
    told = [(played.trigger, played.heartbeat, played.score["messages"]) for played in run.episodes()]
    assert told == [("never", 0, 0), ("delta:10", HEARTBEAT, 2)]
    assert (run.link, run.waypoints) == (Link(0.2, delay=1), "onboard")


def test_never_with_a_heartbeat_is_not_stored_as_never(tmp_path):
    means = finish(started(tmp_path, 5, trigger="never", heartbeat=2)).means()
    assert {trigger: row["messages"] for trigger, row in means.items()} == {"heartbeat:2": 4}
