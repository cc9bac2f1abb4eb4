"""Whole runs through both bridges and the emulators. With `-s`, the faults print how long the wheels took to stop."""

import math
import signal
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from support.graph import Probe, free_domain
from support.lab import keep_going, mixed_fleet, save_fleet

import edi_marl_ros as edi
from edi_marl_ros import Game
from edi_marl_ros.hardware.console.remote import RosRemote
from edi_marl_ros.hardware.devices.topics import BATTERY, Sighting
from edi_marl_ros.hardware.emulator import MOCAP_PERIOD, Floor
from edi_marl_ros.hardware.floor.place import Place
from edi_marl_ros.hardware.setup.deployment import deploy, on_hardware
from edi_marl_ros.hardware.setup.fleet import load_fleet
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.graph.messages import Broadcast
from edi_marl_ros.nodes.startup.processes import Running
from edi_marl_ros.play import runs

PREDATORS = ["predator_0", "predator_1"]
"""An e-puck2 and an Elisa-3."""
BRIDGES = ["predator_0_bridge", "elisa3_bridge"]
AT_REST = 0.6
"""Seconds for which wheels must stand to count as stopped."""


def restless_model(path, steps):
    """Save a team that circles the centre for ever."""

    def circling(inputs):
        weight = np.zeros((1, inputs, 5))
        weight[0, 2:4, 1::2] = [[-1, 1], [-1, -1]]
        return edi.Network((weight,), (np.zeros((1, 1, 5)),), "tanh", "linear")

    edi.save(edi.Model(edi.Game(steps=steps), edi.Mind(circling(10)), circling(8)).using("periodic:2"), path)
    return str(path)


@contextmanager
def laboratory(folder, match):
    """Run a match with the robots, in this process, on its first starts."""
    with ExitStack() as stack:
        entries = mixed_fleet(stack.enter_context(free_domain()))
        fleet = load_fleet(save_fleet(entries, folder))
        for name, start in zip(
            fleet.names, on_hardware(match, fleet).start(Game(), 0)[1] * (0.6, 0.6, 50), strict=True
        ):
            entries["robots"][name]["start"] = start.tolist()
        file, probe = save_fleet(entries, folder), stack.enter_context(Probe())
        floor = stack.enter_context(Floor(probe, load_fleet(file), fleet.names))
        probe.create_timer(MOCAP_PERIOD, floor.film)
        nodes = {process.name: process for process in deploy(match, file) if process.name != "emulator"}
        running = stack.enter_context(Running(nodes.values()))
        phases, remote = probe.collect(topics.PHASE), RosRemote(probe)
        yield SimpleNamespace(probe=probe, floor=floor, nodes=nodes, running=running, phases=phases, remote=remote)


def test_robots_wait_for_the_start_then_play_and_drive_to_the_next_starts(tmp_path):
    match = Match(restless_model(tmp_path / "m.npz", 6), episodes=2, seed=112, output=str(tmp_path / "run"))
    with laboratory(tmp_path, match) as lab:
        robots, gaps = lab.floor.robots.values(), []
        heard = [lab.probe.collect(topic, name) for topic in (BATTERY, topics.CMD_VEL) for name in lab.floor.robots]
        lab.probe.until(lambda: all(heard) and len(lab.phases) > 10)
        assert all(robot.travel == [0, 0] for robot in robots)
        assert [battery[0].charge for battery in heard[:2]] == pytest.approx([0.75, 0.78], abs=0.01)

        def over():
            if lab.phases[-1] == "homing" and "playing" in lab.phases:
                gaps.append([abs(a.place.point - b.place.point) for a, b in combinations(robots, 2)])
            return lab.running.wait(0)

        keep_going(lab, over, 300)
        lab.probe.until(lambda: not any(any(robot.speeds) for robot in robots))
        truth = np.array([robot.place[:2] for robot in robots]) / 0.6
    # Emulated robots may end an episode inside each other, and must then only part.
    assert all(np.min(gaps, axis=0) > np.minimum(gaps[0], 0.037 + 0.027) - 0.005), (gaps[0], np.min(gaps, axis=0))
    first, second = runs.read(match.output).episodes()
    starts = on_hardware(match, lab.floor.fleet).start(Game(), 1)[1]
    assert second.record.pose[0, :, :2] == pytest.approx(starts[:, :2], abs=0.06)
    assert second.record.pose[-1, :, :2] == pytest.approx(truth, abs=0.3)
    assert np.ptp(second.record.pose[..., :2], axis=0).max(axis=-1).min() > 0.05
    assert first.score["messages"] > 0


@pytest.fixture(scope="module")
def playing(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    match = Match(restless_model(folder / "m.npz", 1000), seed=5, autostart=True, output=str(folder / "run"))
    with laboratory(folder, match) as lab:
        keep_going(lab, lambda: "playing" in lab.phases)
        yield lab


@contextmanager
def cameras(lab, distort):
    working = dict(lab.floor.cameras)
    lab.floor.cameras.update({name: lambda seen, show=show: distort(seen, show) for name, show in working.items()})
    yield
    lab.floor.cameras.update(working)


@contextmanager
def ended(lab, names, how):
    for name in names:
        lab.running.children[name].send_signal(how)
    yield
    for name in names:
        if how == signal.SIGSTOP:  # Its deadman leaves it alone if the wheels happened to stand.
            lab.running.children[name].kill()
        lab.probe.until(lambda name=name: lab.running.children[name].poll() is not None)
        lab.running.start(lab.nodes[name])


def stale_pose(lab):
    return cameras(lab, lambda seen, show: None)


def nan_pose(lab):
    return cameras(lab, lambda seen, show: show(Sighting(seen.time, Place(math.nan))))


def frozen_pose(lab):
    first = {}
    return cameras(lab, lambda seen, show: show(Sighting(seen.time, first.setdefault(show, seen.place))))


def leaping_pose(lab):
    return cameras(lab, lambda seen, show: show(Sighting(seen.time, seen.place._replace(x=seen.place.x + 0.3))))


@contextmanager
def robot_nodes_killed(lab):
    with ended(lab, PREDATORS, signal.SIGKILL):
        yield
        lab.probe.until(lambda: lab.phases[-1] == "stopped" and "its node is silent" in str(lab.remote.status))


def bridges_interrupted(lab):
    return ended(lab, BRIDGES, signal.SIGINT)


def bridges_killed(lab):
    return ended(lab, BRIDGES, signal.SIGKILL)


def bridges_frozen(lab):
    return ended(lab, BRIDGES, signal.SIGSTOP)


@contextmanager
def ctrl_z(lab):
    """Under `ros2 launch` every node gets the signal."""
    for child in lab.running.children.values():
        child.send_signal(signal.SIGTSTP)
    yield
    for child in lab.running.children.values():
        child.send_signal(signal.SIGCONT)


@contextmanager
def console_stop(lab):
    lab.remote.stop()
    yield


@contextmanager
def service_stop_against_another_publisher(lab):
    senders = [lab.probe.sender(topics.CMD_VEL, name) for name in PREDATORS]
    timer = lab.probe.create_timer(0.02, lambda: [send((0.5, 0.0)) for send in senders])
    lab.probe.call("/edi/stop")
    yield
    timer.cancel()


@contextmanager
def supervisor_killed(lab):
    supervisor = lab.nodes["supervisor"]
    output = supervisor.parameters["output"] + "-again"
    lab.nodes["supervisor"] = replace(supervisor, parameters=supervisor.parameters | {"output": output, "seed": 6})
    with ended(lab, ["supervisor"], signal.SIGKILL):
        yield


def test_bad_broadcasts_are_dropped_and_counted(playing):
    probe = playing.probe
    dropped, episodes = probe.collect(topics.DROPPED, "predator_0"), probe.collect(topics.EPISODE)
    send = probe.sender(topics.STATE, "predator_1")
    keep_going(playing, lambda: dropped and episodes and episodes[-1].began)
    for bad in (Broadcast(episodes[-1].began - 100, (0, 0)), Broadcast(episodes[-1].began, (0, 0))):
        before = dropped[-1]
        keep_going(playing, lambda bad=bad, before=before: send(bad) or dropped[-1] > before)


@pytest.mark.parametrize(
    "fault",
    [
        stale_pose,
        nan_pose,
        frozen_pose,
        leaping_pose,
        robot_nodes_killed,
        bridges_interrupted,
        bridges_killed,
        bridges_frozen,
        ctrl_z,
        console_stop,
        service_stop_against_another_publisher,
        supervisor_killed,
    ],
)
def test_a_fault_stops_the_wheels_until_it_is_mended(playing, fault):
    robots = [playing.floor.robots[name] for name in PREDATORS]

    def all_drive():
        return all(any(robot.speeds) for robot in robots)

    def all_rest():
        nonlocal moved
        looks.append(time.monotonic())
        if any(any(robot.speeds) for robot in robots):
            moved = time.monotonic()
        return time.monotonic() - moved > AT_REST

    keep_going(playing, all_drive)
    began = moved = time.monotonic()
    looks = [began]
    with fault(playing):
        playing.probe.until(all_rest)
        stall = np.diff(looks).max()  # The emulators share this process, so a stall of it holds up their wheels too.
        print(f"\n{fault.__name__}: wheels stopped after {moved - began:.2f} s; this process stalled for {stall:.2f} s")
    keep_going(playing, all_drive)


def test_an_odometry_robot_that_is_launched_again_ends_the_driving(playing):
    with ended(playing, ["adapter"], signal.SIGINT):
        pass
    keep_going(playing, lambda: playing.remote.status and "prey: its odometry began anew" in playing.remote.status.note)
    del playing.phases[:]
    keep_going(playing, lambda: len(playing.phases) > 30)
    assert set(playing.phases) <= {"paused", "stopped"}
