"""The `adapter` node: a lab's pose sources and own drivers, in the game's terms."""

import math
import sys
import time
from dataclasses import dataclass

from edi_marl_ros.config import Settings
from edi_marl_ros.errors import unknown
from edi_marl_ros.hardware import topics
from edi_marl_ros.hardware.device import FAREWELL, Watchdog
from edi_marl_ros.hardware.fleet import Fleet, load_fleet
from edi_marl_ros.hardware.locator import LOST, locator
from edi_marl_ros.nodes.clocked import REPEAT
from edi_marl_ros.nodes.messages import STILL, Command, Pose
from edi_marl_ros.nodes.shell import Driven, serve
from edi_marl_ros.nodes.topics import CMD_VEL, POSE, Bus

POSE_PERIOD = 0.028
"""The least time between two poses that are passed on. More would only load the radio."""


@dataclass(frozen=True)
class Part(Settings):
    """The robots of a fleet that one machine serves."""

    fleet: str
    robots: tuple[str, ...] = ()
    """By default all."""

    def load(self) -> tuple[Fleet, list[str]]:
        """Return the fleet and these robots' names."""
        fleet = load_fleet(self.fleet)
        for name in set(self.robots) - set(fleet.names):
            raise unknown("robot", name, fleet.names)
        return fleet, list(self.robots or fleet.names)


class Adapter:
    """Publishes one robot's `pose`, and passes its `cmd_vel` to a user's driver under a watchdog."""

    def __init__(self, bus: Bus, fleet: Fleet, name: str) -> None:
        robot, self.bus, self.name, self.scale = fleet.robots[name], bus, name, fleet.arena.scale
        self._locator, self._watchdog, self._passed = locator(fleet.arena, robot), Watchdog(), -math.inf
        self._show = bus.sender(POSE, name)
        self._drive = bus.sender(topics.own_driver(robot.driver)) if robot.driver else None
        wheels = topics.odometry(robot.driver.odometry) if robot.driver else topics.odometry()
        bus.listen(wheels if robot.by_odometry else topics.mocap(robot.pose, fleet.arena), self._sighted, name)
        bus.listen(CMD_VEL, self.command, name)

    def command(self, command: Command) -> None:
        """Take a command and pass it on at once."""
        self._watchdog.feed(command)
        self.repeat()

    def repeat(self) -> None:
        """Give the user's driver, which may have no timeout, the command in force."""
        if self._drive:
            self._drive((time.time(), self._watchdog.command))

    def _sighted(self, sighting: topics.Sighting) -> None:
        place, trouble, stamp = LOST, self._locator.trouble, sighting.time or time.time()
        if math.isfinite(sum(sighting.place)):
            place = self._locator.locate(sighting.place, any(self._watchdog.command), time.monotonic())
        if self._locator.trouble not in ("", trouble):
            self.bus.say(f"{self.name}: {self._locator.trouble}")
        if abs(stamp - self._passed) >= POSE_PERIOD:
            self._passed = stamp
            self._show(Pose(stamp, place.x / self.scale, place.y / self.scale, place.heading))


class AdapterNode(Driven):
    """The adapters of this machine's robots."""

    def __init__(self) -> None:
        super().__init__("adapter", clock=True)
        fleet, names = self.settings(Part).load()
        self.adapters = [Adapter(self, fleet, name) for name in names]
        self._repeat = 0.0
        self.advance = self._keep_watch

    def destroy_node(self) -> None:
        """Stop the users' drivers on the way out, and stay until they can have heard it."""
        for adapter in self.adapters:
            adapter.command(STILL)
        time.sleep(FAREWELL)
        super().destroy_node()

    def _keep_watch(self) -> float:
        if (now := time.monotonic()) >= self._repeat:
            self._repeat = now + REPEAT
            for adapter in self.adapters:
                adapter.repeat()
        return self._repeat


def main() -> int:
    """Run the node."""
    return serve(AdapterNode)


if __name__ == "__main__":
    sys.exit(main())
