"""Simulation: every pose gets exactly one command, and nobody acts before hearing all that was said in the step.

Silence is not a message, and DDS keeps no order across topics. So each action says whether its robot sent and how many
teammates it had heard, a robot acts again whenever it hears more, and the supervisor answers once the counts agree.
"""

import math
from collections import deque
from collections.abc import Iterator

from edi_marl_ros.errors import UserError
from edi_marl_ros.game.drive import TICKS
from edi_marl_ros.nodes import topics
from edi_marl_ros.nodes.match import Match
from edi_marl_ros.nodes.messages import REST, STILL, Command, Pose
from edi_marl_ros.nodes.player import Player
from edi_marl_ros.nodes.referee import Referee
from edi_marl_ros.team.model import Model


class LockStepPlayer(Player):
    """A robot that waits for whatever it needs."""

    def __init__(self, bus: topics.Bus, model: Model, name: str) -> None:
        super().__init__(bus, model, name)
        self._owing = False
        self._script = self._play()
        bus.listen(topics.POSE, self._locate, name)

    def advance(self) -> float:
        """Go on until something is missing."""
        next(self._script)
        return math.inf

    def _play(self) -> Iterator[None]:
        while True:
            while not (self._owing and self.percept and (self.percept.step < 0 or self.percept.began == self.began)):
                yield
            if self.percept.step < 0:
                self.percept = None
                self._pay(STILL)
                continue
            self.sense(self.percept)
            while not self.answered:
                self.think()
                yield
            for tick in range(TICKS):
                while not self._owing:
                    yield
                self._pay(self.steer(tick))

    def _pay(self, command: Command) -> None:
        self._owing = False
        self.drive(command)

    def _locate(self, pose: Pose) -> None:
        if not self.tracker.add(pose) or max(abs(pose.x), abs(pose.y)) > self.match.fence:
            raise UserError(f"the simulation has lost {self.name}: its pose is {pose[1:]}")
        self._owing = True


class LockStepReferee(Referee):
    """A supervisor whose tick is one pose of every robot."""

    def __init__(self, bus: topics.Bus, match: Match) -> None:
        super().__init__(bus, match)
        self._queues: list[deque[Pose]] = [deque() for _ in self.names]
        self._script = self.script()

    def locate(self, seat: int, pose: Pose) -> None:
        """Queue a pose, since the base does not wait for the supervisor within a step."""
        self._queues[seat].append(pose)

    def advance(self) -> float:
        """Lift the barrier if all have heard, and play the ticks whose poses are in."""
        if len(self.actions) == len(self.names):
            sent, heard = zip(*(self.actions[seat].numbers[:2] for seat in range(self.game.predators)), strict=True)
            if all(own + others >= sum(sent) for own, others in zip(sent, heard, strict=True)):
                self.sheet.send[self.now.step] = sent
                self.answer()
        while all(self._queues) and not self.done:
            for tracker, queue in zip(self.trackers, self._queues, strict=True):
                tracker.add(queue.popleft())
            next(self._script, None)
        return math.inf

    def stop(self) -> None:
        """End the run."""
        self._script.close()

    def time(self) -> float:
        """Return the simulation's time."""
        return self.trackers[0].pose.time

    def rest(self) -> None:
        """Have every robot answer its pose by standing still."""
        for send in self.percepts:
            send(REST)

    def lost(self) -> list[bool]:
        """Return that no robot is lost."""
        return [False] * len(self.names)
