"""The supervisor on hardware: its tick is a span of time on its own clock."""

import math
import time
from collections.abc import Callable, Generator
from functools import partial

from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.graph.messages import DRIVING, Broadcast, Phase, Pose, RobotStatus, Status
from edi_marl_ros.nodes.graph.poses import LONG, REPEAT
from edi_marl_ros.nodes.supervision.episodes import PATIENCE, Supervisor
from edi_marl_ros.nodes.supervision.interlock import Interlock

ECHOES = 4
"""How many signs of life repeat that an episode has begun. DDS would take seconds to notice that the news was lost."""
LOG_TIMEOUT = 5.0
"""Seconds after an episode at which it is recorded without the logs that are still missing."""


class ClockedSupervisor(Supervisor):
    """A supervisor whose tick is a span of time, from `start` until `stop`.

    While any robot is in trouble the whole game is paused. A pause that lasts `LONG` becomes a stop.
    """

    def __init__(self, bus: topics.Bus, match: Match, now: Callable[[], float] = time.monotonic) -> None:
        super().__init__(bus, match, now)
        self._pulse, self._report = bus.sender(topics.PHASE), bus.sender(topics.STATUS)
        fence = match.fence * self.game.arena
        self._interlock = Interlock(bus, dict(zip(self.names, self.histories, strict=True)), fence, now)
        self._troubles: dict[str, str] = {}
        self._blamed: dict[str, str] = {}
        """The troubles that stopped the game."""
        self._lapsed: set[str] = set()
        self._reason, self._awake, self._well, self._deadline = "not started yet", now(), math.inf, math.inf
        bus.listen(topics.HALT, self.halt)
        self._script: Generator[None, None, None] | None = None
        self._next_tick = self._next_pulse = -math.inf
        self._pulsed, self._pulses = self.shown, 0
        for seat, name in enumerate(self.game.team):
            bus.listen(topics.state(self.outline.message), partial(self._count, seat), name)
        if match.autostart:
            self.start()
            self._deadline = math.inf

    @property
    def shown(self) -> Phase:
        """The phase that the robots are told."""
        return "paused" if self._script and self._troubles else self.phase

    def start(self) -> None:
        """Let the robots move. The start lapses if they are not all fit for it soon."""
        if self._script is None:
            self._script, self.phase, self._blamed = self.script(LOG_TIMEOUT), "waiting", {}
            self._deadline = self.now() + (LONG if self._interlock.complete else PATIENCE)
            self.bus.say("started")

    def halt(self, reason: str) -> None:
        """Stop, and tell the user why."""
        started = self._script is not None
        if started or self.phase != "stopped":
            self.stop()
        if started:
            self._reason = reason
            self.bus.say(f"stopped until a new start: {reason}")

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
        self.histories[seat].add(pose, self.now())

    def advance(self) -> float:
        """Answer each action at once, play the tick if it is due, and give a sign of life."""
        now = self.now()
        self._supervise(now)
        if self.rooms:
            self.rooms.watch(now)
        if self.actions:
            self.answer()
        if now >= self._next_tick:
            self._next_tick = max(self._next_tick, now - self.match.tick / 2) + self.match.tick
            if self._script and not self._troubles:
                next(self._script, None)
        if self.shown != self._pulsed:
            self._pulsed, self._pulses, self._next_pulse = self.shown, 0, now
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
        """Return which robots have held up the game for more than a tick since the last call."""
        lapsed, self._lapsed = self._lapsed, set()
        return [name in lapsed for name in self.names]

    def _supervise(self, now: float) -> None:
        """Pause while a robot is in trouble, and stop if that lasts or if this process was held up."""
        asleep, self._awake, self._troubles = now - self._awake, now, self._interlock.troubles()
        self._interlock.driven |= self.phase in DRIVING
        if asleep > LONG and self._script and self._deadline < math.inf:
            self.halt(f"the supervisor was held up for {asleep:.1f} s")
        if not self._troubles:
            self._well, self._deadline = now, now + LONG
        elif self._script and now > self._deadline:
            self._blamed = dict(self._troubles)
            self.halt(_listed(self._blamed))
        elif now - self._well > self.match.tick:
            self._lapsed.update(self._troubles)
        if self._blamed:  # The true cause may only show once the wheels stand.
            self._blamed |= self._interlock.reported()
            self._reason = _listed(self._blamed)

    def _status(self) -> Status:
        robots, scale = {}, self.match.scale
        for name, history in zip(self.names, self.histories, strict=True):
            position = (history.pose.x * scale, history.pose.y * scale) if history.poses else None
            robots[name] = RobotStatus(position, self._troubles.get(name, ""))
        step = f", step {self.current.step + 1} of {self.game.steps}" if self.current.step >= 0 else ""
        note = f"episode {self.episode.number}{step}" if self._script else self._reason
        return Status(self.shown, self._script is not None, note, robots)

    def _beat(self) -> None:
        """Give a sign of life, and repeat the start of an episode, or its end while a log is missing."""
        self._pulse(self.shown)
        if self._pulses % 4 == 0:
            self._report(self._status())
        starting = self.phase == "playing" and self._pulses <= ECHOES
        collecting = self.phase == "waiting" and self._script and not self.recorder.complete
        if self._pulses and (starting or collecting):
            self.announce(self.episode)
        self._pulses += 1

    def _count(self, seat: int, broadcast: Broadcast) -> None:
        if 0 <= (step := self.episode.step_at(broadcast.time)) <= self.current.step:
            self.recorder.send[step, seat] = True


def _listed(troubles: dict[str, str]) -> str:
    return "; ".join(f"{name}: {text}" for name, text in troubles.items())
