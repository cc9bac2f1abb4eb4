import numpy as np
import pytest
from support.teams import random_team

import edi_marl_ros as edi
from edi_marl_ros.learn.thesis_import import import_thesis
from edi_marl_ros.play.evaluate import begin, play

STARTS = {"predator_0": (0.1, 0.2), "predator_1": (-0.5, 0.0)}

TRIGGERS = ["always", "never", "learned:0", "periodic:2.5", "random:0.4", "delta:0.15", "predict:0.05"]


@pytest.mark.parametrize("trigger", TRIGGERS)
@pytest.mark.parametrize("model", [random_team(), random_team(3, sight=0.9), edi.load("tag")], ids=["2", "3", "tag"])
def test_robots_send_and_act_as_the_batch_does(model, trigger):
    model, names = model.using(trigger, heartbeat=7), model.game.names[:-1]
    start, draws = begin(model.game, edi.Trial(seed=4), range(2, 3))
    robots = [model.robot(name, seed=4) for name in names]
    for robot in robots:
        robot.reset(dict(zip(names, start.state.position[0], strict=False)), episode=2)
    for moment in play(model, start, draws):
        position, velocity = moment.before.state.position[0], moment.before.state.velocity[0]
        messages = [r.sense(position[r.seat], velocity[r.seat], position[-1], velocity[-1]) for r in robots]
        assert [message is not None for message in messages] == moment.said.send[0].tolist()
        assert [robot.zeta for robot in robots] == pytest.approx(moment.said.cue.zeta[0])
        for robot in robots:
            for message in messages:
                robot.receive(message)
        actions = [*(robot.act() for robot in robots), model.flee(position[-1], velocity[-1], position[:-1])]
        assert np.array(actions) == pytest.approx(moment.action[0])


def test_the_thesis_layout_is_the_authors(reference):
    steps, model = np.load(reference / "particle_steps.npz"), import_thesis(reference / "networks/lrrl_gaussian")
    for index in np.flatnonzero(steps["from_network"])[::20]:
        position, velocity, robot = steps["position"][index], steps["velocity"][index], model.robot("predator_1")
        robot.reset(dict(zip(STARTS, position, strict=False)))
        robot.sense(position[1], velocity[1], position[2], velocity[2])
        assert robot.act() == pytest.approx(steps["action"][index, 1], abs=1e-4)
        assert model.flee(position[2], velocity[2], position[:2]) == pytest.approx(steps["action"][index, 2], abs=1e-4)


def test_a_prey_out_of_sight_tells_nothing():
    actions = []
    for prey in [(None,), ((0.9, 0.9), (0.5, 0)), ((-0.9, 0.9), (0, 0.5)), ((0.3, 0.3), (0, 0.5))]:
        robot = random_team(sight=0.7).robot("predator_0")
        robot.reset(STARTS)
        robot.sense((0.1, 0.2), (0, 0), *prey)
        actions.append(robot.act().tolist())
    assert actions[0] == actions[1] == actions[2] != actions[3]


def test_bad_messages_are_dropped():
    robot = edi.load("tag").robot("predator_0")
    robot.reset(STARTS)
    robot.sense((0, 0), (0, 0), (1, 1), (0, 0), step=5)
    assert robot.receive(edi.Message("predator_1", 4, (0.3, 0.3)))
    for bad in [
        ("predator_1", 3, (0, 0)),
        ("predator_1", 5, (np.nan, 0)),
        ("prey", 5, (0, 0)),
        ("predator_0", 5, (0, 0)),
    ]:
        assert not robot.receive(edi.Message(*bad))
    assert robot.view.team[1].tolist() == [0.3, 0.3] and robot.view.age[1] == 1


def test_misuse_is_named():
    model = edi.load("tag")
    robot = model.robot("predator_0")
    for call, cause in [
        (lambda: model.robot("predator_2"), "no robot"),
        (lambda: robot.sense((0, 0), (0, 0)), "reset before sense"),
        (lambda: robot.reset({"predator_0": (0, 0)}), "start of predator_1"),
        (lambda: (robot.reset(STARTS), robot.act()), "sense first"),
        (lambda: robot.sense((np.inf, 0), (0, 0)), "finite"),
        (lambda: robot.sense((0, 0, 0), (0, 0)), "pairs"),
        (lambda: robot.sense((100, 200), (0, 0)), "position must be in metres"),
        (lambda: robot.sense((0, 0), (300, 0)), "velocity must be in metres"),
        (lambda: robot.sense((0, 0), (0, 0), (600, 600)), "prey_position must be in metres"),
        (lambda: robot.sense((0, 0), (0, 0), pray_position=(0, 0)), "did you mean 'prey_position'"),
        (lambda: robot.reset(STARTS | {"predator_1": (500, 0)}), "metres"),
        (lambda: robot.sense((0, 0), (0, 0), step=np.nan), "step must be a whole number"),
        (lambda: (robot.sense((0, 0), (0, 0), step=9), robot.sense((0, 0), (0, 0), step=1)), "call reset"),
        (lambda: model.flee((0, 0), (0, 0), [(0.5, 0.5)] * 3), r"shape \(2, 2\)"),
    ]:
        with pytest.raises(edi.UserError, match=cause):
            call()


def test_drive_stops_short_of_a_measured_robot_and_when_sense_is_overdue():
    robot = edi.load("tag").robot("predator_0")
    robot.reset(STARTS)
    robot.sense((0.1, 0.2), (0, 0), (0.6, 0.2), (0, 0))
    way = robot.waypoint() - (0.1, 0.2)
    heading, ahead = np.arctan2(way[1], way[0]), (0.1, 0.2) + 0.11 * way / np.linalg.norm(way)
    assert robot.drive((0.1, 0.2), heading)[0] == pytest.approx(0.546)
    assert robot.drive((0.1, 0.2), heading, others=[ahead])[0] == pytest.approx(0.005 / 0.0625)
    assert [robot.drive((0.1, 0.2), heading) == (0, 0) for _ in range(8)] == [False] * 6 + [True] * 2
