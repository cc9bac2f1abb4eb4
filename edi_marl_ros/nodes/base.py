"""The embedded base: the wheels of `diffdrive` behind the topics that every base has."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np

from edi_marl_ros.config import Settings
from edi_marl_ros.game.drive import TICK, drive
from edi_marl_ros.nodes import topics
from edi_marl_ros.nodes.match import SCALES, SPEEDS, STRETCHES
from edi_marl_ros.nodes.messages import STILL, Command, Pose
from edi_marl_ros.nodes.tracker import FRESH
from edi_marl_ros.team.model_file import load

POSE_PERIOD = 0.02
"""Seconds between poses on the clock."""


@dataclass(frozen=True)
class Simulation(Settings):
    """The simulator's parameters. All but `speed` are those of the `Match`."""

    model: str = "tag"
    clock: bool = False
    stretch: Annotated[float, STRETCHES] = 1.0
    scale: Annotated[float, SCALES] = 1.0
    speed: Annotated[float, SPEEDS] = 0.0
    """The most times real time at which lock-step runs. 0 is flat out."""


class EmbeddedBase:
    """Takes commands and start poses, and gives poses."""

    def __init__(self, bus: topics.Bus, simulation: Simulation, clock: Callable[[], float] = time.monotonic) -> None:
        game = load(simulation.model).game
        self.simulation, self.wheels, self._now = simulation, game.wheels, clock
        self.pose, self.time = np.zeros((len(game.names), 3)), 0.0
        self._commands: dict[int, tuple[Command, float]] = {}
        self._starts: Sequence[Sequence[float]] = ()
        self._due = clock()
        self._poses, self._clock = [bus.sender(topics.POSE, name) for name in game.names], bus.sender(topics.CLOCK)
        for seat, name in enumerate(game.names):
            bus.listen(topics.SIM_CMD_VEL, partial(self._commanded, seat), name)
        bus.listen(topics.STARTS, partial(setattr, self, "_starts"))
        self._publish()

    def advance(self) -> float:
        """Move on if it is time and, in lock-step, every robot has answered its pose."""
        simulation, now, robots = self.simulation, self._now(), len(self.pose)
        if not simulation.clock and len(self._commands) < robots:
            return math.inf
        if now < self._due:
            return self._due
        if simulation.clock:
            seconds = period = POSE_PERIOD
            orders = {seat: command for seat, (command, heard) in self._commands.items() if now - heard < FRESH}
        else:
            seconds = TICK * simulation.stretch
            period = seconds / simulation.speed if simulation.speed else 0.0
            orders, self._commands = {seat: command for seat, (command, _) in self._commands.items()}, {}
        self._move(np.array([orders.get(seat, STILL) for seat in range(robots)]), seconds)
        self._publish()
        self._due = max(self._due + period, now - FRESH)
        return self._due if simulation.clock else math.inf

    def _move(self, command: np.ndarray, seconds: float) -> None:
        command = self.wheels.clip(command / (self.simulation.scale, 1.0))
        self.pose[:, :2], self.pose[:, 2] = drive(self.pose[:, :2], self.pose[:, 2], command, seconds)
        self.time += seconds
        if self._starts:
            self.pose[:], self._starts = self._starts, ()

    def _publish(self) -> None:
        for send, pose in zip(self._poses, self.pose.tolist(), strict=True):
            send(Pose(self.time, *pose))
        self._clock(self.time)

    def _commanded(self, seat: int, command: Command) -> None:
        self._commands[seat] = command, self._now()
