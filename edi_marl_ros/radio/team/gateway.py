"""Joins one machine's topics to the radio: its robots' messages go out, and teammates' come in."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from edi_marl_ros.comm.message import LAST_STEP, Message
from edi_marl_ros.motion.particle import STEP
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.latest import Latest
from edi_marl_ros.nodes.graph.messages import Broadcast, Pose
from edi_marl_ros.nodes.graph.poses import LONG, REPEAT, PoseHistory
from edi_marl_ros.radio.air.datagram import Kind
from edi_marl_ros.radio.air.radio import Heard, Radio, uptime
from edi_marl_ros.radio.team.beacon import Beacon
from edi_marl_ros.radio.team.local_topics import LEFT_AT, RUN, STANDING
from edi_marl_ros.radio.team.plan import Plan
from edi_marl_ros.radio.team.report import LEFT, OUTSIDER, REMIND, Report, read_report

GAP = 0.1
"""The fewest seconds between two reports of a robot."""
FAREWELLS = 3
FOREIGN = "its model or fleet file is not the console's"


class Gateway:
    """Carries `state` for the robots `names`, and turns the beacon into `edi/phase`, which the bridges obey."""

    def __init__(
        self, bus: topics.Bus, plan: Plan, names: Sequence[str], radio: Radio, now: Callable[[], float] = uptime
    ) -> None:
        self.bus, self.plan, self.names, self.radio, self.now = bus, plan, names, radio, now
        self._beacon = Beacon(radio, plan.digest)
        self._pulse, self._order = bus.sender(topics.PHASE), bus.sender(RUN)
        self._phase, self._pulsed = "", -math.inf
        self._poses = {name: PoseHistory(0.0) for name in names}
        self._sessions: dict[str, int] = {}
        self._standing = {name: Latest("", now) for name in names}
        self._reported = dict.fromkeys(names, ("", -math.inf))
        state, team = topics.state(plan.labels), plan.model.game.team
        self._republish = {name: bus.sender(state, name) for name in team if name not in names}
        self._left = {name: bus.sender(LEFT_AT, name) for name in self._republish}
        bus.listen(topics.HALT, lambda _: self._beacon.stop(now()))
        for name in names:
            bus.listen(topics.POSE, partial(self._located, name), name)
            bus.listen(STANDING, self._standing[name].put, name)
            if name in team:
                bus.listen(state, partial(self._send, name), name)

    def turn(self) -> None:
        """Do all that is due. Call it at least every 50 ms."""
        arrived, now, permit = self.radio.receive(), self.now(), self._beacon.permit
        for heard in arrived:
            self._take(heard, now)
        self._beacon.turn(now)
        phase = permit.phase(now)
        if phase != self._phase or now >= self._pulsed + REPEAT:
            self._phase, self._pulsed = phase, now
            self._pulse(phase)
            self._order(np.array([permit.run * (phase != "stopped"), now - permit.began, phase == "playing"], float))
        for name in self.names:
            told, (before, reported) = self._standing[name].fresh(LONG), self._reported[name]
            standing = "its robot node is silent" if told is None else told
            standing = FOREIGN if permit.run and permit.foreign else standing
            repeat = REMIND if standing else math.inf if name in self.plan.model.game.team else OUTSIDER
            if now - reported >= (repeat if standing == before else GAP):
                self._report(name, standing)

    def leave(self) -> None:
        """Stop this machine's robots, and tell the console."""
        self._pulse("stopped")
        for name in [*self.names] * FAREWELLS:
            self._report(name, LEFT)

    def _take(self, heard: Heard, now: float) -> None:
        sender = ""
        if heard.kind == Kind.BEACON:
            self._beacon.permit.hear(heard, now)
        elif heard.kind == Kind.REPORT and (report := read_report(heard.payload, self.plan.addresses)):
            # The farewell of a session may be overtaken by the messages of the next.
            sender, last = report.name, self._sessions.get(report.name, heard.session)
            if report.standing == LEFT and sender in self._left and last == heard.session:
                self._left[sender](np.array([report.x, report.y]))
        elif heard.kind == Kind.STATE and (message := self.plan.read(heard.payload)):
            if (sender := message.sender) not in self.names:
                self._sessions[sender] = heard.session
                self._republish[sender](Broadcast(message.step * STEP, message.values))
        elif heard.kind in (Kind.REPORT, Kind.STATE):
            self.radio.dropped["unreadable"] += 1
        if sender in self.names and self._beacon.permit.run:
            self.bus.say(f"stopping the team, because another machine also runs {sender}")
            self._beacon.stop(now)

    def _send(self, name: str, broadcast: Broadcast) -> None:
        if len(broadcast.values) == self.plan.size and all(abs(value) < 1e30 for value in broadcast.values):
            step = round(broadcast.time / STEP) & LAST_STEP
            self.radio.send(Kind.STATE, self.plan.write(Message(name, step, broadcast.values)))

    def _report(self, name: str, standing: str) -> None:
        self._reported[name] = standing, self.now()
        x, y = self._poses[name].pose[1:3] if self._poses[name].fresh(self.now()) else (math.nan, math.nan)
        self.radio.send(Kind.REPORT, bytes(Report(name, x, y, standing)))

    def _located(self, name: str, pose: Pose) -> None:
        self._poses[name].add(pose, self.now())
