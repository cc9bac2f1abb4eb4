"""Solid robots through the real nodes, in simulated time."""

from collections import deque
from dataclasses import replace

import numpy as np
import pytest
from support.bus import Graph

import edi_marl_ros as edi
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.graph.messages import STILL

RADIUS, SCALE = 0.027, 0.6
TOUCHING = 2 * RADIUS / SCALE


def head_on(folder, steps=24, **settings):
    """Return a match of Elisa-3s at 0.3 m/s that all make for the centre, and keep pushing."""

    def inwards(inputs):
        weight = np.zeros((1, inputs, 5))
        weight[0, 2:4, 1::2] = -30 * np.eye(2)
        return edi.Network((weight,), (np.zeros((1, 1, 5)),), "tanh", "linear")

    folder.mkdir(exist_ok=True)
    edi.save(edi.Model(edi.Game(steps=steps), edi.Mind(inwards(10)), inwards(8)), folder / "m.npz")
    solid = {"radii": (RADIUS,) * 3, "radius": 0.15, "scale": SCALE, "stretch": 1.092, "episodes": 1, "autostart": True}
    return Match(str(folder / "m.npz"), output=str(folder / "run"), **solid | settings)


def finish(graph):
    if not graph.match.clock:
        return list(graph.shuffle().episodes())
    graph.until(lambda: graph.supervisor.done)
    return list(graph.supervisor.run.episodes())


def closest(episodes):
    return min(min(played.closest, played.closest_to_prey) for played in episodes)


def test_lock_step_keeps_robots_apart_in_any_order_of_messages(tmp_path):
    first, again = (finish(Graph(head_on(tmp_path / str(seed), episodes=2), seed)) for seed in (0, 1))
    assert closest(finish(Graph(head_on(tmp_path, radii=None)))) < TOUCHING < closest(first) < 2 * TOUCHING
    np.testing.assert_equal([played.record.pose for played in first], [played.record.pose for played in again])


@pytest.mark.parametrize("loss", [0, 0.3])
def test_on_the_clock_late_and_lost_poses_and_rooms_bring_no_contact(tmp_path, loss):
    graph = Graph(head_on(tmp_path, clock=True))

    def lossy(value):
        return value if graph.random.random() >= loss else None

    for name in graph.supervisor.names:
        on_the_way = deque(maxlen=6)  # 0.1 s
        graph.filters[f"/{name}/pose"] = lambda pose, queue=on_the_way: queue.append(pose) or lossy(queue[0])
        graph.filters[f"/{name}/room"] = lossy
    assert TOUCHING < closest(finish(graph)) < 2 * TOUCHING


def test_a_robot_that_hears_of_no_room_stands_and_hears_no_pose_but_its_own(tmp_path):
    graph = Graph(head_on(tmp_path, clock=True))
    graph.until(lambda: graph.supervisor.phase == "playing" and graph.commands("prey")[-1][0] > 0.1)
    graph.filters["/prey/room"] = lambda room: None
    graph.wait(1.0)
    count = len(graph.commands("prey"))
    graph.wait(1.0)
    assert {speed for speed, _ in graph.commands("prey")[count:]} == {0}
    assert [name for name, *_ in graph.ports["prey"].queues if name.endswith("/pose")] == ["/prey/pose"]


def test_homing_commands_are_guarded_and_distant_robots_are_told_little(tmp_path):
    graph = Graph(head_on(tmp_path, clock=True))
    graph.filters["/edi/starts"] = lambda starts: None
    graph.base.pose[:] = [(-0.9, 0, 0), (0.9, 0.9, 0), (0, 0, 0)]
    graph.wait(2)
    assert 8 <= len(graph.sent["/prey/room"]) <= 11
    for _ in range(80):
        graph.publish(topics.HOMING, (0.2, 0.0), "predator_0")
        graph.wait(0.05)
    assert TOUCHING < -graph.base.pose[0, 0] < 1.2 * TOUCHING
    assert graph.commands("predator_0")[-1] == pytest.approx(STILL, abs=1e-3)


def test_a_robot_that_has_not_heard_of_the_match_does_not_drive_home_unguarded(tmp_path):
    graph = Graph(head_on(tmp_path, clock=True))
    graph.filters["/edi/starts"] = lambda starts: None
    port = graph.ports["prey"]
    port.queues = [entry for entry in port.queues if entry[0] != "/edi/episode"]
    graph.until(lambda: graph.supervisor.phase == "homing")
    for name in ("prey", "predator_0"):
        graph.publish(topics.HOMING, (0.1, 0.2), name)
    graph.wait(0.2)
    assert set(graph.commands("prey")) == {STILL} != set(graph.commands("predator_0"))


def test_radii_must_fit_the_team(tmp_path):
    with pytest.raises(edi.UserError, match="each of 3 robots, not 2"):
        Graph(replace(head_on(tmp_path), radii=(RADIUS,) * 2))
