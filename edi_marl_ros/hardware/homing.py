"""The `homing` node, which drives real robots to the starts where a simulator would put them."""

import time
from collections.abc import Sequence
from functools import partial

import numpy as np

from edi_marl_ros.hardware.floor.route import approach
from edi_marl_ros.hardware.setup.fleet import Part
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.messages import Pose
from edi_marl_ros.nodes.graph.node import LoopNode, serve
from edi_marl_ros.nodes.graph.poses import REPEAT, PoseHistory

MAX_SPEED = 0.2
"""The most at which robots drive to their starts, in m/s."""


class HomingNode(LoopNode):
    """Proposes commands. Each robot node follows them only between episodes, and through its guard.

    Its `robots` are all of the fleet's, in the game's order.
    """

    def __init__(self) -> None:
        super().__init__("homing", clock=True)
        fleet, names = self.settings(Part).load()
        self.placement = fleet.arena.placement
        bodies = [fleet.robots[name].body for name in names]
        self._arena, self._radii = fleet.arena, np.array([body.radius for body in bodies])
        self._speed = min(fleet.speed, MAX_SPEED, *(0.8 * body.wheels.top_speed for body in bodies))
        self._histories = [PoseHistory(fleet.speed) for _ in bodies]
        self._starts: Sequence[Sequence[float]] = ()
        self._phase, self._next = "", 0.0
        self._propose = [self.sender(topics.HOMING, name) for name in names]
        self.listen(topics.STARTS, partial(setattr, self, "_starts"))
        self.listen(topics.PHASE, partial(setattr, self, "_phase"))
        for name, history in zip(names, self._histories, strict=True):
            self.listen(topics.POSE, partial(self._track, history), name)
        self.advance = self._guide

    def _track(self, history: PoseHistory, pose: Pose) -> None:
        history.add(pose, time.monotonic())

    def _guide(self) -> float:
        if (now := time.monotonic()) >= self._next:
            self._next = now + REPEAT
            if self._phase == "homing" and len(self._starts) == len(self._histories):
                for propose, command in zip(self._propose, self._commands(now), strict=True):
                    propose(command)
        return self._next

    def _commands(self, now: float) -> np.ndarray:
        """Return everyone's command. A robot without a pose may be anywhere, so then nobody moves."""
        if not all(history.fresh(now) for history in self._histories):
            return np.zeros((len(self._histories), 2))
        pose = np.array([history.pose[1:] for history in self._histories])
        return approach(pose, np.array(self._starts)[:, :2], self._radii, self._arena.size / 2, self._speed)


if __name__ == "__main__":
    serve(HomingNode)
