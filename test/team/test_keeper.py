"""Robots of `deliver`, one at a time, as another stack would run them."""

import numpy as np
import pytest

import edi_marl_ros as edi
from edi_marl_ros.comm.link import lost
from edi_marl_ros.game import starts
from edi_marl_ros.motion.drive import TICK, TICKS, direction, drive
from edi_marl_ros.motion.lines.geometry import way
from edi_marl_ros.play.record import record


class Floor:
    """The true state, and robots that know it only from their own senses and each other's bytes."""

    def __init__(self, model, link=None, seed=0, measure=lambda position: position):
        self.measure = measure
        self.model, self.game, self.link, self.state = model, model.game, link, starts.start(model.game, seed, 0)
        self.starts = dict(zip(self.game.team, self.state.position, strict=True))
        self.robots = [self.born(name) for name in self.game.team]
        self.draws, self.least, self.deliveries = iter(starts.step_draws(self.game, seed, range(1))[:, 0]), np.inf, 0

    def born(self, name):
        robot = self.model.robot(name, link=self.link)
        robot.reset(self.starts)
        return robot

    def sense(self, seat):
        s = self.state
        message = self.robots[seat].sense(
            self.measure(s.position[seat]), s.velocity[seat], heading=s.heading[seat], goal=s.goal[seat]
        )
        return message and bytes(message)

    def drive(self, between_ticks=lambda: None):
        before, ticks = self.state, []
        position, heading = before.position, before.heading
        for _ in range(TICKS):
            command = np.array(
                [r.drive(self.measure(p), h) for r, p, h in zip(self.robots, position, heading, strict=True)]
            )
            position, heading = drive(position, heading, before.grip * command, TICK, self.game.arena)
            ticks.append(position)
            self.least = min(
                self.least, *(np.hypot(*(position[i] - position[:i]).T).min() for i in range(1, len(position)))
            )
            between_ticks()
        after = before.replace(position=position, heading=heading, velocity=(position - ticks[-2]) / TICK, ticks=ticks)
        self.deliveries += self.game.metrics(before, after)["deliveries"]
        self.state = self.game.advance(after, next(self.draws))
        return np.hypot(*(position - before.position).T)


@pytest.mark.parametrize("link", [edi.Link(), edi.Link(loss=0.3), edi.Link(loss=0.1, delay=2)])
def test_robots_play_exactly_as_the_batch(link):
    model = edi.load("deliver").playing(robots=5, steps=25)
    floor, batch, air = Floor(model, link), record(model, edi.Trial(1, link=link)), []
    outages = lost(link, 0, range(1), 25, 5)[:, 0]
    for step in range(25):
        for sender in range(5):  # Some hear a message before they have sensed its step.
            data = floor.sense(sender)
            assert bool(data) == batch.send[step, sender]
            air += [(step + link.delay, r, data) for r in range(5) if not outages[step, r, (sender - r) % 5 - 1]]
            for due, receiver, data in air:
                if due == step and (receiver <= sender or not link.delay):
                    floor.robots[receiver].receive(data)
        floor.drive()
        assert np.allclose(floor.state.position, batch.pose[step + 1, :, :2], atol=1e-6)
    assert floor.deliveries > 0


def test_a_message_takes_24_bytes_on_a_perfect_link():
    model = edi.load("deliver").using("always")
    assert len(Floor(model, edi.Link()).sense(0)) == 24
    assert len(Floor(model).sense(0)) == 124


@edi.policy(task="deliver")
def rammer(view):
    offsets = view.teammates.position - view.senses.position
    return way(0 * offsets[0], 9 * offsets[np.hypot(*offsets.T).argmin()], 1.0)


@pytest.mark.parametrize(("name", "seed"), [("rammer", 0), ("deliver", 2)])
def test_robots_keep_apart_on_a_hostile_radio_with_restarts(name, seed):
    floor, rng = (
        Floor(edi.load(name).playing(robots=3, crowding=2).using("random:0.8"), seed=seed),
        np.random.default_rng(seed),
    )
    sent, dead, driven = [], np.zeros(3), 0.0

    def radio():
        for receiver in np.flatnonzero(dead <= 0).repeat(2):
            floor.robots[receiver].receive(sent[-min(rng.geometric(rng.choice([0.4, 0.4, 0.03])), len(sent))])

    for _ in range(120):
        dead = np.where(rng.random(3) < 0.01, 8, dead - 1)
        for seat in range(3):
            if rng.random() < 0.012:
                floor.robots[seat] = floor.born(floor.game.team[seat])
            sent += [data] if (data := floor.sense(seat)) and dead[seat] <= 0 else []
        driven += floor.drive(radio).mean()
    assert floor.least >= 0.1015
    assert floor.least < 0.13 if name == "rammer" else driven > 2


@pytest.mark.parametrize(("link", "errors"), [(None, 2), (edi.Link(), 4)])
def test_an_error_in_its_own_pose_costs_no_more_room_than_stated(link, errors):
    rng, model = np.random.default_rng(0), edi.load("direct").playing(robots=2, crowding=2).using("always")
    floor = Floor(model, link, measure=lambda position: position + 0.005 * direction(np.array(rng.uniform(0, 7))))
    for _ in range(50):
        floor.state = floor.state.replace(goal=floor.state.position[::-1])
        for data in [floor.sense(seat) for seat in range(2)]:
            for robot in floor.robots:
                robot.receive(data)
        floor.drive()
    assert 0.102 - errors * 0.005 <= floor.least < 0.135


def test_a_restarted_robot_stands_until_it_is_heard_and_then_drives_on():
    floor, driven = Floor(edi.load("deliver").playing(robots=3)), []
    for step in range(50):
        if step == 15:
            floor.robots[0] = floor.born("robot_0")
        for sender, data in enumerate([floor.sense(seat) for seat in range(3)]):
            for robot in floor.robots if sender or not 15 <= step < 25 else []:
                robot.receive(data)
        driven.append(floor.drive()[0])
    assert sum(driven[:15]) > 0.5
    assert sum(driven[15:26]) == 0
    assert sum(driven[26:]) > 0.5


@pytest.mark.parametrize("fault", ["late", "unpromised"])
def test_a_robot_stops_when_a_perfect_link_proves_not_to_be(fault, caplog):
    floor = Floor(edi.load("deliver").playing(robots=2).using("always"), edi.Link())
    if fault == "unpromised":
        floor.link = None
        floor.robots[1] = floor.born("robot_1")
    floor.sense(0)
    data = floor.sense(1)
    assert floor.drive()[0] > 0
    floor.sense(0), floor.sense(1), floor.robots[0].receive(data)
    assert floor.drive()[0] == 0
    assert "robot_0 stands still: it was promised a perfect link" in caplog.text
