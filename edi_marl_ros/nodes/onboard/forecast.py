"""Steering on the clock, where a pose is old when it comes and a command takes time to reach the wheels."""

import cmath
import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from edi_marl_ros.game.rules import Game
from edi_marl_ros.nodes.graph.messages import STILL, Command, Pose
from edi_marl_ros.nodes.graph.poses import FRESH

DELAYS = np.linspace(0, 1, 101)
"""The seconds from a command to the pose that shows it, as they are tried."""
MEMORY = 0.995
"""The weight that a pose keeps for each later one."""
SURPRISE = 0.2
"""Radians beyond which a turn counts as a jump or a collision, and says nothing more of the delay."""


class Forecast:
    """Learns how long a command takes to show in the pose, and adds those that do not show yet (a Smith predictor).

    The delay is the one at which the commands best explain how the robot has turned, so no clocks need agree.
    Speeds are in the game's metres a real second.
    """

    def __init__(self, game: Game) -> None:
        self.game = game
        self._commands: deque[tuple[float, float, Command]] = deque()
        """When each command began, the radians commanded until then, and the command."""
        self._pose, self._arrived = Pose(-math.inf, 0.0, 0.0, 0.0), -math.inf
        self._misfit, self._lead = np.zeros(len(DELAYS)), np.zeros(2)

    def delay(self, latency: float) -> float:
        """Return the delay in seconds, which is at most `latency`."""
        return float(DELAYS[self._misfit[: DELAYS.searchsorted(latency + 1e-9)].argmin()])

    def commanded(self, now: float, command: Command) -> None:
        """Take in what the wheels are told. It must be called at least once in `FRESH`."""
        began, turned, (_, yaw_rate) = self._commands[-1] if self._commands else (now, 0.0, STILL)
        self._commands.append((now, turned + yaw_rate * (now - began), command))
        while self._commands[0][0] < now - DELAYS[-1] - 2 * FRESH:
            self._commands.popleft()

    def located(self, now: float, pose: Pose) -> None:
        """Take in a pose as it arrives."""
        if not math.isfinite(sum(pose)) or (gap := pose.time - self._pose.time) == 0:
            return
        if 0 < gap < FRESH and self._commands:
            times, turned, commands = zip(*self._commands, strict=True)
            times, turned = (*times, now), (*turned, turned[-1] + commands[-1][1] * (now - times[-1]))
            asked = np.interp(now - DELAYS, times, turned) - np.interp(now - gap - DELAYS, times, turned)
            error = math.remainder(pose.heading - self._pose.heading, math.tau) - asked
            self._misfit = MEMORY * self._misfit + np.minimum(abs(error), SURPRISE)
        self._pose, self._arrived = pose, now

    def pose(self, now: float, latency: float) -> tuple[np.ndarray, float]:
        """Return the position and heading at which a command that is given now will take effect."""
        since, point, heading = self._arrived - self.delay(latency), complex(*self._pose[1:3]), self._pose.heading
        ends = (*(began for began, _, _ in self._commands), now)[1:]
        for (began, _, (speed, yaw_rate)), end in zip(self._commands, ends, strict=True):
            if (seconds := end - max(began, since)) > 0:
                point += cmath.rect(speed * seconds, heading + yaw_rate * seconds / 2)
                heading += yaw_rate * seconds
        return np.clip([point.real, point.imag], -self.game.arena, self.game.arena), heading

    def steer(self, now: float, latency: float, waypoint: Sequence[float], tick: int) -> np.ndarray:
        """Return a tick's command in the game's units. The waypoint came from an old pose, so it moves on as far."""
        position, heading = self.pose(now, latency)
        if tick == 0:
            self._lead = position - self._pose[1:3]
        target = (waypoint + self._lead).clip(-self.game.arena, self.game.arena)
        return self.game.steer(position, np.array(heading), target, tick)
