"""A fleet with no supervisor in one process and in simulated time: each robot on a machine with a clock of its own."""

import cmath
import math
import random
from collections import defaultdict, deque
from itertools import combinations

from support.air import KEY

from edi_marl_ros import config
from edi_marl_ros.hardware.devices.gate import Gate
from edi_marl_ros.hardware.setup.deployment import radio_plan
from edi_marl_ros.hardware.setup.fleet import Fleet
from edi_marl_ros.hardware.setup.unsupervised import RadioPart
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.messages import STILL, Pose
from edi_marl_ros.nodes.graph.placement import UNMOVED
from edi_marl_ros.radio.air.radio import Radio
from edi_marl_ros.radio.team.gateway import Gateway
from edi_marl_ros.radio.team.listener import Listener
from edi_marl_ros.radio.team.local_topics import RUN
from edi_marl_ros.radio.team.pilot import Pilot
from edi_marl_ros.radio.team.stage import Stage

PERIOD = 1 / 32
"""Seconds between two poses, and between two turns of everything."""


def virtual_fleet(names, size, kind="elisa3", **more):
    robots = {name: {"kind": kind, "pose": "virtual"} for name in names}
    return {"radio": {"key": "fleet.key"}, "arena": {"size": size}, "robots": robots} | more


class Local:
    """A node's view of the topics of the machines that `graph` finds by a robot's name. They deliver at once."""

    def __init__(self, graph, placement=UNMOVED):
        self.graph, self.placement, self.said = graph, placement, []

    def sender(self, topic, robot=""):
        name = topic.name(robot)

        def send(value):
            value = topic.move(value, self.placement) if topic.move else value
            for hear in self.graph(robot)[name]:
                hear(value)

        return send

    def listen(self, topic, callback, robot=""):
        back = self.placement.inverse()
        hear = (lambda value: callback(topic.move(value, back))) if topic.move else callback
        self.graph(robot)[topic.name(robot)].append(hear)

    def say(self, text):
        self.said.append(text)


class Ether:
    """Media that lose a share of the datagrams. One that is in `cut` reaches only the others in `cut`."""

    def __init__(self, loss=0.0, seed=0):
        self.loss, self.random, self.inboxes, self.cut, self.log = loss, random.Random(seed), {}, set(), []

    def __call__(self, name):
        ether, inbox = self, deque()
        self.inboxes[name] = inbox

        class Medium:
            def send(self, data):
                ether.log.append((name, data))
                for other, theirs in ether.inboxes.items():
                    if (name in ether.cut) == (other in ether.cut) and ether.random.random() >= ether.loss:
                        theirs.append(data)
                return True

            def receive(self):
                return inbox.popleft() if inbox else None

        return Medium()


class Machine:
    """One robot's software, from its launch until it is switched off."""

    def __init__(self, team, name, **options):
        graph, plan, now = defaultdict(list), team.plan, team.clock()
        self.graph, self.bus = graph, Local(lambda _: graph, plan.match.placement)
        self.gate = Gate(Local(lambda _: graph, team.fleet.arena.placement), team.fleet, name, now)
        self.gateway = Gateway(self.bus, plan, [name], Radio(KEY, team.medium(name), clock=now), now)
        self.pilot = Pilot(self.bus, plan, name, staged=True, now=now, **options)
        self.locate = Local(lambda _: graph, team.fleet.arena.placement).sender(topics.POSE, name)


class Team:
    """Wheels obey their gate `delay` turns late and slip by up to a tenth. A robot that is off stands where it is.

    Args:
        fleet: What a fleet file holds.
        medium: Makes a machine's medium, given its name.
    """

    def __init__(self, fleet, medium=None, delay=0, seed=0, log=None, **played):
        self.fleet, self.medium, self.random = config.build(Fleet, fleet), medium or Ether(), random.Random(seed)
        self.plan, self.time = radio_plan(RadioPart("", seed=seed, **played), self.fleet), 0.0
        self.names = self.plan.model.game.names
        self.places = {name: self.fleet.start(name)[:] for name in self.names}
        self.wheels = {name: deque([STILL] * (delay + 1), delay + 1) for name in self.names}
        self.driven, self.least_gap, self.blind = dict.fromkeys(self.names, 0.0), math.inf, set()
        self.machines = {name: Machine(self, name) for name in self.names}
        self.console = self.another_console("console", log)
        self.consoles = [self.console]
        truth, nobody = defaultdict(list), defaultdict(list)
        bus = Local(lambda _: truth, self.plan.match.placement)
        self._run, true = bus.sender(RUN), Local(lambda _: truth, self.fleet.arena.placement)
        self._show = {name: true.sender(topics.POSE, name) for name in self.names}
        bus.sender = Local(lambda name: self.machines[name].graph if name in self.machines else nobody).sender
        self.stage = Stage(bus, self.plan, self.names, lambda: self.time)

    def clock(self):
        """Return a clock that is set anyhow, and is up to 90 parts in a million fast or slow."""
        offset, rate = self.random.uniform(0, 1e6), 1 + self.random.uniform(-9e-5, 9e-5)
        return lambda: offset + rate * self.time

    def another_console(self, name, log=None):
        now = self.clock()
        return Listener(self.plan, Radio(KEY, self.medium(name), clock=now), log, now)

    def launch(self, name, **options):
        self.machines[name] = Machine(self, name, **options)

    def standing(self):
        return {name: machine.pilot.standing for name, machine in self.machines.items()}

    def wait(self, seconds):
        """Let time pass, and return the metres that each robot has driven in it."""
        before = dict(self.driven)
        for _ in range(round(seconds / PERIOD)):
            self.turn()
        return {name: self.driven[name] - before[name] for name in self.names}

    def turn(self):
        self.time += PERIOD
        for console in self.consoles:
            console.turn()
        now, permit = self.console.now(), self.console.beacon.permit
        self._run((permit.run, now - permit.began, 1))
        for name in self.names:
            self._show[name](pose := Pose(self.time, *self.places[name]))
            if name in self.machines and name not in self.blind:
                self.machines[name].locate(pose)
        self.stage.turn()
        for machine in self.machines.values():
            machine.gateway.turn()
            machine.pilot.advance()
        for name in self.names:
            self.wheels[name].append(self.machines[name].gate.command if name in self.machines else STILL)
            (x, y, heading), (speed, yaw_rate) = self.places[name], self.wheels[name][0]
            way, turn = (PERIOD * self.random.uniform(0.9, 1) * rate for rate in (speed, yaw_rate))
            moved = cmath.rect(way, heading + turn / 2)
            self.places[name] = x + moved.real, y + moved.imag, heading + turn
            self.driven[name] += abs(way)
        radii = dict(zip(self.names, self.plan.spacing.radii, strict=True))
        for one, other in combinations(self.names, 2):
            gap = math.dist(self.places[one][:2], self.places[other][:2]) - radii[one] - radii[other]
            self.least_gap = min(self.least_gap, gap)
