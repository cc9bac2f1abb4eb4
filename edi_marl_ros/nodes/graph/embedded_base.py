"""The embedded base: the wheels of `diffdrive` behind the topics that every base has."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np

from edi_marl_ros.motion.drive import TICK, drive
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.match import SCALES, SPEEDS, STRETCHES, slips
from edi_marl_ros.nodes.graph.messages import Command, Pose
from edi_marl_ros.nodes.graph.poses import FRESH
from edi_marl_ros.settings import Settings
from edi_marl_ros.team.model_file import load

POSE_PERIOD = 0.02
"""Seconds between poses on the clock."""


@dataclass(frozen=True)
class Simulation(Settings):
    """The simulator's parameters. All but `speed` are those of the `Match`."""

    model: str = "tag"
    robots: int | None = None
    clock: bool = False
    stretch: Annotated[float, STRETCHES] = 1.0
    scale: Annotated[float, SCALES] = 1.0
    speed: Annotated[float, SPEEDS] = 0.0
    """The most times real time at which lock-step runs. 0 is flat out."""


class EmbeddedBase:
    """Simulates every robot's wheels: it takes commands and start poses, and publishes poses."""

    def __init__(self, bus: topics.Bus, simulation: Simulation, now: Callable[[], float] = time.monotonic) -> None:
        game = load(simulation.model).playing(robots=simulation.robots).game
        self.simulation, self.game, self._now = simulation, game, now
        self.pose, self.time = np.zeros((len(game.names), 3)), 0.0
        self._commands, self._following = np.zeros((2, len(game.names), 2))
        self._heard = np.full(len(game.names), -math.inf)
        self._starts: Sequence[Sequence[float]] = ()
        self._due = self._moved = now()
        self._poses, self._clock = [bus.sender(topics.POSE, name) for name in game.names], bus.sender(topics.CLOCK)
        for seat, name in enumerate(game.names):
            bus.listen(topics.SIM_CMD_VEL, partial(self._commanded, seat), name)
        bus.listen(topics.STARTS, partial(setattr, self, "_starts"))
        self._slips = slips(game)
        self._grips: list[np.ndarray] = []
        if self._slips:
            bus.listen(topics.GRIP, self._grips.append)
        self._publish(0.0, self._due)

    def advance(self) -> float:
        """Move on, and publish the poses if they are due."""
        return self._on_the_clock(self._now()) if self.simulation.clock else self._in_lock_step(self._now())

    def _in_lock_step(self, now: float) -> float:
        if self._heard.min() == -math.inf or (self._slips and not self._grips):
            return math.inf
        if now < self._due:
            return self._due
        seconds, speed = TICK * self.simulation.stretch, self.simulation.speed
        self._move(self._commands, seconds, self._grips.pop(0) if self._slips else 1.0)
        self._heard[:] = -math.inf
        self._publish(seconds / speed if speed else 0.0, now)
        return math.inf

    def _on_the_clock(self, now: float) -> float:
        self._move(self._following, now - self._moved)
        self._following, self._moved = self._commands * (now - self._heard < FRESH)[:, None], now
        if now >= self._due:
            self._publish(POSE_PERIOD, now)
        return self._due

    def _move(self, command: np.ndarray, seconds: float, grip: np.ndarray | float = 1.0) -> None:
        command = grip * self.game.wheels.clip(command / (self.simulation.scale, 1.0))
        self.pose[:, :2], self.pose[:, 2] = drive(self.pose[:, :2], self.pose[:, 2], command, seconds, self.game.arena)
        self.time += seconds
        if self._starts:
            self.pose[:], self._starts = self._starts, ()

    def _publish(self, period: float, now: float) -> None:
        self._due = max(self._due + period, now)
        for send, pose in zip(self._poses, self.pose.tolist(), strict=True):
            send(Pose(self.time, *pose))
        self._clock(self.time)

    def _commanded(self, seat: int, command: Command) -> None:
        self._commands[seat], self._heard[seat] = command, self._now()
