"""The real plugins, over DDS, on MuJoCo's bodies from the shipped files. The test plays the nodes' part."""

import math
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
import pytest
from support.graph import Probe, small_model
from support.webots.api import Supervisor
from support.webots.driver import Driver
from support.webots.engine import Engine
from support.webots.session import Session

from edi_marl_ros import Game, files
from edi_marl_ros.motion.body import load_body
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.graph.messages import STILL, Broadcast
from edi_marl_ros.nodes.graph.node import PlainNode
from edi_marl_ros.webots import plugins
from edi_marl_ros.webots.scene import write_scene

NAMES, MIXED = Game().names, "epuck,elisa3,elisa3"
LANES = [(0.0, -0.6, 0.0), (0.0, 0.0, 0.0), (0.0, 0.6, 0.0)]
FLAT_OUT = (1.0, 0.0)

pytestmark = pytest.mark.usefixtures("domain")


class Rig(PlainNode):
    """It shares the plugins' context, because Fast DDS can hang when two participants leave together."""

    collect, until = Probe.collect, Probe.until

    def __init__(self, scene, session):
        super().__init__("rig")
        self.match, self.session, self.engine = scene.match, session, session.engine
        self.poses = [self.collect(topics.POSE, name) for name in NAMES]
        self.drive, self.call = [self.sender(topics.SIM_CMD_VEL, name) for name in NAMES], self.sender(topics.STARTS)

    def run(self, command, ticks):
        """Give all robots a command for some ticks, and return `(tick, robot, 4)` poses from before each."""
        for _ in range(ticks):
            self.ticks = len(self.poses[0]) + 1
            for send in self.drive:
                send(command)
            while self.engine.time < self.ticks * self.match.tick - 1e-6:
                self.session.step()
            self.until(lambda: all(len(poses) == self.ticks for poses in self.poses))
        return np.array([poses[-ticks:] for poses in self.poses]).swapaxes(0, 1)

    def reset(self, starts):
        """Do as the supervisor does."""
        self.run(STILL, 3)
        self.call(starts)
        self.until(lambda: abs(self.run(STILL, 1)[0, :, 1:3] - np.array(starts)[:, :2]).max() < 0.005)
        return self.run(STILL, 2)


@pytest.fixture
def rig(tmp_path):
    @contextmanager
    def start(robot="elisa3", pause=False):
        scene = write_scene(tmp_path, Match(small_model(tmp_path / "m.npz")), robot, pause)
        shipped = files.share() / "worlds/tag.wbt" if robot == "elisa3" else None
        with Session(scene, shipped) as session:
            robots = Rig(scene, session)
            try:
                yield robots
            finally:
                robots.destroy_node()
            assert not session.engine.console

    return start


@pytest.mark.parametrize("kind", ["elisa3", "epuck"])
def test_robots_follow_the_clipped_command_within_five_percent(rig, kind):
    wheels = load_body(kind).wheels
    with rig(kind) as robots:
        for command in (FLAT_OUT, (-1.0, 0.0), (0.05, 0.0), (0.0, 4.0), (0.0, -0.5), (0.0, 100.0)):
            robots.reset(LANES)
            robots.run(command, 6)
            time, x, y, heading = np.diff(poses := robots.run(command, 5), axis=0).T
            forward = x * np.cos(poses[1:, :, 3].T) + y * np.sin(poses[1:, :, 3].T)
            speed, yaw_rate = (v.sum(1) / time.sum(1) for v in (forward, (heading + math.pi) % math.tau - math.pi))
            wanted = wheels.clip(np.array(command))
            assert speed == pytest.approx(wanted[0], rel=0.05, abs=0.002)
            assert yaw_rate == pytest.approx(wanted[1], rel=0.05, abs=0.01)
        assert robots.engine.worst_tilt < 2


@pytest.mark.parametrize("robot", ["elisa3", "epuck", MIXED])
def test_robots_stay_upright_against_walls_and_each_other(rig, robot):
    with rig(robot) as robots:
        robots.reset([(0.7, 0.0, 0.0), (-0.8, -0.7, 3.5), (0.7, 0.7, math.pi / 4)])
        at_walls = abs(robots.run(FLAT_OUT, 24)[-1, :, 1:3]).max(axis=1)
        assert (at_walls > 0.998).all() and (at_walls < 1.012).all()
        robots.reset([(-0.3, 0.0, 0.0), (0.3, 0.0, math.pi), (0.0, 0.3, -math.pi / 2)])
        robots.run(FLAT_OUT, 24)
        robots.run(STILL, 4)
        assert robots.engine.worst_tilt < 30
        assert all(abs(body.qpos[4:6]).max() < 0.01 for body in robots.engine.free.values())


@pytest.mark.parametrize("robot", ["elisa3", MIXED])
def test_robots_rest_where_a_reset_puts_them(rig, robot):
    with rig(robot) as robots:
        for episode in range(200):
            robots.run((0.5, 3.0), 1)
            starts = robots.match.start(Game(), episode)[1]
            error = robots.reset(starts.tolist())[:, :, 1:] - starts
            assert abs(error[..., :2]).max() < 0.0002 and abs(np.sin(error[..., 2] / 2)).max() < 0.002
            assert all(
                abs(body.qpos[2]) < 0.0002 and abs(body.qvel[:3]).max() < 0.001 for body in robots.engine.free.values()
            )


def test_a_reset_puts_the_wheels_just_into_the_floor(rig):
    with rig() as robots:
        robots.call(LANES)
        robots.until(lambda: robots.run(STILL, 1).size and robots.engine.writes)
        assert [robots.engine.writes[name, "translation"][2] for name in NAMES] == [-0.00005] * 3


@pytest.mark.parametrize("pause", [False, True])
def test_the_world_pauses_once_if_asked(rig, pause):
    with rig(pause=pause) as robots:
        robots.run(STILL, 1)
        assert robots.engine.paused == pause
        robots.engine.paused = False
        robots.run(STILL, 3)
        assert not robots.engine.paused


def test_four_ticks_last_a_quarter_second_on_one_clock(rig):
    with rig() as robots:
        clock = robots.collect(topics.CLOCK)
        robots.until(lambda: robots.run(STILL, 2).size and len(clock) > 4)
        times = [pose.time for pose in robots.poses[0]]
        assert [b - a for a, b in pairwise(times[:5])] == pytest.approx([0.06, 0.065, 0.06, 0.065])
        assert set(clock) <= set(times) and robots.count_publishers("/clock") == 1


def test_the_led_flashes_for_a_broadcast(rig):
    with rig() as robots:
        robots.sender(topics.STATE, "predator_1")(Broadcast(0, (0, 0)))
        robots.until(lambda: robots.run(STILL, 1).size and len(robots.engine.lit) == 2)
        (on, *first), (off, *second) = robots.engine.lit
        assert (first, second) == (["predator_1", 1], ["predator_1", 0]) and off - on == pytest.approx(0.25)


def test_a_fallen_robot_ends_the_run(rig):
    with rig() as robots, pytest.raises(SystemExit, match="prey has fallen over"):
        robots.engine.writes = {("prey", "rotation"): [1, 0, 0, math.pi], ("prey", "translation"): [0, 0.5, 0.03]}
        robots.run(STILL, 1)


def test_a_reset_that_does_not_hold_ends_the_run(rig):
    with rig() as robots, pytest.raises(SystemExit, match="predator_0 was put at"):
        robots.call([(1.02, 0.0, 0.0), *LANES[1:]])
        robots.until(lambda: not robots.run(STILL, 1).size)


def test_a_wait_for_a_command_has_a_deadline(rig, monkeypatch):
    monkeypatch.setattr(plugins, "PATIENCE", 0.0)
    with rig() as robots, pytest.raises(SystemExit, match="predator_0 has had no command"):
        for _ in range(13):
            robots.session.step()


def test_a_driver_on_the_wrong_robot_exits(tmp_path):
    scene = write_scene(tmp_path, Match(small_model(tmp_path / "m.npz")))
    with pytest.raises(SystemExit, match="driver of prey was connected to predator_0"):
        Driver(Supervisor(Engine(scene.world), "predator_0"), scene.descriptions["prey"], print)


def test_an_unexpected_error_is_not_swallowed(tmp_path):
    scene = write_scene(tmp_path, Match(small_model(tmp_path / "m.npz")))
    scene.descriptions["prey"].write_text(scene.descriptions["prey"].read_text().replace("pid>", "other>"))
    with pytest.raises(SystemExit, match="KeyError"):
        Driver(Supervisor(Engine(scene.world), "prey"), scene.descriptions["prey"], print)
