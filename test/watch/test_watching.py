import ast
import json
import math

import numpy as np
import pytest
import yaml
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from support.graph import Probe, described, small_model
from visualization_msgs.msg import MarkerArray

from edi_marl_ros import Game, files
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.graph.messages import Broadcast, Outline, Pose
from edi_marl_ros.nodes.graph.placement import Placement
from edi_marl_ros.nodes.startup import processes
from edi_marl_ros.watch import node as watch
from edi_marl_ros.watch.health import WatchedRobot, status
from edi_marl_ros.watch.markers import markers
from edi_marl_ros.watch.rqt import perspective, wait_for_run
from edi_marl_ros.watch.signals import BELIEFS, SIGNALS


class Stage:
    """WatchedRobot robots on a clock and topics that the test works by hand."""

    def __init__(self, predators):
        self.now, self.callbacks, game = 0.0, {}, Game(predators)
        self.robots = [
            WatchedRobot(self, name, topics.STATE if name in game.team else None, lambda: self.now)
            for name in game.names
        ]
        self.game = Outline.of(game)

    def listen(self, topic, callback, robot):
        self.callbacks[topic.name(robot)] = callback

    def tell(self, topic, seat, value):
        self.callbacks[topic.name(self.robots[seat].name)](value)


def figures(report):
    return {pair.key: float(pair.value) for pair in report.values}


def test_diagnostics_give_rates_belief_age_and_late_poses():
    stage = Stage(2)
    robot = stage.robots[0]
    for tick in range(100):
        stage.now = tick / 10
        stage.tell(topics.POSE, 0, Pose(stage.now, 0, 0, 0))
        if tick % 10 == 0:
            stage.tell(topics.STATE, 0, Broadcast(stage.now, (0, 0)))
    stage.tell(topics.BELIEF, 0, np.array([[0, 0, 30], [0, 0, 7]]))
    report = status(robot, 9.95)
    assert report.level == DiagnosticStatus.OK
    assert list(figures(report).values()) == [10, 0, 1, 7, 0]

    stage.now = 11
    stage.tell(topics.POSE, 0, Pose(11, math.nan, 0, 0))
    assert (status(robot, 11).level, status(robot, 11).message) == (DiagnosticStatus.ERROR, "no pose for 1.1 s")
    stage.tell(topics.POSE, 0, Pose(11, 0, 0, 0))
    assert status(robot, 11).level == DiagnosticStatus.WARN and figures(status(robot, 11))["late poses"] == 1


def test_markers_show_robots_beliefs_and_fading_broadcasts():
    stage = Stage(3)
    for seat in range(4):
        stage.tell(topics.POSE, seat, Pose(0, seat / 10, 0.5, math.pi / 2))
    stage.tell(topics.BELIEF, 2, np.array([[0.2, 0.5, 0], [-0.7, -0.1, 9], [0.9, 0.3, 4]]))
    stage.tell(topics.STATE, 1, Broadcast(0, (0.4, -0.4)))
    drawn = {
        (m.ns, m.id): np.array([(p.x, p.y) for p in m.points])
        for m in markers(stage.robots, stage.game, [(0.3, 0.3, 0)], 0.1)
    }
    assert drawn["robots", 3][:2] == pytest.approx(np.array([(0.3, 0.5), (0.3, 0.55)]))
    assert drawn["beliefs of predator_2", 0][:2].tolist() == [[0, 0.5], [-0.7, -0.1]]
    assert drawn["beliefs of predator_2", 1][:2].tolist() == [[0.1, 0.5], [0.9, 0.3]]
    assert drawn["broadcasts", 1][1:].mean(axis=0) == pytest.approx((0.4, -0.4))
    assert drawn["task", 0][1:].mean(axis=0) == pytest.approx((0.3, 0.3))
    assert "broadcasts" not in {marker.ns for marker in markers(stage.robots, stage.game, [(0.3, 0.3, 0)], 1.0)}


def test_a_crowd_stays_readable_and_markers_are_in_real_metres():
    stage = Stage(64)
    for seat in range(64):
        stage.tell(topics.POSE, seat, Pose(0, 0.5, 0, 0))
        stage.tell(topics.BELIEF, seat, np.zeros((64, 3)))
    arena, *drawn = markers(stage.robots, stage.game, [], 0, Placement(3, 4, 0, 0.75))
    assert len(drawn) == 64 + 63 and (arena.pose.position.x, arena.points[0].x) == (3, 0.75)
    text = perspective(tuple(Game(64).team), (), "/bench")
    assert "'/bench/predator_3/zeta/data'" in text and "predator_4" not in text and "/.*/" not in text


def test_rviz_is_pointed_at_the_markers():
    manager = yaml.safe_load((files.share() / "config/rviz/tag.rviz").read_text())["Visualization Manager"]
    assert manager["Displays"][0]["Topic"]["Value"] == f"/{watch.MARKERS}"
    assert manager["Global Options"]["Fixed Frame"] == topics.FRAME


@pytest.mark.usefixtures("domain")
def test_a_run_in_a_namespace_can_be_watched(tmp_path):
    match = Match(small_model(tmp_path / "m.npz", predators=3), trigger="periodic:2", output=str(tmp_path / "run"))
    nodes = [*processes.embedded(match, speed=2), *described("monitor.launch.py", rqt="false")]
    with processes.Running(node.within("/bench") for node in nodes), Probe(namespace="bench") as probe:
        probe.create_timer(120, lambda: setattr(probe, "done", True))
        plugins = json.loads(wait_for_run(probe))["groups"]["pluginmanager"]["groups"]
        plots = [group["groups"]["plugin"]["keys"] for name, group in plugins.items() if "Plot" in name]
        plotted = {field.removesuffix("/data") for keys in plots for field in ast.literal_eval(keys["topics"]["repr"])}
        assert plotted >= {
            f"/bench/predator_{k}/{name}" for k in range(3) for name in ("zeta", "threshold", "messages")
        }
        types = dict(probe.get_topic_names_and_types())
        assert "/bench/edi/score" in plotted and all(types[name] == ["std_msgs/msg/Float64"] for name in plotted)

        groups, reports = set(), {}
        probe.create_subscription(MarkerArray, watch.MARKERS, lambda m: groups.update(x.ns for x in m.markers), 1)
        probe.create_subscription(
            DiagnosticArray, watch.DIAGNOSTICS, lambda m: reports.update({s.hardware_id: s for s in m.status}), 1
        )
        probe.until(lambda: groups >= {"arena", "robots", "broadcasts", "beliefs of predator_2"})
        probe.until(lambda: len(reports) == 4 and figures(reports["bench/predator_2"])["broadcast rate (Hz)"] > 0)

        own, team = probe.collect(SIGNALS, "predator_2"), probe.collect(SIGNALS, "edi")
        beliefs = probe.collect(BELIEFS, "predator_2")
        probe.until(lambda: beliefs and own and team and len(own[-1][1]) == len(team[-1][1]) == 3)
        assert set(own[-1][1]) == {"zeta", "threshold", "messages"} and own[-1][1]["threshold"] == 2 and own[-1][0] > 0
        assert list(beliefs[-1][1])[2:4] == ["predator_0/age", "predator_1/x"] and "tags" in team[-1][1]
        everywhere = {"/diagnostics", "/tf", "/rosout", "/parameter_events"}
        assert all(name.startswith("/bench/") for name in types.keys() - everywhere)
