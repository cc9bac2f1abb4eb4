"""Steering a robot whose wheels follow their commands late."""

import math
from collections.abc import Sequence

import numpy as np

from edi_marl_ros.game.rules import Game
from edi_marl_ros.motion.drive import TICK, drive
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.graph.messages import Pose
from edi_marl_ros.team.robot import Robot

MEMORY = 0.99
"""The weight that a tick keeps for each later one."""
PRIOR = 20.0
"""Squared changes of yaw rate, in (rad/s)², that count as evidence of no lag."""
NEGLIGIBLE = 0.05


class Lag:
    """Learns by what share of a tick commands are late, and steers that far ahead (a Smith predictor).

    A late robot turns by a mix of its last two commands; least squares on its heading gives the mix. Without this,
    one tick of lag makes Algorithm 3 weave. Commands are in the game's units.
    """

    def __init__(self, game: Game) -> None:
        self.game = game
        self._command = self._earlier = self._lead = np.zeros(2)
        self._pose = Pose(-math.inf, 0.0, 0.0, 0.0)
        self._product = self._square = 0.0

    @property
    def share(self) -> float:
        """The lag as a share of a tick."""
        share = min(self._product / (self._square + PRIOR), 1.0)
        return share if share > NEGLIGIBLE else 0.0

    def steer(self, pose: Pose, waypoint: Sequence[float], tick: int, stretch: float) -> np.ndarray:
        """Return a tick's command, for the pose at which it will take effect.

        The waypoint moves on as far as the robot does before the step's first command takes effect. Otherwise a late
        robot would arrive early at every step, and so cover a tenth less ground than a prompt one.
        """
        self._learn(pose, stretch)
        position, heading, target = np.array(pose[1:3]), np.array(pose.heading), np.array(waypoint)
        if share := self.share:
            position, heading = drive(position, heading, self._earlier, share * TICK, self.game.arena)
            if tick == 0:
                self._lead = position - pose[1:3]
            target = (target + self._lead).clip(-self.game.arena, self.game.arena)
        self._command = self.game.steer(position, heading, target, tick)
        return self._command

    def drive(self, robot: Robot, pose: Pose, match: Match) -> np.ndarray:
        """Return a tick's command from `Robot.drive`, for a robot that keeps apart from teammates by their messages.

        On real wheels it drives from the predicted pose, and its guard allows for the rest of the match's latency.
        """
        position, heading = np.array(pose[1:3]), np.array(pose.heading)
        if not (match.clock or match.radii):
            return np.array(robot.drive(position, pose.heading))
        self._learn(pose, match.stretch)
        position, heading = drive(position, heading, self._earlier, self.share * TICK, self.game.arena)
        unforeseen = max(match.latency / match.stretch - self.share * TICK, 0.0)
        swing = min(abs(self._earlier[1]) * unforeseen, math.pi)
        self._command = np.array(robot.drive(position, float(heading), seconds=TICK + unforeseen, swing=swing))
        return self._command

    def _learn(self, pose: Pose, stretch: float) -> None:
        gap = (pose.time - self._pose.time) / stretch
        if not 0 <= gap < 1.5 * TICK:
            self._pose, self._earlier = pose, np.zeros(2)
        elif gap > 0.5 * TICK:
            turned = math.remainder(pose.heading - self._pose.heading, math.tau) / gap
            change, surplus = self._earlier[1] - self._command[1], turned - self._command[1]
            if abs(surplus) < 2 * abs(change):  # More than that is a jump or a collision, and no lag.
                self._product = MEMORY * self._product + change * surplus
                self._square = MEMORY * self._square + change**2
            self._pose, self._earlier = pose, self._command
