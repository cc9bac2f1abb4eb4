"""A robot on hardware: it runs on its own clock and never waits for a teammate."""

import math
import time
from collections.abc import Callable

from edi_marl_ros.motion.drive import TICKS
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.latest import Latest
from edi_marl_ros.nodes.graph.messages import STILL, UNDER_WAY, Action, Command
from edi_marl_ros.nodes.graph.poses import FRESH, LONG, REPEAT
from edi_marl_ros.nodes.onboard.loop import RobotLoop
from edi_marl_ros.team.model import Model

RETRY = 0.03
"""Seconds after which a robot asks again for a percept or a waypoint that has not come."""


class ClockedRobot(RobotLoop):
    """A robot that acts on whatever has arrived, and stands still without a fresh pose and the supervisor's leave."""

    def __init__(self, bus: topics.Bus, model: Model, name: str, now: Callable[[], float] = time.monotonic) -> None:
        super().__init__(bus, model, name)
        self.now = now
        self._phase, self._homing = Latest("waiting", now), Latest(STILL, now)
        self._sensed = self._asked = self._driven = -math.inf
        self._command, self._steered = STILL, STILL
        self._plan: tuple[object, ...] = ()
        self._hazard: str | None = None
        self._cut_off, self._halt = False, bus.sender(topics.HALT)
        bus.listen(topics.POSE, lambda pose: self.history.add(pose, now()), name)
        bus.listen(topics.PHASE, self._pulsed)
        bus.listen(topics.ROOM, lambda room: self.brake.give(now(), room) if self.brake else None, name)
        bus.listen(topics.HOMING, self._homing.put, name)

    def advance(self) -> float:
        """Begin a step if its percept has come, and keep the wheels commanded."""
        now, percept = self.now(), self.percept
        hazard = self._check(now)
        if percept and percept.began == self.began and percept.step > self.step and not hazard:
            self.sense(percept)
            self._sensed = self._asked = now
        if self.step >= 0:
            self.think()
        if self.began is None:
            self._asked = now
        elif not hazard and now >= self._asked + RETRY:
            self._ask(now)
        command = self.guarded(STILL if hazard else self._choose(now), now, self.history.arrived)
        if command != self._command or now >= self._driven + REPEAT:
            self._command, self._driven = command, now
            self.drive(command)
        until_tick = self.match.tick - (now - self._sensed) % self.match.tick if self.step >= 0 else REPEAT
        return min(self._driven + REPEAT, now + until_tick, now + RETRY)

    def _pulsed(self, phase: str) -> None:
        """Take in a sign of life. After a long gap in mid-game, ask for a stop, and stand until it has come."""
        lapsed = self._phase.value in UNDER_WAY and self._phase.fresh(FRESH + LONG) is None
        self._phase.put(phase)
        self._cut_off = phase in UNDER_WAY and (self._cut_off or lapsed)
        if self._cut_off:
            self._halt(f"{self.name} was out of touch with the supervisor")

    def _ask(self, now: float) -> None:
        """Ask for whatever the network has lost. On a good one this says nothing."""
        if now - self._sensed > TICKS * self.match.tick + RETRY and self.step + 1 < self.game.steps:
            self._asked = now
            self.tell(Action(self.began or 0.0, self.step + 1))
        elif self.step >= 0 and not (self.onboard or self.answered):
            self._asked = now
            self.report()

    def _check(self, now: float) -> str | None:
        """Return why the wheels must not turn, and tell the user when that changes."""
        hazard: str | None
        if (phase := self._phase.fresh()) is None:
            hazard = "the supervisor is silent"
        elif phase == "stopped":
            hazard = "the supervisor has stopped the game"
        elif self._cut_off:
            hazard = "it was out of touch, and needs a new start"
        else:
            hazard = self.history.trouble(now, self.fence) or ("the game is paused" if phase == "paused" else None)
        if hazard != self._hazard:
            self.bus.say(f"standing still: {hazard}" if hazard else "ready")
        self._hazard = hazard
        return hazard

    def _choose(self, now: float) -> Command:
        phase, homing = self._phase.value, self._homing.fresh()
        if phase == "homing" and homing and math.isfinite(sum(homing)):
            return homing
        if phase != "playing" or self.step < 0 or now - self._sensed > 2 * TICKS * self.match.tick:
            return STILL
        tick = int((now - self._sensed) / self.match.tick)
        if (plan := (self._sensed, tick, self.waypoint)) != self._plan:
            self._plan, self._steered = plan, self.steer(min(tick, TICKS - 1))
        return self._steered
