"""Hardware: the graph runs on the clock and never waits for a teammate. Each machine reads only its own clock."""

import math
import time
from collections.abc import Callable, Generator
from functools import partial

from edi_marl_ros.game.drive import TICKS
from edi_marl_ros.nodes import topics
from edi_marl_ros.nodes.match import Match
from edi_marl_ros.nodes.messages import STILL, Broadcast, Command, Note, Pose
from edi_marl_ros.nodes.player import Player
from edi_marl_ros.nodes.referee import Referee
from edi_marl_ros.nodes.tracker import FRESH
from edi_marl_ros.team.model import Model

REPEAT = 0.05
"""Seconds between a robot's commands, and between the supervisor's signs of life, whatever the stretch."""
RETRY = 0.03
"""Seconds after which a robot asks again for a percept or a waypoint that has not come."""
ECHOES = 4
"""How many signs of life repeat that an episode has begun. DDS would take seconds to notice that the news was lost."""
LOG_TIMEOUT = 5.0
"""Seconds after an episode at which it is recorded without the logs that are still missing."""


class ClockedPlayer(Player):
    """A robot that acts on what it has, and stands still unless all is well."""

    def __init__(self, bus: topics.Bus, model: Model, name: str, clock: Callable[[], float] = time.monotonic) -> None:
        super().__init__(bus, model, name)
        self.clock = clock
        self._phase, self._homing = ("waiting", -math.inf), (STILL, -math.inf)
        self._sensed = self._asked = self._driven = -math.inf
        self._command, self._steered = STILL, STILL
        self._plan: tuple[object, ...] = ()
        self._hazard: str | None = None
        bus.listen(topics.POSE, lambda pose: self.tracker.add(pose, clock()), name)
        bus.listen(topics.PHASE, lambda phase: setattr(self, "_phase", (phase, clock())))
        bus.listen(topics.HOMING, lambda command: setattr(self, "_homing", (command, clock())), name)

    def advance(self) -> float:
        """Begin a step if its percept has come, and keep the wheels commanded."""
        now, percept = self.clock(), self.percept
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
        command = STILL if hazard else self._choose(now)
        if command != self._command or now >= self._driven + REPEAT:
            self._command, self._driven = command, now
            self.drive(command)
        until_tick = self.match.tick - (now - self._sensed) % self.match.tick if self.step >= 0 else REPEAT
        return min(self._driven + REPEAT, now + until_tick, now + RETRY)

    def _ask(self, now: float) -> None:
        """Ask for whatever the network has lost. On a good one this says nothing."""
        if now - self._sensed > TICKS * self.match.tick + RETRY and self.step + 1 < self.game.steps:
            self._asked = now
            self.tell(Note(self.began or 0.0, self.step + 1))
        elif self.step >= 0 and not (self.onboard or self.answered):
            self._asked = now
            self.report()

    def _check(self, now: float) -> str | None:
        """Return why the wheels must not turn, and tell the user when that changes."""
        (phase, pulse), hazard = self._phase, None
        if now - pulse > FRESH:
            hazard = "the supervisor is silent"
        elif phase == "stopped":
            hazard = "the supervisor has stopped the game"
        elif not self.tracker.fresh(now):
            hazard = "its pose is stale or not finite"
        elif max(map(abs, self.tracker.pose[1:3])) > self.match.fence:
            hazard = "it is beyond the fence"
        if hazard != self._hazard:
            self.bus.say(f"standing still: {hazard}" if hazard else "ready")
        self._hazard = hazard
        return hazard

    def _choose(self, now: float) -> Command:
        phase, (homing, heard) = self._phase[0], self._homing
        if phase == "homing" and now - heard < FRESH and math.isfinite(sum(homing)):
            return homing
        if phase != "playing" or self.step < 0 or now - self._sensed > 2 * TICKS * self.match.tick:
            return STILL
        tick = int((now - self._sensed) / self.match.tick)
        if (plan := (self._sensed, tick, self.waypoint)) != self._plan:
            self._plan, self._steered = plan, self.steer(min(tick, TICKS - 1))
        return self._steered


class ClockedReferee(Referee):
    """A supervisor whose tick is a span of time, from `start` until `stop`."""

    def __init__(self, bus: topics.Bus, match: Match, clock: Callable[[], float] = time.monotonic) -> None:
        super().__init__(bus, match, clock)
        self._pulse = bus.sender(topics.PHASE)
        self._script: Generator[None, None, None] | None = None
        self._next_tick = self._next_pulse = -math.inf
        self._pulsed, self._pulses = self.phase, 0
        for seat, name in enumerate(self.names[:-1]):
            bus.listen(topics.STATE, partial(self._count, seat), name)
        if match.autostart:
            self.start()

    def start(self) -> None:
        """Let the robots move."""
        if self._script is None:
            self._script, self.phase = self.script(LOG_TIMEOUT), "waiting"

    def stop(self) -> None:
        """Stop every robot until the next `start`, which plays an unfinished episode anew."""
        self.phase = "stopped"
        self._pulse(self.phase)
        if self._script:
            self._script.close()
        self._script = None
        self.prepare()

    def locate(self, seat: int, pose: Pose) -> None:
        """Keep a pose."""
        self.trackers[seat].add(pose, self.clock())

    def advance(self) -> float:
        """Answer each action at once, play the tick if it is due, and give a sign of life."""
        now = self.clock()
        if self.actions:
            self.answer()
        if now >= self._next_tick:
            self._next_tick = max(self._next_tick, now - self.match.tick / 2) + self.match.tick
            if self._script:
                next(self._script, None)
        if self.phase != self._pulsed:
            self._pulsed, self._pulses, self._next_pulse = self.phase, 0, now
        if now >= self._next_pulse:
            self._beat()
            self._next_pulse = now + REPEAT
        return min(self._next_tick, self._next_pulse)

    def time(self) -> float:
        """Return the time of day, which also sets this run's episodes apart from an earlier run's."""
        return time.time()

    def rest(self) -> None:
        """Do nothing: robots that get no percept stand still."""

    def lost(self) -> list[bool]:
        """Return which robots' poses are stale."""
        return [not tracker.fresh(self.clock()) for tracker in self.trackers]

    def _beat(self) -> None:
        """Give a sign of life, and repeat the start of an episode, or its end while a log is missing."""
        self._pulse(self.phase)
        starting = self.phase == "playing" and self._pulses <= ECHOES
        collecting = self.phase == "waiting" and self._script and not self.sheet.complete
        if self._pulses and (starting or collecting):
            self.announce(self.episode)
        self._pulses += 1

    def _count(self, seat: int, broadcast: Broadcast) -> None:
        if 0 <= (step := self.episode.step_at(broadcast.time)) <= self.now.step:
            self.sheet.send[step, seat] = True
