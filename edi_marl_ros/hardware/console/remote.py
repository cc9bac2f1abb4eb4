"""The console's ROS side."""

import math
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from std_srvs.srv import Trigger

from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.messages import Status
from edi_marl_ros.nodes.graph.node import PlainNode, visit
from edi_marl_ros.nodes.graph.poses import FRESH, REPEAT

REASON = "from the console"


class RosRemote:
    """A `Remote` that stays connected to the supervisor, so that a stop has nothing to discover first."""

    def __init__(self, node: PlainNode) -> None:
        self._node, self._start, self._halt = node, node.create_client(Trigger, topics.START), node.sender(topics.HALT)
        self._status: Status | None = None
        self._heard = self._asked = -math.inf
        self._again = math.inf
        node.listen(topics.STATUS, self._hear)

    @property
    def status(self) -> Status | None:
        """The supervisor's last report, while it is fresh."""
        return self._status if time.monotonic() - self._heard < 3 * FRESH else None

    def start(self) -> None:
        """Call `/edi/start`."""
        self._again = math.inf
        self._start.call_async(Trigger.Request())

    def stop(self) -> None:
        """Ask for a stop, and go on asking until it is confirmed."""
        self._halt(REASON)
        self._asked = time.monotonic()
        self._again = self._asked + REPEAT

    def turn(self, timeout: float) -> None:
        """Take in reports, and repeat a stop that may have been lost."""
        self._node.turn(timeout)
        if time.monotonic() >= self._again:
            self._halt(REASON)
            self._again = time.monotonic() + REPEAT

    def _hear(self, status: Status) -> None:
        self._status, self._heard = status, time.monotonic()
        # A report that crossed the stop on its way may be older than a start that the stop is to undo.
        if not status.started and self._heard > self._asked + REPEAT:
            self._again = math.inf


@contextmanager
def connect(root: str = "") -> Iterator[RosRemote]:
    """Join the run in a namespace of this ROS domain, as its console."""
    with visit(f"console_{os.getpid()}", root or "/") as node:
        yield RosRemote(node)
