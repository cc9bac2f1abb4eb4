"""The `host` node: many simulated robots in one process, each as a `robot` node of its own."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.match import Lineup
from edi_marl_ros.nodes.graph.node import LoopNode, serve
from edi_marl_ros.nodes.robot import RobotNode
from edi_marl_ros.nodes.startup import processes

VISITS = 0.5
"""Seconds between two looks at a guest's parameter services. Waiting on all of them would slow every tick."""


@dataclass(frozen=True)
class HostSettings(Lineup):
    """The robots' parameters, and which robots play here."""

    guests: tuple[str, ...] = ()


class Guest(RobotNode):
    """A robot node inside a host process. It gets the host's parameters, and teammates' `state` through the host."""

    schema = HostSettings

    def __init__(self, host: "HostNode", arguments: list[str]) -> None:
        self.host = host
        super().__init__(cli_args=arguments)

    def listen(self, topic: topics.Topic[Any], callback: Callable[[Any], object], robot: str = "") -> None:
        """Share the host's subscription to a `state`, and subscribe to any other topic itself."""
        (self.host.share if topic.pattern == topics.STATE.pattern else super().listen)(topic, callback, robot)


class HostNode(LoopNode):
    """Gives its guests one DDS participant, and one subscription to each `state`. They share nothing else.

    Localhost discovery stops at 32 participants, and 64 robots would otherwise need 4,032 subscriptions.
    """

    def __init__(self) -> None:
        super().__init__("host")
        settings = self.settings(HostSettings)
        self.clock = settings.clock
        self._hearers: dict[str, list[Callable[[Any], object]]] = {}
        self.listen(topics.EPISODE, lambda _: None)  # It tells where the positions in `state` lie.
        for name in settings.guests:
            if not self.ending:
                self.guests.append(Guest(self, processes.robot(name, {}).within(self.root).arguments))
        self._visited = -math.inf

    def share(self, topic: topics.Topic[Any], callback: Callable[[Any], object], robot: str) -> None:
        """Have each of a robot's broadcasts passed to one more guest."""
        if robot not in self._hearers:
            self.listen(topic, partial(self._pass_on, robot), robot)
        self._hearers.setdefault(robot, []).append(callback)

    def advance(self) -> float:
        """Let every guest play."""
        if time.monotonic() > self._visited + VISITS:
            for guest in self.guests:
                guest.turn(0)
            self._visited = time.monotonic()
        return min((guest.advance() for guest in self.guests), default=math.inf)

    def destroy_node(self) -> None:
        """Destroy the guests' nodes too."""
        for guest in self.guests:
            guest.destroy_node()
        super().destroy_node()

    def _pass_on(self, robot: str, broadcast: Any) -> None:
        for hear in self._hearers[robot]:
            hear(broadcast)


if __name__ == "__main__":
    serve(HostNode)
