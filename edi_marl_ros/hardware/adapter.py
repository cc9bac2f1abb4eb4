"""The `adapter` node: a lab's camera, motion capture, localisation or odometry, as each robot's `pose`."""

import math
import time
from collections.abc import Callable
from functools import partial

from edi_marl_ros.hardware.devices import topics
from edi_marl_ros.hardware.devices.gate import Gate
from edi_marl_ros.hardware.floor.crosscheck import LAGS, CrossCheck
from edi_marl_ros.hardware.floor.locator import LOST, locator
from edi_marl_ros.hardware.floor.virtual import Virtual
from edi_marl_ros.hardware.setup.fleet import Fleet, Part
from edi_marl_ros.hardware.setup.wiring import miswired
from edi_marl_ros.nodes.graph.messages import UNDER_WAY, Pose
from edi_marl_ros.nodes.graph.node import PlainNode, serve
from edi_marl_ros.nodes.graph.pose_sources import listen_to_pose
from edi_marl_ros.nodes.graph.topics import ORIGIN, POSE, TROUBLE, Bus

POSE_PERIOD = 0.028
"""The least seconds between two poses that are passed on. More would only load the network."""
REPORT_PERIOD, WIRING_PERIOD = 0.1, 1.0


class Adapter:
    """Publishes one robot's `pose`. While that cannot be trusted it is NaN, and `trouble` says why."""

    def __init__(self, bus: Bus, fleet: Fleet, name: str, now: Callable[[], float] = time.monotonic) -> None:
        robot, self.bus, self.name, self.now = fleet.robots[name], bus, name, now
        self._locator, self._check = locator(fleet.arena, robot), CrossCheck(fleet.speed, fleet.latency)
        self._gate = Gate(bus, fleet, name, now)
        self._passed = self._sound = -math.inf
        self._show, self._tell = bus.sender(POSE, name), bus.sender(TROUBLE, name)
        self.wiring = self._said = ""
        if robot.by_odometry:
            bus.sender(ORIGIN, name)(time.time())

    def report(self) -> None:
        """Publish what is wrong, if anything is."""
        if trouble := self.wiring or self._locator.trouble or self._check.trouble or self._gate.trouble:
            self._tell(trouble)
            if trouble != self._said:
                self.bus.say(f"{self.name}: {trouble}")
        self._said = trouble

    def sighted(self, sighting: topics.Sighting) -> None:
        """Check a pose from the robot's source against its commands, and publish it."""
        now, stamp = self.now(), sighting.time or time.time()
        place = self._locator.locate(sighting.place, now) if math.isfinite(sum(sighting.place)) else LOST
        if abs(stamp - self._passed) < POSE_PERIOD:
            return
        # Robots of a stopped game may be carried about. Trouble holds until the game has stopped and late poses are in.
        if not self._check.trouble:
            self._sound = now
        if now - self._sound > LAGS[-1] or not (self._check.trouble or self._gate.phase in UNDER_WAY):
            self._check.forget()
        self._check.add(place, self._gate.command, now)
        self._passed, place = stamp, LOST if self._check.trouble else place
        self._show(Pose(stamp, *place))


class AdapterNode(PlainNode):
    """Runs an `Adapter` for each real robot of this machine, and a `Virtual` for each simulated one."""

    def __init__(self) -> None:
        super().__init__("adapter", clock=True)
        fleet, names = self.settings(Part).load()
        self.need_wall_clock()
        self.placement = fleet.arena.placement
        # A robot with software of its own may have a `base_link` in TF already, and a frame has only one parent.
        self.frames = {name: "tracked" for name, robot in fleet.robots.items() if robot.driver or " " in robot.pose}
        for name in names:
            if fleet.robots[name].virtual:
                self.create_timer(POSE_PERIOD, Virtual(self, fleet, name).roll)
            else:
                adapter = Adapter(self, fleet, name)
                self._connect(adapter, fleet)
                self.create_timer(REPORT_PERIOD, adapter.report)
                self.create_timer(WIRING_PERIOD, partial(self._inspect, adapter, fleet))

    def _connect(self, adapter: Adapter, fleet: Fleet) -> None:
        name = adapter.name
        if fleet.robots[name].by_odometry:
            self.listen(topics.wheels(fleet.robots[name]), adapter.sighted, name)
        else:
            listen_to_pose(self, fleet.source(name), lambda seen: adapter.sighted(topics.sighting(seen, fleet.arena)))

    def _inspect(self, adapter: Adapter, fleet: Fleet) -> None:
        adapter.wiring = miswired(self, fleet, adapter.name)


if __name__ == "__main__":
    serve(AdapterNode)
