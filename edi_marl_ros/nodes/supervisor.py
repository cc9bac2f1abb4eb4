"""The `supervisor` node: episodes, percepts, waypoints and records."""

import math
import os
import time
from functools import partial

from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.graph.node import LoopNode, serve
from edi_marl_ros.nodes.startup import processes
from edi_marl_ros.nodes.supervision.clocked import ClockedSupervisor
from edi_marl_ros.nodes.supervision.lockstep import LockStepSupervisor

QUIET, NEWCOMER = 1.0, 10.0
"""Seconds of listening for another machine's supervisor before speaking, and of giving way to one found late."""
ALONE = "no robot's node has been found; all need the same ROS_DOMAIN_ID and middleware, and rmw_zenoh needs a router"


class SupervisorNode(LoopNode):
    """Runs the `Supervisor`, unless its namespace has one. On the clock it serves `/edi/start` and `/edi/stop`."""

    def __init__(self) -> None:
        super().__init__("supervisor")
        match = self.settings(Match)
        self.clock, self._lock = match.clock, processes.lock("supervisor", self.root)
        self._exposed = self.clock or os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") != "LOCALHOST"
        if self._exposed:
            time.sleep(QUIET)
            if self._supervisors():
                raise processes.occupied()
        self.supervisor = supervisor = ClockedSupervisor(self, match) if self.clock else LockStepSupervisor(self, match)
        self.advance, self._settled = supervisor.advance, time.monotonic() + NEWCOMER
        self._lonely = self._settled
        self.say(f"recording in {supervisor.run.folder}")
        if isinstance(supervisor, ClockedSupervisor):
            self.offer(topics.START, supervisor.start, "started")
            self.offer(topics.STOP, partial(supervisor.halt, f"by {self.root}/{topics.STOP}"), "stopped")
            if not match.autostart:
                self.say(f"the robots stand still until Space in the console, or a call of {self.root}/{topics.START}")

    def turn(self, timeout: float = 0.1) -> None:
        """Supervise until the last episode is recorded."""
        if self._exposed and time.monotonic() < self._settled and self._supervisors() > 1:
            raise processes.occupied()
        if time.monotonic() > self._lonely:
            self._lonely = math.inf
            if not any(self.count_subscribers(topics.PERCEPT.name(name, self.root)) for name in self.supervisor.names):
                self.get_logger().warning(ALONE)
        super().turn(timeout)
        self.done = self.supervisor.done

    def destroy_node(self) -> None:
        """Keep the last episode, and stop real robots at once, not only when they miss the supervisor."""
        self.supervisor.stop()
        super().destroy_node()

    def _supervisors(self) -> int:
        return self.count_publishers(topics.EPISODE.name(root=self.root))


if __name__ == "__main__":
    serve(SupervisorNode)
