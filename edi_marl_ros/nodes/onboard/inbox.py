"""Teammates' broadcasts on their way to a robot's mind: checked, then passed through the link model."""

import math
from collections import deque
from collections.abc import Iterator, Sequence

from edi_marl_ros.comm.link import lost
from edi_marl_ros.comm.message import Message
from edi_marl_ros.game.rules import Game
from edi_marl_ros.nodes.graph.messages import Broadcast, Episode


class Inbox:
    """Holds each broadcast until its step has come, since a teammate may be a little ahead."""

    def __init__(self, game: Game, seat: int, teammates: Sequence[str]) -> None:
        self.game, self.seat, self.teammates = game, seat, teammates
        self.dropped = 0
        """Broadcasts that were not finite, beyond the fence, out of order or of another episode."""
        self._arrived: deque[tuple[str, Broadcast]] = deque(maxlen=1000)

    def begin(self, episode: Episode) -> None:
        """Start on an episode, with the outages that `evaluate` draws for it."""
        match, game, numbers = episode.match, self.game, range(episode.number, episode.number + 1)
        self._episode, self._latest = episode, dict.fromkeys(self.teammates, -1)
        self._lost = lost(match.link, match.seed, numbers, game.steps, game.robots)[:, 0, self.seat].copy()
        self._stood: dict[int, Sequence[float]] = {}
        self._delayed: list[Message] = []

    def stood(self, step: int, position: Sequence[float]) -> None:
        """Note where the robot was at a step, which decides what is in the link's range."""
        self._stood[step] = self._position = position

    def put(self, sender: str, broadcast: Broadcast) -> None:
        """Take a broadcast off the wire."""
        self._arrived.append((sender, broadcast))

    def heard(self, step: int) -> int:
        """Return how many teammates' broadcasts of this step have come, whatever the link model made of them."""
        return sum(latest == step for latest in self._latest.values())

    def due(self, step: int) -> list[Message]:
        """Return the messages that reach the robot by this step, once."""
        self._delayed += self._check(step)
        last = step - self._episode.match.delay
        due = [message for message in self._delayed if message.step <= last]
        self._delayed = [message for message in self._delayed if message.step > last]
        return due

    def _check(self, now: int) -> Iterator[Message]:
        for _ in range(len(self._arrived)):
            sender, (time, values) = entry = self._arrived.popleft()
            step = self._episode.step_at(time)
            if now < step < self.game.steps:
                self._arrived.append(entry)
            elif self._latest[sender] < step <= now and self._sound(values):
                self._latest[sender] = step
                if self._carried(sender, step, values[:2]):
                    yield Message(sender, step, values)
            else:
                self.dropped += 1

    def _sound(self, values: Sequence[float]) -> bool:
        whole = len(values) >= self.game.shapes.message.size and math.isfinite(sum(values))
        return whole and max(map(abs, values[:2])) <= self._episode.match.fence * self.game.arena

    def _carried(self, sender: str, step: int, position: Sequence[float]) -> bool:
        reach = self._episode.match.range
        in_range = reach is None or math.dist(position, self._stood.get(step, self._position)) <= reach
        return in_range and not self._lost[step, self.teammates.index(sender)]
