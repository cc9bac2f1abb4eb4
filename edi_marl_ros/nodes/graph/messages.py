"""What the nodes tell each other, as plain values. Positions are in the game's frame and units."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from edi_marl_ros.game.rules import Game
from edi_marl_ros.motion.particle import STEP
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.play.score import no_score

Phase = Literal["waiting", "homing", "playing", "paused", "stopped"]
CHECKING = "checking"
"""The phase that `edi-marl doctor` publishes, in place of a supervisor, to nudge robots."""
DRIVING = ("homing", "playing", CHECKING)
"""The phases in which wheels may turn."""
UNDER_WAY = ("homing", "playing", "paused")
"""The phases of a game in which robots drive, or will without a new start."""
RELAUNCH = "put it on its start and launch the whole run again"
Command = tuple[float, float]
"""Speed in m/s and yaw rate in rad/s, as real wheels are to drive them."""
STILL: Command = (0.0, 0.0)


class Pose(NamedTuple):
    """A robot's position and heading in radians. Only differences of `time` matter, so any clock will do."""

    time: float
    x: float
    y: float
    heading: float


class Broadcast(NamedTuple):
    """A robot's message to its teammates. `time` is on the supervisor's clock, and gives the episode and step."""

    time: float
    values: tuple[float, ...]
    """The sender's x and y, then whatever else its task's messages carry."""


@dataclass(frozen=True)
class Outline:
    """What a node that only watches must know of a game, since it may have neither the model nor the task."""

    robots: int
    """How many of the names are the team."""
    radii: tuple[float, ...]
    arena: float
    message: tuple[str, ...]
    """The name of each value in a broadcast."""
    metrics: tuple[str, ...]
    """The names of the task's own figures, besides its score."""

    @classmethod
    def of(cls, game: Game) -> "Outline":
        """Describe a game."""
        metrics = tuple(name for name in no_score(game) if name not in (game.task.score, "return", "messages"))
        return cls(game.robots, game.task.radii, game.arena, cls.labels(game), metrics)

    @staticmethod
    def labels(game: Game) -> tuple[str, ...]:
        """Name the values of a broadcast. `guard` stands for all that a guard from messages adds, which may be none."""
        return (*game.shapes.message.labels, "guard") if game.task.keep_apart else game.shapes.message.labels


@dataclass(frozen=True)
class Episode:
    """The supervisor's announcement of an episode. It holds all that a robot needs, also one that joins late."""

    match: Match
    fingerprint: str
    names: tuple[str, ...]
    game: Outline
    number: int
    trigger: str
    heartbeat: int
    began: float | None = None
    """The supervisor's time at step 0, which names the episode in other messages. None while nobody plays."""
    starts: tuple[tuple[float, float], ...] = ()
    """Where the team began."""

    def time_at(self, step: int) -> float:
        """Return the time of a step."""
        return (self.began or 0.0) + step * STEP * self.match.stretch

    def step_at(self, time: float) -> int:
        """Return the step of a time. It is negative for the times of earlier episodes."""
        return round((time - self.time_at(0)) / (STEP * self.match.stretch))


@dataclass(frozen=True)
class RobotStatus:
    """One robot, as its operator sees it."""

    position: tuple[float, float] | None
    """Where it was last seen, in real metres from the arena's centre."""
    trouble: str
    """Why it holds up the game, if it does."""


@dataclass(frozen=True)
class Status:
    """A run on the clock, as its operator sees it."""

    phase: str
    started: bool
    """Whether robots may move without a new start."""
    note: str
    """How far the game has come, or why it has stopped."""
    robots: dict[str, RobotStatus]


class Percept(NamedTuple):
    """What the supervisor shows one robot at a step of the episode that `began` then."""

    began: float
    step: int
    numbers: Sequence[float] = ()
    """The team's readings side by side. An opponent gets the others' positions, and a scripted robot its action."""


REST = Percept(0.0, -1)
"""The percept that answers a pose between episodes, in lock-step."""


class Action(NamedTuple):
    """A robot's decision at a step. With no `numbers`, it asks for a percept that was lost."""

    began: float
    step: int
    sent: bool = False
    heard: int = 0
    """From how many teammates it has had a broadcast of this step."""
    numbers: Sequence[float] = ()


class Waypoint(NamedTuple):
    """The supervisor's answer to an action."""

    began: float
    step: int
    place: Sequence[float] = ()
    """Where to drive. If robots make their own it is empty, and in lock-step only says that all have heard."""


class Log(NamedTuple):
    """A robot's account of an episode, sent once when it is over."""

    began: float
    rows: np.ndarray
    """For each step: sent (0 or 1), ζ, the threshold and the belief `(x, y)` of each teammate. NaN if it missed it.

    Outside the team, rows hold only the first of these.
    """
