"""The `adapter` node: a lab's motion capture and odometry, as poses in the game's terms."""

import math
import sys
import time

from edi_marl_ros.hardware.devices import topics
from edi_marl_ros.hardware.devices.device import Watchdog
from edi_marl_ros.hardware.floor.locator import LOST, locator
from edi_marl_ros.hardware.floor.virtual import Virtual
from edi_marl_ros.hardware.setup.fleet import Fleet, Part
from edi_marl_ros.nodes.graph.messages import Pose
from edi_marl_ros.nodes.graph.node import PlainNode, serve
from edi_marl_ros.nodes.graph.topics import CMD_VEL, POSE, Bus

POSE_PERIOD = 0.028
"""The least time between two poses that are passed on. More would only load the radio."""


class Adapter:
    """Publishes one robot's `pose`."""

    def __init__(self, bus: Bus, fleet: Fleet, name: str) -> None:
        robot, self.bus, self.name, self.scale = fleet.robots[name], bus, name, fleet.arena.scale
        self._locator, self._watchdog, self._passed = locator(fleet.arena, robot), Watchdog(), -math.inf
        self._show = bus.sender(POSE, name)
        wheels = topics.odometry(robot.driver.odometry) if robot.driver else topics.odometry()
        bus.listen(wheels if robot.by_odometry else topics.mocap(fleet.camera(name), fleet.arena), self._sighted, name)
        bus.listen(CMD_VEL, self._watchdog.feed, name)

    def _sighted(self, sighting: topics.Sighting) -> None:
        place, trouble, stamp = LOST, self._locator.trouble, sighting.time or time.time()
        if math.isfinite(sum(sighting.place)):
            place = self._locator.locate(sighting.place, any(self._watchdog.command), time.monotonic())
        if self._locator.trouble not in ("", trouble):
            self.bus.say(f"{self.name}: {self._locator.trouble}")
        if abs(stamp - self._passed) >= POSE_PERIOD:
            self._passed = stamp
            self._show(Pose(stamp, place.x / self.scale, place.y / self.scale, place.heading))


class AdapterNode(PlainNode):
    """The poses of this machine's robots, real or virtual."""

    def __init__(self) -> None:
        super().__init__("adapter", clock=True)
        fleet, names = self.settings(Part).load()
        for name in names:
            if fleet.robots[name].virtual:
                self.create_timer(POSE_PERIOD, Virtual(self, fleet, name).roll)
            else:
                Adapter(self, fleet, name)


def main() -> int:
    """Run the node."""
    return serve(AdapterNode)


if __name__ == "__main__":
    sys.exit(main())
