"""A robot in simulation: every pose gets exactly one command."""

import math
import time
from collections import deque
from collections.abc import Iterator

from edi_marl_ros.errors import UserError
from edi_marl_ros.motion.drive import TICKS
from edi_marl_ros.motion.spacing import Brake, Room
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.messages import STILL, Command, Pose
from edi_marl_ros.nodes.onboard.loop import RobotLoop
from edi_marl_ros.team.model import Model


class LockStepRobot(RobotLoop):
    """A robot that waits for each pose, percept and waypoint, so that a run never depends on timing."""

    def __init__(self, bus: topics.Bus, model: Model, name: str) -> None:
        super().__init__(bus, model, name)
        self._new_pose = False
        self._rooms: deque[Room] = deque()
        self._script = self._play()
        bus.listen(topics.ROOM, self._rooms.append, name)
        bus.listen(topics.POSE, self._locate, name)

    def advance(self) -> float:
        """Play until it has to wait for a message, and return when to be called again."""
        return next(self._script)

    def _play(self) -> Iterator[float]:
        while True:
            while not (self._new_pose and self.percept and (self.percept.step < 0 or self.percept.began == self.began)):
                yield math.inf
            if self.percept.step < 0:
                self.percept = None
                self._answer_pose(STILL)
                continue
            self.sense(self.percept)
            yield time.monotonic()  # Teammates have been speaking, and to hear them first saves deciding twice.
            while not self.answered:
                self.think()
                yield math.inf
            for tick in range(TICKS):
                while not self._new_pose or (self.brake and not self._rooms):
                    yield math.inf
                self._answer_pose(self._guard(self.steer(tick), self.step * TICKS + tick))

    def _guard(self, command: Command, tick: int) -> Command:
        """Guard a tick of an episode, on a clock that starts with it, since the rests between episodes vary."""
        now = tick * self.match.tick
        if self.brake:
            self.brake = self.brake if tick else Brake(self.brake.spacing)
            self.brake.give(now, self._rooms.popleft())
        return self.guarded(command, now, now)

    def _answer_pose(self, command: Command) -> None:
        self._new_pose = False
        self.drive(command)

    def _locate(self, pose: Pose) -> None:
        if not self.history.add(pose) or max(abs(pose.x), abs(pose.y)) > self.fence:
            raise UserError(f"the simulation has lost {self.name}: its pose is {pose[1:]}")
        self._new_pose = True
