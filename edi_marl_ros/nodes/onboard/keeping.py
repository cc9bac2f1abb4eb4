"""Driving a robot that keeps apart from its teammates by their messages alone."""

import math

import numpy as np

from edi_marl_ros.motion.drive import TICK, drive
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.graph.messages import Pose
from edi_marl_ros.nodes.onboard.lag import Lag
from edi_marl_ros.team.robot import Robot


class Keeping(Lag):
    """Leaves each command to `Robot.drive`, and tells it how late real wheels are. Commands are in the game's units."""

    def __init__(self, robot: Robot) -> None:
        super().__init__(robot.game)
        self.robot = robot

    def command(self, pose: Pose, match: Match) -> np.ndarray:
        """Return a tick's command, for the pose at which it will take effect. Call it once a tick."""
        position, heading = np.array(pose[1:3]), np.array(pose.heading)
        if not (match.clock or match.radii):
            return np.array(self.robot.drive(position, pose.heading))
        self._learn(pose, match.stretch)
        position, heading = drive(position, heading, self._earlier, self.share * TICK, self.game.arena)
        unforeseen = max(match.latency / match.stretch - self.share * TICK, 0.0)
        swing = min(abs(self._earlier[1]) * unforeseen, math.pi)
        self._command = np.array(self.robot.drive(position, float(heading), seconds=TICK + unforeseen, swing=swing))
        return self._command
