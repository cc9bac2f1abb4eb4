"""The supervisor in simulation: nobody acts before hearing all that was said in the step.

Silence is not a message, and DDS keeps no order across topics. So each action says whether its robot sent and how many
teammates it had heard, a robot acts again whenever it hears more, and the supervisor answers once the counts agree.
"""

import math
from collections import deque

import numpy as np

from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.match import Match, slips
from edi_marl_ros.nodes.graph.messages import REST, Pose
from edi_marl_ros.nodes.supervision.episodes import Supervisor


class LockStepSupervisor(Supervisor):
    """A supervisor whose tick is one pose of every robot."""

    def __init__(self, bus: topics.Bus, match: Match) -> None:
        super().__init__(bus, match)
        self._queues: list[deque[Pose]] = [deque() for _ in self.names]
        self._script, self._tick = self.script(), -1
        self._send_grip = bus.sender(topics.GRIP) if slips(self.game) else None

    def locate(self, seat: int, pose: Pose) -> None:
        """Queue a pose, since the base does not wait for the supervisor within a step."""
        self._queues[seat].append(pose)

    def advance(self) -> float:
        """Lift the barrier if all have heard, and play the ticks whose poses are in."""
        if len(self.actions) == len(self.names):
            team = [self.actions[seat] for seat in range(self.game.robots)]
            sent = [action.sent for action in team]
            if all(action.sent + action.heard >= sum(sent) for action in team):
                self.recorder.send[self.current.step] = sent
                self.answer()
        while all(self._queues) and not self.done:
            for history, queue in zip(self.histories, self._queues, strict=True):
                history.add(queue.popleft())
            next(self._script, None)
            self._tick = self._tick + 1 if self.phase == "playing" else -1
            if self._send_grip:
                grip = self.game.task.grip(self.state) if self._tick >= 0 else None
                self._send_grip(np.ones((len(self.names), 2)) if grip is None else grip)
            if self.rooms and self._tick >= 0:
                self.rooms.tell_all(self._tick)
        return math.inf

    def stop(self) -> None:
        """End the run."""
        self._script.close()

    def time(self) -> float:
        """Return the simulation's time."""
        return self.histories[0].pose.time

    def rest(self) -> None:
        """Have every robot answer its pose by standing still."""
        for send in self.percepts:
            send(REST)

    def lost(self) -> list[bool]:
        """Return that no robot is lost."""
        return [False] * len(self.names)
