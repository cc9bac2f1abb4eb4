"""The supervisor's course of a run, tick by tick. `lockstep` and `clocked` say when each tick happens."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from edi_marl_ros.game.rewards import reward
from edi_marl_ros.motion.drive import TICKS
from edi_marl_ros.motion.particle import ACTIONS, particle_step
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.graph.messages import Episode, Log, Note, Phase, Pose
from edi_marl_ros.nodes.graph.poses import PoseHistory
from edi_marl_ros.nodes.supervision.lookout import Lookout
from edi_marl_ros.nodes.supervision.recorder import Recorder
from edi_marl_ros.play import runs
from edi_marl_ros.team.observation import Senses

SETTLE = 3
"""Ticks for which the robots rest before they are called to their starts, and again once they are there."""
PATIENCE = 10.0
"""Seconds after which the user is told what the run is waiting for."""


class Supervisor(ABC):
    """Calls the robots to their starts, shows them the game, makes their waypoints and records each episode."""

    def __init__(self, bus: topics.Bus, match: Match, clock: Callable[[], float] = time.monotonic) -> None:
        model, self.clock = match.load(), clock
        self.bus, self.match, self.game, self.triggers = bus, match, model.game, match.triggers(model)
        self.names, self.fingerprint = self.game.names, model.fingerprint
        reward.check(self.game.reward)
        spacing = match.spacing(self.game)
        self.run = runs.create(
            match.output, match.model, match.prey, match.base, self.game, match.link, match.waypoints
        )
        self.histories = [PoseHistory(self.game.wheels.top_speed) for _ in self.names]
        self.lookout = Lookout(bus, self.names, self.histories, spacing, match.scale) if spacing else None
        self.played, self.done = 0, False
        self.phase: Phase = "waiting"
        self.recorder = Recorder(self.game)
        self.now = Note(math.nan, -1)
        """The episode and step in play."""
        self.actions: dict[int, Note] = {}
        """The newest unanswered action of each seat."""
        self._call, self.announce = bus.sender(topics.STARTS), bus.sender(topics.EPISODE)
        self._show = [bus.sender(topic) for topic in (topics.SCORE, topics.TAGS, topics.TEAM_MESSAGES)]
        self.percepts = [bus.sender(topics.PERCEPT, name) for name in self.names]
        self._waypoints = [bus.sender(topics.WAYPOINT, name) for name in self.names]
        for seat, name in enumerate(self.names):
            bus.listen(topics.POSE, partial(self.locate, seat), name)
            bus.listen(topics.ACTION, partial(self._acted, seat), name)
            bus.listen(topics.LOG, partial(self._logged, seat), name)
        self.prepare()

    @abstractmethod
    def locate(self, seat: int, pose: Pose) -> None:
        """Take in a robot's pose."""

    @abstractmethod
    def advance(self) -> float:
        """Do all that can be done now, and return the monotonic time by which to be called again."""

    @abstractmethod
    def stop(self) -> None:
        """Break off, and record an episode that only lacks a log. The bus must still work."""

    @abstractmethod
    def time(self) -> float:
        """Return the time that names an episode which begins now."""

    @abstractmethod
    def rest(self) -> None:
        """Spend a tick outside play."""

    @abstractmethod
    def lost(self) -> list[bool]:
        """Return which robots have no pose to be trusted."""

    def prepare(self) -> None:
        """Announce the next episode, and with it the end of any that is in play."""
        number, turn = divmod(self.played, len(self.triggers))
        trigger = self.triggers[turn]
        self.episode = Episode(self.match, self.fingerprint, tuple(self.names), number, str(trigger), trigger.heartbeat)
        self.now, self.actions = Note(math.nan, -1), {}
        self.announce(self.episode)

    def script(self, log_timeout: float = math.inf) -> Generator[None, None, None]:
        """Play the episodes that are left, yielding once a tick. Closing it loses no episode that was played out."""
        while not self.done:
            yield from self._gather()
            yield from self._play()
            self.phase, deadline = "waiting", self.clock() + log_timeout
            self.prepare()
            try:
                while not self.recorder.complete and self.clock() < deadline:
                    yield self.rest()
            finally:
                self._record()

    def answer(self) -> None:
        """Give a waypoint to each robot that has acted. It depends on no other robot's action."""
        action = np.zeros((len(self.names), ACTIONS))
        for seat, note in self.actions.items():
            action[seat] = note.numbers[2:]
        waypoints = particle_step(self._position, self._velocity, action)[0].tolist()
        for seat in self.actions:
            numbers = () if self.match.waypoints == "onboard" else waypoints[seat]
            self._waypoints[seat](self.now._replace(numbers=numbers))
        self.actions = {}

    def _gather(self) -> Iterator[None]:
        for _ in range(SETTLE):
            yield self.rest()
        starts = self.match.starts(self.episode.number, len(self.names)).tolist()
        self._call(starts)
        self.phase, settled, remind = "homing", 0, self.clock() + PATIENCE
        while settled < SETTLE:
            yield self.rest()
            away = [
                name
                for name, history, start, lost in zip(self.names, self.histories, starts, self.lost(), strict=True)
                if lost or math.dist(history.pose[1:3], start[:2]) > self.match.tolerance
            ]
            settled = 0 if away else settled + 1
            if away and self.clock() > remind:
                self.bus.say(f"waiting for {', '.join(away)} to reach the start")
                remind += PATIENCE

    def _play(self) -> Iterator[None]:
        began, starts = self.time(), tuple(history.pose[1:3] for history in self.histories[:-1])
        self.episode = replace(self.episode, began=began, starts=starts)
        self.announce(self.episode)
        self.phase, self.recorder = "playing", Recorder(self.game, began)
        for step in range(self.game.steps):
            self.now, self.actions = Note(began, step), {}
            self._perceive()
            self._mark(step)
            for _ in range(TICKS):
                yield
                self.recorder.note_distances([history.pose[1:3] for history in self.histories])
        self._mark(self.game.steps)

    def _perceive(self) -> None:
        self._position = position = np.array([history.pose[1:3] for history in self.histories])
        self._velocity = velocity = np.array([history.velocity(self.match.stretch) for history in self.histories])
        seen = Senses.of(position[:-1], velocity[:-1], position[-1], velocity[-1], self.game.sight).seen[:, 0]
        percepts = [(*position[-1], *velocity[-1]) if sees else () for sees in seen]
        self._seen = [self.now._replace(numbers=numbers) for numbers in (*percepts, position[:-1].ravel().tolist())]
        for send, percept in zip(self.percepts, self._seen, strict=True):
            send(percept)

    def _mark(self, step: int) -> None:
        score = self.recorder.mark(step, [history.pose[1:] for history in self.histories], self.lost())
        for show, figure in zip(self._show, (score.thesis_score, score.tags, score.messages), strict=True):
            show(figure)

    def _record(self) -> None:
        trigger = self.triggers[self.played % len(self.triggers)]
        played = self.recorder.played(trigger, self.match.seed, self.episode.number)
        self.run.add(played, self.played)
        score, gaps = (
            played.score,
            f"; {played.missed} robot-steps missed, so means leave it out" if played.missed else "",
        )
        self.bus.say(
            f"episode {played.number}, {played.trigger}: thesis_score {score.thesis_score:.1f}, "
            f"{score.tags:.0f} tags, {score.messages:.0f} messages{gaps}"
        )
        self.played += 1
        self.done = self.played == self.match.episodes * len(self.triggers)
        self.prepare()

    def _acted(self, seat: int, action: Note) -> None:
        if action.numbers and action[:2] == self.now[:2]:
            self.actions[seat] = action
        elif not action.numbers and action.began == self.now.began and action.step <= self.now.step:
            self.percepts[seat](self._seen[seat])

    def _logged(self, seat: int, log: Log) -> None:
        if log.began == self.recorder.began:
            self.recorder.enter(seat, log.rows)
