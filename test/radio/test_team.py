"""Robots with no supervisor, in simulated time."""

import csv
import io
import math
import random

import numpy as np
import pytest
from support.team import PERIOD, Ether, Team, virtual_fleet

import edi_marl_ros as edi
from edi_marl_ros.comm.fields import Field
from edi_marl_ros.comm.message import Message
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.radio.air.datagram import Kind
from edi_marl_ros.radio.team.local_topics import NEARBY, reading

TRIO, TAG = ["a", "b", "c"], ["predator_0", "predator_1", "prey"]


def started(fleet=None, model="deliver", **options):
    team = Team(fleet or virtual_fleet(TRIO, 1.4, speed=0.4, latency=0.04), model=model, **options)
    assert not any(team.wait(0.5).values())
    team.console.start()
    return team


@edi.policy(task="deliver")
def charging(view):
    offsets = view.teammates.position - view.senses.position
    return 9 * offsets[np.hypot(*offsets.T).argmin()]


@pytest.mark.parametrize("model", ["deliver", "charging"])
def test_messages_keep_late_wheels_apart_through_loss_a_partition_and_a_restart(model):
    fleet = virtual_fleet(TRIO, 1.25, speed=0.5, latency=3 * PERIOD)
    team = started(fleet, model, medium=Ether(0.3), delay=3, trigger="random:0.6")
    assert team.plan.spacing.speed < 0.2
    team.wait(10)
    team.medium.cut = {"a"}
    team.wait(4)
    assert team.wait(1)["a"] == 0
    team.medium.cut = set()
    team.launch("b")
    driven = team.wait(20)
    assert 0.004 < team.least_gap < (0.07 if model == "charging" else math.inf)
    assert model == "charging" or min(driven.values()) > 0.5


def test_a_stop_acts_at_once_and_a_missing_beacon_after_three_seconds():
    team = started()
    assert min(team.wait(3).values()) > 0.2
    beacons = [data for name, data in team.medium.log if name == "console" and data[0] == Kind.BEACON]
    assert len(beacons) == 3
    team.consoles.clear()
    assert min(team.wait(1.9).values()) > 0
    team.wait(0.2)
    assert not any(team.wait(2).values())
    assert set(team.standing().values()) == {"no beacon"}
    team.consoles.append(team.console)  # A console that was frozen does not set them off again.
    assert not any(team.wait(2).values())
    team.console.start()
    assert min(team.wait(3).values()) > 0.1
    team.console.stop()
    assert not any(team.wait(1).values())


def test_the_gate_holds_the_beacon_and_the_speed_whoever_publishes():
    team = started()
    team.wait(1)
    machine = team.machines["a"]
    machine.pilot.advance = lambda: machine.bus.sender(topics.CMD_VEL, "a")((5.0, 0.0))
    assert 0.03 < team.wait(4 * PERIOD)["a"] <= 4 * PERIOD * team.fleet.speed
    team.console.stop()
    assert team.wait(1)["a"] == 0


@pytest.mark.parametrize("stopper", ["console", "halt"])
def test_a_stop_wins_over_a_console_that_never_hears_it(stopper):
    team = started()
    team.consoles.append(other := team.another_console("other"))
    team.wait(2)
    assert other.status.started
    team.medium.inboxes.pop("console")
    if stopper == "console":
        other.stop()
    else:
        team.machines["a"].bus.sender(topics.HALT)("a bumper")
    team.wait(PERIOD)
    team.consoles.remove(other)
    assert not any(team.wait(8).values())


def test_a_lost_stop_is_repeated_until_every_robot_has_confirmed_it():
    team = started()
    team.wait(2)
    team.medium.loss = 1
    team.console.stop()
    team.medium.loss = 0
    team.wait(0.15)
    assert not any(team.wait(0.5).values())
    assert not any(robot.trouble for robot in team.console.status.robots.values())


def test_the_team_waits_for_a_late_robot_and_drives_round_one_that_has_left():
    team = started()
    del team.machines["c"]
    assert not any(team.wait(2).values())
    assert team.console.status.robots["a"].trouble == "waiting to hear every teammate"
    team.launch("c")
    assert min(team.wait(4).values()) > 0.2
    team.machines.pop("c").gateway.leave()
    team.wait(1)
    assert team.console.status.robots["c"].trouble == "it has left"
    goal = team.machines["a"].bus.sender(reading(team.plan.model.game.readings.fields[0]), "a")
    place, own = np.array(team.places["c"][:2]), np.array(team.places["a"][:2])
    goal(place)
    team.wait(5)
    assert math.dist(team.places["a"][:2], place) < min(0.3, math.dist(own, place) + 0.01)
    team.launch("a")  # It has not heard the farewell.
    assert team.wait(2)["a"] == 0
    team.launch("c")
    assert min(team.wait(6).values()) > 0.1
    assert team.least_gap > 0.004


def test_a_goal_comes_from_a_topic_in_the_labs_frame_and_nonsense_stops_the_robot():
    fleet = virtual_fleet(TRIO, 1.4, speed=0.4, latency=0.04)
    fleet["arena"] |= {"origin": [10, 5, 0], "rotation": 90}
    team = started(fleet)
    machine = team.machines["a"]
    goal = machine.bus.sender(reading(team.plan.model.game.readings.fields[0]), "a")
    goal(np.array([10.0, 5.4]))
    assert min(math.dist(team.places["a"][:2], (0.4, 0)) for _ in range(200) if team.wait(PERIOD)) < 0.1
    for nonsense in ([math.nan, 0], [10_000, 5400]):
        goal(np.array(nonsense))
        driven = team.wait(1)
        assert driven["a"] == 0 < driven["b"] + driven["c"]
    assert machine.pilot.standing == "waiting for a/goal"


def test_tag_is_kept_apart_by_each_robots_sensor_and_stands_without_it():
    team = started(virtual_fleet(TAG, 2, speed=0.3, latency=2 * PERIOD), "tag", delay=2)
    assert min(team.wait(15).values()) > 1
    assert team.stage.totals["tags"] > 0
    assert 0.004 < team.least_gap < 0.07
    team.machines["prey"].graph[reading(NEARBY, staged=True).name("prey")].clear()
    team.wait(0.5)
    assert team.wait(3)["prey"] == 0
    assert team.console.status.robots["prey"].trouble == "waiting for prey/nearby"
    assert team.least_gap > 0.004


def test_a_dropped_pose_passes_but_a_long_fault_or_fresh_odometry_needs_a_new_start():
    team = started()
    team.wait(2)
    team.blind = {"a"}
    team.wait(0.5)
    team.blind = {"b"}
    team.launch("c", by_odometry=True)
    team.wait(2)
    team.blind = set()
    driven = team.wait(2)
    assert driven["a"] > 0 == driven["b"] == driven["c"]
    team.console.stop()
    team.wait(1)
    team.console.start()
    assert min(team.wait(3).values()) > 0.1


def test_another_model_or_a_second_robot_of_one_name_does_not_drive():
    team = started()
    team.wait(1)
    twin = team.machines["a"]
    team.medium.inboxes["twin"] = team.medium.inboxes["a"]
    team.launch("a")
    for _ in range(96):
        team.turn()
        twin.gateway.turn()
    assert not any(team.wait(1).values())
    team = Team(virtual_fleet(TRIO, 1.4), model="deliver")
    team.console.beacon._digest += 1
    team.console.start()
    assert not any(team.wait(2).values())
    assert "not the console's" in team.console._standing["a"]


def test_the_console_shows_and_records_what_the_team_believes():
    team = started(log=(log := io.StringIO()), trigger="always")
    team.wait(5)
    rows = list(csv.DictReader(io.StringIO(log.getvalue())))
    assert len(rows) == 3 * team.console.steps > 30
    for name, row in zip(TRIO, rows[-3:], strict=True):
        assert math.dist(team.console.status.robots[name].position, team.places[name][:2]) < 0.15
        assert math.dist((float(row["x"]), float(row["y"])), team.places[name][:2]) < 0.3
        assert int(row["messages"]) > 10


def test_random_payloads_of_a_key_holder_crash_nothing():
    team, dice = started(), random.Random(0)
    radio = team.another_console("other")
    team.consoles.append(radio)
    for _ in range(150):
        size = dice.choice([0, 12, 13, team.plan._packing.size, 233])
        radio.radio.send(
            dice.choice([Kind.STATE, Kind.REPORT]), bytes([dice.randrange(4)][:size]) + dice.randbytes(max(size - 1, 0))
        )
        team.turn()
    assert team.machines["a"].gateway.radio.dropped["unreadable"] > 50
    assert team.console.status.robots.keys() == set(TRIO)


def test_a_packed_promise_is_never_stronger_than_the_one_that_was_made():
    plan, rng = Team(virtual_fleet([f"r{n}" for n in range(8)], 2), model="deliver").plan, np.random.default_rng(0)
    for _ in range(200):
        exact = [
            *rng.uniform(-1, 1, 4).astype("f"),
            *rng.integers(2**24, size=3),
            rng.integers(2),
            *rng.integers(2**24, size=7),
        ]
        angle, offset, places = (
            rng.uniform(-np.pi, np.pi, 7),
            rng.uniform(-1.5, 1.5, 7),
            rng.uniform(-1.1, 1.1, (99, 2)),
        )
        data = plan.write(Message("r5", 0, (*exact, *angle, *offset)))
        heard = plan.read(data)
        assert (len(data), heard.sender, heard.values[:15]) == (75, "r5", tuple(exact))
        lines = ((angle, offset), (heard.values[15:22], heard.values[22:]))
        made, told = (np.array(line) - places @ [np.cos(way), np.sin(way)] for way, line in lines)
        assert (told >= made).all() and (told - made).max() < 3e-4


@pytest.mark.parametrize(
    ("fleet", "played", "cause"),
    [
        (virtual_fleet(TRIO, 0.8, "epuck"), {}, "raise arena.size"),
        (virtual_fleet([f"r{n}" for n in range(31)], 4), {}, "the radio carries 233"),
        (virtual_fleet(TRIO, 2), {"trigger": "always,learned"}, "only one trigger"),
    ],
)
def test_what_cannot_be_played_safely_is_refused(fleet, played, cause):
    with pytest.raises(edi.UserError, match=cause):
        Team(fleet, model="deliver", **played)


@pytest.mark.parametrize(
    ("field", "kind"),
    [
        (Field("goal", "point", (2,)), "PointStamped"),
        (Field("prey_velocity", "vector", (2,)), "Vector3Stamped"),
        (Field("landmarks", "point", (3, 2)), "PoseArray"),
        (Field("ranges", "scalar", (2,)), "Float64MultiArray"),
    ],
)
def test_a_reading_has_the_documented_type(field, kind):
    topic, value = reading(field), np.arange(field.size).reshape(field.shape) / 3
    topic.write(message := topic.type(), value)
    assert (topic.name("ada"), topic.type.__name__) == (f"/ada/{field.name}", kind)
    assert np.array_equal(topic.read(message), value)
