"""What the supervisor does at each tick of a run. `lockstep` and `clocked` say when each tick happens."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from edi_marl_ros.game.checks import check_task
from edi_marl_ros.game.starts import step_draws
from edi_marl_ros.game.state import State
from edi_marl_ros.motion.drive import TICKS
from edi_marl_ros.motion.particle import ACTIONS
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.graph.messages import Action, Episode, Log, Outline, Percept, Phase, Pose, Waypoint
from edi_marl_ros.nodes.graph.poses import PoseHistory
from edi_marl_ros.nodes.supervision.recorder import Recorder
from edi_marl_ros.nodes.supervision.rooms import RoomSender
from edi_marl_ros.play import runs
from edi_marl_ros.play.score import figures

SETTLE = 3
"""Ticks for which the robots rest before they are called to their starts, and again once they are there."""
PATIENCE = 10.0
"""Seconds after which the user is told what the run is waiting for."""


class Supervisor(ABC):
    """Calls the robots to their starts, shows them the game, makes their waypoints and records each episode."""

    def __init__(self, bus: topics.Bus, match: Match, now: Callable[[], float] = time.monotonic) -> None:
        model, self.now = match.load(), now
        self.bus, self.match, self.game, self.triggers = bus, match, model.game, match.triggers(model)
        self.names, self.fingerprint = self.game.names, model.fingerprint
        check_task(self.game)
        self.outline = Outline.of(self.game)
        spacing, self._onboard = match.spacing(self.game), match.onboard(self.game)
        waypoints = "onboard" if self._onboard else "supervisor"
        floor = runs.Floor(match.scale, match.stretch, match.origin)
        self.run = runs.create(
            match.output, match.model, match.prey, match.base, self.game, match.link, waypoints, floor
        )
        self.histories = [PoseHistory(self.game.wheels.top_speed) for _ in self.names]
        self.rooms = RoomSender(bus, self.names, self.histories, spacing, match.scale) if spacing else None
        self.played, self.done = 0, False
        self.phase: Phase = "waiting"
        self.recorder = Recorder(self.game)
        self.current = Percept(math.nan, -1)
        """The episode and step in play."""
        self.actions: dict[int, Action] = {}
        """The newest unanswered action of each seat."""
        self._call, self.announce = bus.sender(topics.STARTS), bus.sender(topics.EPISODE)
        self._show = {name: bus.sender(topics.METRIC, name) for name in self.outline.metrics}
        self._show |= {self.game.task.score: bus.sender(topics.SCORE), "messages": bus.sender(topics.TEAM_MESSAGES)}
        self._show_points = bus.sender(topics.POINTS)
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
        """Return the time that becomes `began` of an episode which begins now."""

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
        self.episode = Episode(
            self.match, self.fingerprint, tuple(self.names), self.outline, number, str(trigger), trigger.heartbeat
        )
        self.current, self.actions = Percept(math.nan, -1), {}
        self.announce(self.episode)

    def script(self, log_timeout: float = math.inf) -> Generator[None, None, None]:
        """Play the episodes that are left, yielding once a tick. Closing it loses no episode that was played out."""
        while not self.done:
            yield from self._gather()
            yield from self._play()
            self.phase, deadline = "waiting", self.now() + log_timeout
            self.prepare()
            try:
                while not self.recorder.complete and self.now() < deadline:
                    yield self.rest()
            finally:
                self._record()

    def answer(self) -> None:
        """Give a waypoint to each robot that has acted. It depends on no other robot's action."""
        action = np.zeros((len(self.names), ACTIONS))
        for seat, decision in self.actions.items():
            action[seat] = decision.numbers
        waypoints = self.game.task.waypoints(self.state.position, self.state.velocity, action)[0].tolist()
        for seat in self.actions:
            place = () if self._onboard else waypoints[seat]
            self._waypoints[seat](Waypoint(self.current.began, self.current.step, place))
        self.actions = {}

    def _gather(self) -> Iterator[None]:
        for _ in range(SETTLE):
            yield self.rest()
        self.state, poses = self.match.start(self.game, self.episode.number)
        starts = poses.tolist()
        self._call(starts)
        self.phase, settled, remind = "homing", 0, self.now() + PATIENCE
        while settled < SETTLE:
            yield self.rest()
            away = [
                name
                for name, history, start, lost in zip(self.names, self.histories, starts, self.lost(), strict=True)
                if lost or math.dist(history.pose[1:3], start[:2]) > self.match.tolerance
            ]
            settled = 0 if away else settled + 1
            if away and self.now() > remind:
                self.bus.say(f"waiting for {', '.join(away)} to reach the start")
                remind += PATIENCE

    def _play(self) -> Iterator[None]:
        game, began, number = self.game, self.time(), self.episode.number
        starts = tuple(history.pose[1:3] for history in self.histories[: game.robots])
        self.episode = replace(self.episode, began=began, starts=starts)
        self.announce(self.episode)
        self.phase, self.recorder = "playing", Recorder(game, began)
        self.state = self._measured([self._positions()] * TICKS)
        self._mark()
        for step, (draws,) in enumerate(step_draws(game, self.match.seed, range(number, number + 1))):
            self.current, self.actions, ticks = Percept(began, step), {}, []
            self._perceive()
            for _ in range(TICKS):
                yield
                ticks.append(self._positions())
            arrived = self._measured(ticks)
            self.recorder.add_step(self.state, arrived)
            self.state = game.advance(arrived, draws)
            self._mark()

    def _positions(self) -> np.ndarray:
        return np.array([history.pose[1:3] for history in self.histories])

    def _measured(self, ticks: list[np.ndarray]) -> State:
        """Return the state with the robots where the base has shown them."""
        velocity = np.array([history.velocity(self.match.stretch) for history in self.histories])
        heading = np.array([history.pose.heading for history in self.histories])
        return self.state.replace(position=ticks[-1], velocity=velocity, heading=heading, ticks=tuple(ticks))

    def _perceive(self) -> None:
        game, state = self.game, self.state
        percepts = [game.readings.pack(readings) if readings else np.zeros(0) for readings in game.read(state)]
        percepts += list(game.scripted_actions(state)) if game.scripted else []
        percepts += [state.position[:-1].ravel()] if game.opponent else []
        self._seen = [self.current._replace(numbers=numbers.tolist()) for numbers in percepts]
        for send, percept in zip(self.percepts, self._seen, strict=True):
            send(percept)

    def _mark(self) -> None:
        self.recorder.mark(self.state, self.lost())
        for name, show in self._show.items():
            show(self.recorder.score[name])
        points = [vars(self.state)[field.name] for field in self.game.shapes.state.fields if field.kind == "point"]
        self._show_points([(x, y, 0.0) for field in points for x, y in field.reshape(-1, 2)])

    def _record(self) -> None:
        trigger = self.triggers[self.played % len(self.triggers)]
        played = self.recorder.played(trigger, self.match.seed, self.episode.number)
        self.run.add(played, self.played)
        gaps = f"; {played.missed} robot-steps missed, so means leave it out" if played.missed else ""
        score, sent = figures(played.score), played.score["messages"]
        self.bus.say(f"episode {played.number}, {played.trigger}: {score}, {sent:.0f} messages{gaps}")
        self.played += 1
        self.done = self.played == self.match.episodes * len(self.triggers)
        self.prepare()

    def _acted(self, seat: int, action: Action) -> None:
        if action.numbers and (action.began, action.step) == (self.current.began, self.current.step):
            self.actions[seat] = action
        elif not action.numbers and action.began == self.current.began and action.step <= self.current.step:
            self.percepts[seat](self._seen[seat])

    def _logged(self, seat: int, log: Log) -> None:
        if log.began == self.recorder.began:
            self.recorder.enter(seat, log.rows)
