"""The console's end of the radio: it sends the beacon, and follows each robot by its messages as a teammate does."""

import csv
import math
from collections.abc import Callable
from typing import IO

import numpy as np

from edi_marl_ros.comm.belief import Belief
from edi_marl_ros.motion.drive import TICKS
from edi_marl_ros.nodes.graph.messages import RobotStatus, Status
from edi_marl_ros.radio.air.datagram import Kind
from edi_marl_ros.radio.air.radio import Heard, Radio, uptime
from edi_marl_ros.radio.team.beacon import Beacon
from edi_marl_ros.radio.team.local_topics import NEARBY
from edi_marl_ros.radio.team.plan import Plan
from edi_marl_ros.radio.team.readings import in_map
from edi_marl_ros.radio.team.report import OUTSIDER, STOPPED, read_report

COLUMNS = ("seconds", "robot", "x", "y", "age", "messages", "standing")
QUIET = 7.0
"""Seconds beyond its heartbeat after which a robot is shown as unheard."""


class Listener:
    """Starts, stops and watches a team. With a `log`, it writes `COLUMNS` at each step of play."""

    def __init__(self, plan: Plan, radio: Radio, log: IO[str] | None = None, now: Callable[[], float] = uptime) -> None:
        self.plan, self.radio, self.now, self.game = plan, radio, now, plan.model.game
        self.beacon, self._began = Beacon(radio, plan.digest), now()
        names, self._seconds = self.game.names, TICKS * plan.match.tick
        self.messages = dict.fromkeys(names, 0)
        """How many of each robot's messages it has heard."""
        self.steps = 0
        """For how many steps the team has played."""
        self._standing, self._heard = dict.fromkeys(names, ""), dict.fromkeys(names, -math.inf)
        self._places = dict.fromkeys(names, (math.nan, math.nan))
        """Where each robot last said that it was, if that was in a report."""
        nothing = np.zeros((self.game.robots, self.game.shapes.message.size + 1))
        self._belief, self._log, self._logged = Belief(nothing, nothing), log, -1
        if log:
            csv.writer(log).writerow(COLUMNS)

    @property
    def status(self) -> Status:
        """How the team is believed to be."""
        now, permit = self.now(), self.beacon.permit
        started = bool(self.beacon.run) or permit.phase(now) == "playing"
        dropped = "".join(f", {count} {why}" for why, count in self.radio.dropped.items())
        note = self.beacon.note or f"{sum(self.messages.values())} messages heard{dropped}"
        robots = {}
        for name, place in zip(self.game.names, self.places(now), strict=True):
            x, y = place * self.plan.match.scale
            robots[name] = RobotStatus((x, y) if math.isfinite(x + y) else None, self._trouble(name, now, started))
        return Status("playing" if started else "stopped", started, note, robots)

    def start(self) -> None:
        """Let the robots move, unless they may already."""
        if not self.beacon.run:
            self.beacon.start(self.now())

    def stop(self) -> None:
        """Stop the robots, at once."""
        self.beacon.stop(self.now())

    def turn(self) -> None:
        """Listen, send what is due, and record. Call it at least every 50 ms."""
        arrived, now = self.radio.receive(), self.now()
        for heard in arrived:
            self._take(heard, now)
        self.beacon.turn(now, unconfirmed=not all(self._standing[name] == STOPPED for name in self._present()))
        if self.beacon.permit.phase(now) == "playing" and (step := int(self._step(now))) > self._logged:
            self._logged, self.steps = step, self.steps + 1
            if self._log:
                self._record(self._log, now)

    def places(self, now: float) -> np.ndarray:
        """Return where each robot is believed to be, in the game's units. It is NaN for one that was never heard."""
        mind, game = self.plan.model.mind, self.game
        believed = mind.view(game, None, self._belief, self._step(now), 0).believed  # type: ignore[arg-type]
        return np.array([self._places.get(name) or believed[seat, :2] for seat, name in enumerate(game.names)])

    def _take(self, heard: Heard, now: float) -> None:
        if heard.kind == Kind.BEACON:
            self.beacon.permit.hear(heard, now)
        elif heard.kind == Kind.REPORT and (report := read_report(heard.payload, self.plan.addresses)):
            self._standing[report.name], self._heard[report.name] = report.standing, now
            if report.standing or report.name in self._places:
                self._places[report.name] = report.x, report.y
        elif heard.kind == Kind.STATE and (message := self.plan.read(heard.payload)):
            name, values = message.sender, message.values[: self.game.shapes.message.size]
            self._belief = self._belief.hear(np.equal(self.game.team, name), np.array([*values, self._step(now)]))
            if not self._standing[name].startswith("waiting") or now - self._heard[name] > QUIET / 2:
                self._standing[name] = ""
            if not self._standing[name]:
                self._heard[name] = now
                self._places.pop(name, None)
            self.messages[name] += 1

    def _record(self, log: IO[str], now: float) -> None:
        for name, place in zip(self.game.names, in_map(self.plan.match, NEARBY, self.places(now)), strict=True):
            seconds, *figures = (f"{figure:.3f}" for figure in (now - self._began, *place, now - self._heard[name]))
            csv.writer(log).writerow([seconds, name, *figures, self.messages[name], self._standing[name]])
        log.flush()

    def _present(self) -> list[str]:
        return [name for name, heard in self._heard.items() if math.isfinite(heard)]

    def _step(self, now: float) -> float:
        return (now - self._began) / self._seconds

    def _trouble(self, name: str, now: float, started: bool) -> str:
        standing, silent = self._standing[name], now - self._heard[name]
        if math.isinf(silent):
            return "not heard yet"
        usual = self.plan.model.mind.trigger.heartbeat * self._seconds if name in self.game.team else OUTSIDER
        if silent > QUIET + (0 if standing else usual):
            return f"not heard for {silent:.0f} s" + f"; {standing}" * bool(standing)
        if not started:
            return "" if standing == STOPPED else standing or "it has not confirmed the stop"
        return standing
