"""The graph on the clock, in simulated time, with every node's clock set differently."""

import math
from dataclasses import replace

import numpy as np
import pytest
from support.bus import Graph
from support.graph import small_model

import edi_marl_ros as edi
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.match import HEARTBEAT, Match
from edi_marl_ros.nodes.graph.messages import STILL, Broadcast, Pose
from edi_marl_ros.nodes.graph.poses import PoseHistory
from edi_marl_ros.play.record import record

ROBOT = "predator_0"


def graph_for(folder, steps=30, **settings):
    model = small_model(folder / "model.npz", steps=steps)
    return Graph(Match(model, output=str(folder / "run"), clock=True, **{"episodes": 1, **settings}))


def playing(folder, **settings):
    graph = graph_for(folder, autostart=True, **settings)
    graph.until(lambda: graph.supervisor.current.step >= 2 and graph.commands(ROBOT)[-1] != STILL)
    return graph


def finish(graph):
    graph.until(lambda: graph.supervisor.done)
    return graph.supervisor.run.episode(graph.supervisor.played - 1)


def stays_still(graph, seconds=1.0):
    count = len(graph.commands(ROBOT))
    graph.wait(seconds)
    later = graph.commands(ROBOT)[count:]
    return len(later) >= 15 * seconds and set(later) == {STILL}


def test_robots_stand_still_until_started(tmp_path):
    graph = graph_for(tmp_path)
    graph.wait(1)
    graph.publish(topics.HOMING, (0.1, 0.0), ROBOT)
    assert stays_still(graph, 3)
    graph.supervisor.start()
    assert finish(graph).missed == 0
    assert set(graph.commands(ROBOT)) != {STILL}


@pytest.mark.parametrize("waypoints", ["supervisor", "onboard"])
def test_stretched_and_scaled_it_moves_as_the_batch_does(tmp_path, waypoints):
    graph = graph_for(tmp_path, 4, autostart=True, stretch=8, scale=0.5, waypoints=waypoints, trigger="always")
    pose = finish(graph).record.pose[..., :2]
    expected = record(graph.match.load().using("always"), edi.Trial(1)).pose[..., :2]
    assert abs(expected[-1] - expected[0]).max() > 0.2
    np.testing.assert_allclose(pose, expected, atol=0.04)
    assert max(speed for speed, _ in graph.commands(ROBOT)) <= 0.5461 * 0.5 / 8


def test_with_onboard_waypoints_a_robot_does_not_talk_to_the_supervisor_in_play(tmp_path):
    graph = playing(tmp_path, waypoints="onboard")
    played = finish(graph)
    assert not graph.sent[f"/{ROBOT}/action"] and not graph.sent[f"/{ROBOT}/waypoint"]
    assert len(graph.sent[f"/{ROBOT}/log"]) == 1
    assert played.record.send[:, 0].sum() == len(graph.sent[f"/{ROBOT}/state"]) > 0
    assert np.isfinite(played.record.belief).all()


FAULTS = {
    "stale": lambda graph: graph.filters.update({f"/{ROBOT}/pose": lambda pose: None}),
    "frozen": lambda graph: graph.filters.update({f"/{ROBOT}/pose": lambda pose: pose._replace(time=1.0)}),
    "nan": lambda graph: graph.filters.update({f"/{ROBOT}/pose": lambda pose: pose._replace(heading=math.nan)}),
    "fence": lambda graph: graph.filters.update({f"/{ROBOT}/pose": lambda pose: pose._replace(y=-1.3)}),
    "emergency": lambda graph: graph.supervisor.stop(),
    "supervisor": lambda graph: graph.kill("supervisor"),
}


@pytest.mark.parametrize("stretch", [1, 6])
@pytest.mark.parametrize("fault", FAULTS)
def test_wheels_stop_within_half_a_second(tmp_path, fault, stretch):
    graph = playing(tmp_path, stretch=stretch)
    FAULTS[fault](graph)
    graph.wait(0.45)
    assert graph.commands(ROBOT)[-1] == STILL
    assert stays_still(graph)
    assert graph.ports[ROBOT].said[-1].startswith("standing still")


def test_homing_commands_pass_only_while_fresh_and_safe(tmp_path):
    graph = graph_for(tmp_path, autostart=True)
    graph.filters["/edi/starts"] = lambda starts: None
    graph.until(lambda: graph.supervisor.phase == "homing")
    graph.publish(topics.HOMING, (0.1, 0.2), ROBOT)
    graph.wait(0.1)
    assert graph.commands(ROBOT)[-1] == (0.1, 0.2)
    graph.wait(0.35)
    graph.publish(topics.HOMING, (math.nan, 0.0), ROBOT)
    assert stays_still(graph, 11)
    assert "to reach the start" in graph.ports["supervisor"].said[-1]


def test_after_an_emergency_stop_the_episode_is_played_anew(tmp_path):
    graph = playing(tmp_path)
    graph.supervisor.stop()
    graph.wait(2)
    assert len(graph.supervisor.run) == 0
    graph.supervisor.start()
    played = finish(graph)
    assert (played.number, played.missed) == (0, 0)


def test_a_stop_keeps_an_episode_that_only_lacked_a_log(tmp_path):
    graph = playing(tmp_path, steps=6)
    graph.kill("predator_1")
    graph.until(lambda: graph.supervisor.phase == "waiting")
    graph.supervisor.stop()
    assert len(graph.supervisor.run) == 1


def test_nobody_waits_for_a_dead_teammate(tmp_path):
    graph = playing(tmp_path, steps=12, trigger="always")
    graph.kill("predator_1")
    assert graph.until(lambda: graph.supervisor.phase != "playing") < 12 * 0.25
    played = finish(graph)
    assert played.record.send[:, 0].all() and played.record.send[:2, 1].all() and not played.record.send[-1, 1]
    assert played.missed > 0


def test_a_restarted_robot_rejoins_and_the_heartbeat_mends_its_belief(tmp_path):
    graph = playing(tmp_path, steps=40, trigger="delta:10")
    graph.until(lambda: graph.supervisor.current.step == HEARTBEAT + 2)
    graph.kill(ROBOT)
    graph.wait(1)
    graph.start_robot(ROBOT)
    seen = finish(graph).record
    assert seen.send[HEARTBEAT + 4 : HEARTBEAT + 9, 0].any()
    assert list(np.flatnonzero(seen.send[:, 1])) == [HEARTBEAT, 2 * HEARTBEAT]
    np.testing.assert_allclose(seen.belief[-1, 0, 1], seen.pose[2 * HEARTBEAT, 1, :2], atol=0.02)
    assert abs(seen.pose[-1, 0, :2] - seen.pose[HEARTBEAT + 6, 0, :2]).max() > 0.02


def test_robots_follow_a_restarted_supervisor(tmp_path):
    graph = playing(tmp_path, steps=6)
    graph.kill("supervisor")
    graph.wait(1)
    graph.supervisor = graph.start_supervisor(replace(graph.match, output=str(tmp_path / "again"), autostart=False))
    assert stays_still(graph)
    graph.supervisor.start()
    assert finish(graph).missed == 0


@pytest.mark.parametrize("waypoints", ["supervisor", "onboard"])
def test_it_hardly_misses_a_step_when_every_topic_loses_messages(tmp_path, waypoints):
    graph = graph_for(tmp_path, autostart=True, trigger="always", waypoints=waypoints)
    own = [f"/{ROBOT}/{topic}" for topic in ("pose", "percept", "action", "waypoint", "state", "log")]
    for topic in [*own, "/edi/phase", "/edi/episode"]:
        graph.filters[topic] = lambda value: value if graph.random.random() > 0.3 else None
    played = finish(graph)
    assert played.missed <= 1
    assert len(graph.sent[f"/{ROBOT}/percept"]) > len(graph.sent["/prey/percept"])
    assert played.record.send[:, 0].sum() == len(graph.sent[f"/{ROBOT}/state"])


def test_a_lost_announcement_costs_no_step(tmp_path):
    graph, seen = graph_for(tmp_path, 4, autostart=True), set()
    graph.filters["/edi/episode"] = lambda episode: episode if episode in seen else seen.add(episode)
    assert finish(graph).missed == 0


def test_a_robot_repeats_its_action_until_it_is_answered(tmp_path):
    graph, seen = graph_for(tmp_path, 4, autostart=True), set()
    graph.filters["/prey/waypoint"] = lambda note: note if note.step in seen else seen.add(note.step)
    finish(graph)
    assert [note.step for note in graph.sent["/prey/waypoint"]] == [0, 0, 1, 1, 2, 2, 3, 3]


def test_bad_states_are_dropped_and_counted(tmp_path):
    graph = playing(tmp_path, trigger="never", heartbeat=0)
    episode, step = graph.supervisor.episode, graph.supervisor.current.step
    good = Broadcast(episode.time_at(step - 1), (0.5, 0.5))
    bad = [
        Broadcast(episode.time_at(step), (math.nan, 0.0)),
        Broadcast(episode.time_at(step), (0.0, math.inf)),
        Broadcast(episode.time_at(step), (1.3, 0.0)),
        Broadcast(episode.time_at(step - 2), (0.1, 0.1)),
        good._replace(values=(0.1, 0.5)),
        Broadcast(episode.time_at(-9), (0.1, 0.1)),
        Broadcast(episode.time_at(1000), (0.1, 0.1)),
    ]
    for broadcast in [good, *bad]:
        graph.publish(topics.STATE, broadcast, "predator_1")
    graph.wait(0.6)
    assert graph.sent[f"/{ROBOT}/dropped"][-1] == len(bad)
    assert list(graph.sent[f"/{ROBOT}/belief"][-1][1, :2]) == [0.5, 0.5]


def test_a_robot_with_another_model_refuses_before_the_start(tmp_path):
    graph = graph_for(tmp_path)
    graph.start_robot(ROBOT, small_model(tmp_path / "other.npz", steps=30, seed=1))
    with pytest.raises(edi.UserError, match="refuses to play"):
        graph.wait(1)


@pytest.mark.parametrize(("jump", "fastest"), [(0.0, 0.4), (0.04, 0.625), (0.8, 0.4)])
def test_a_pose_that_jumps_is_no_huge_velocity(jump, fastest):
    history, speeds = PoseHistory(0.5), []
    for k in range(40):
        history.add(Pose(k / 100, 0.004 * k + jump * (k >= 20), 0.0, 0.0))
        speeds.append(history.velocity(1.0)[0])
    assert max(speeds) == pytest.approx(fastest)
    assert speeds[-1] == pytest.approx(0.4)


def everyone_stands(graph):
    return all(graph.commands(name)[-1] == STILL for name in graph.supervisor.names)


@pytest.mark.parametrize("fault", ["stale", "nan", "fence"])
def test_one_robots_trouble_pauses_all_and_only_a_long_one_needs_a_new_start(tmp_path, fault):
    graph = playing(tmp_path)
    FAULTS[fault](graph)
    graph.wait(0.45)
    step = graph.supervisor.current.step
    graph.wait(0.4)
    assert everyone_stands(graph) and graph.sent["/edi/phase"][-1] == "paused" and graph.supervisor.current.step == step
    graph.filters.clear()
    graph.until(lambda: not everyone_stands(graph), 1)
    FAULTS[fault](graph)
    graph.wait(1.6)
    graph.filters.clear()
    assert stays_still(graph, 3) and everyone_stands(graph)
    assert graph.sent["/edi/status"][-1].note.startswith(f"{ROBOT}: it")
    graph.supervisor.start()
    assert finish(graph).missed == 0


def test_a_dropped_frame_costs_nothing_and_a_pause_is_on_the_record(tmp_path):
    graph = playing(tmp_path, steps=8, episodes=2)
    for seconds in (0.02, 0.5):
        graph.until(lambda: graph.supervisor.current.step == 3)
        FAULTS["nan"](graph)
        graph.wait(seconds)
        graph.filters.clear()
        graph.until(lambda: graph.supervisor.current.step < 0)
    finish(graph)
    assert [played.missed > 0 for played in graph.supervisor.run.episodes()] == [False, True]


@pytest.mark.parametrize("node", ["supervisor", ROBOT])
@pytest.mark.parametrize(("seconds", "goes_on"), [(0.5, True), (6, False)])
def test_after_a_long_freeze_nobody_sets_off_again(tmp_path, node, seconds, goes_on):
    graph = playing(tmp_path, steps=100)
    frozen = graph.nodes.pop(node)
    graph.wait(seconds)
    graph.nodes[node] = frozen
    assert stays_still(graph, 3) != goes_on
    assert graph.sent["/edi/status"][-1].started == goes_on


def test_a_start_does_not_wait_for_a_marker_to_be_uncovered(tmp_path):
    graph = graph_for(tmp_path)
    graph.wait(1)
    FAULTS["stale"](graph)
    graph.wait(1)
    graph.supervisor.start()
    graph.wait(2)
    graph.filters.clear()
    assert stays_still(graph, 3)


@pytest.mark.parametrize("moved", [False, True])
def test_odometry_may_begin_anew_only_before_robots_have_moved(tmp_path, moved):
    graph = graph_for(tmp_path, autostart=moved)
    graph.publish(topics.ORIGIN, 1.0, ROBOT)
    graph.wait(2)
    graph.publish(topics.ORIGIN, 2.0, ROBOT)
    graph.wait(2)
    graph.supervisor.start()
    assert stays_still(graph, 3) == moved
    assert ("odometry began anew" in graph.sent["/edi/status"][-1].note) == moved
