"""The supervisor on hardware: its tick is a span of time on its own clock."""

import math
import time
from collections.abc import Callable, Generator
from functools import partial

from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.graph.messages import Broadcast, Pose
from edi_marl_ros.nodes.graph.poses import REPEAT
from edi_marl_ros.nodes.supervision.course import Supervisor

ECHOES = 4
"""How many signs of life repeat that an episode has begun. DDS would take seconds to notice that the news was lost."""
LOG_TIMEOUT = 5.0
"""Seconds after an episode at which it is recorded without the logs that are still missing."""


class ClockedSupervisor(Supervisor):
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
        self.histories[seat].add(pose, self.clock())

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
        return [not history.fresh(self.clock()) for history in self.histories]

    def _beat(self) -> None:
        """Give a sign of life, and repeat the start of an episode, or its end while a log is missing."""
        self._pulse(self.phase)
        starting = self.phase == "playing" and self._pulses <= ECHOES
        collecting = self.phase == "waiting" and self._script and not self.recorder.complete
        if self._pulses and (starting or collecting):
            self.announce(self.episode)
        self._pulses += 1

    def _count(self, seat: int, broadcast: Broadcast) -> None:
        if 0 <= (step := self.episode.step_at(broadcast.time)) <= self.now.step:
            self.recorder.send[step, seat] = True
