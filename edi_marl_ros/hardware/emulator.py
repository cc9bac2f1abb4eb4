"""The `emulator` node: a fleet's devices and its motion capture, for a rehearsal without robots."""

import math
import random
import signal
import time
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import combinations

from edi_marl_ros.errors import UserError
from edi_marl_ros.hardware.devices import topics
from edi_marl_ros.hardware.devices.device import FAREWELL
from edi_marl_ros.hardware.devices.firmware import Chassis, Elisa3Station, EPuck2
from edi_marl_ros.hardware.floor.place import Place
from edi_marl_ros.hardware.setup.fleet import Fleet, Part
from edi_marl_ros.nodes.graph.node import PlainNode, serve
from edi_marl_ros.nodes.graph.topics import Bus

MOCAP_PERIOD = 0.03
MOCAP_NOISE = 0.0002


class Floor(ExitStack):
    """Emulated robots and their motion capture. Robots that touch are reported, and pass through each other."""

    def __init__(self, bus: Bus, fleet: Fleet, names: Sequence[str]) -> None:
        super().__init__()
        if not fleet.emulator:
            raise UserError("the fleet file must name a port for the emulator, as in `emulator: 21050`")
        self.bus, self.fleet, self._random = bus, fleet, random.Random(0)
        self.contacts, self.least_gap = 0, math.inf
        """How often two bodies have met, and the least metres between any two."""
        self._touching: set[tuple[str, str]] = set()
        self.robots: dict[str, Chassis] = {}
        self.cameras = {}
        elisas = {}
        for name in (name for name in names if not fleet.robots[name].virtual):
            robot, link, start = fleet.robots[name], fleet.link(name), fleet.start(name)
            if isinstance(link, int):
                self.robots[name] = elisas[link] = Chassis(start, Elisa3Station.TRACK)
            else:
                self.robots[name] = Chassis(start, EPuck2.TRACK)
                self.enter_context(EPuck2(self.robots[name], link[1]))
            if robot.filmed:
                self.cameras[name] = bus.sender(topics.mocap(fleet.marker_topic(name), fleet.arena))
        if elisas:
            self.enter_context(Elisa3Station(elisas, fleet.emulator))

    def film(self) -> None:
        """Publish where each marker is, and look for contacts."""
        self._feel()
        for name, show in self.cameras.items():
            marker = self.robots[name].place.then(Place.in_degrees(*self.fleet.robots[name].marker))
            noise = Place(*(self._random.gauss(0, MOCAP_NOISE) for _ in Place._fields))
            show(topics.Sighting(time.time(), self.fleet.arena.frame.then(marker).then(noise)))

    def _feel(self) -> None:
        before, self._touching = self._touching, set()
        for one, other in combinations(self.robots, 2):
            gap = abs(self.robots[one].place.point - self.robots[other].place.point)
            gap -= self.fleet.robots[one].body.radius + self.fleet.robots[other].body.radius
            self.least_gap = min(self.least_gap, gap)
            if gap < 0:
                self._touching.add((one, other))
        for one, other in sorted(self._touching - before):
            self.contacts += 1
            self.bus.say(f"contact {self.contacts}: {one} and {other} touch")


class EmulatorNode(PlainNode):
    """Runs a `Floor` with this machine's robots, and reports their contacts when it ends."""

    def __init__(self) -> None:
        for number in (signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU):
            signal.signal(number, signal.SIG_IGN)  # A terminal cannot suspend real robots either.
        super().__init__("emulator", clock=True)
        self.floor = Floor(self, *self.settings(Part).load())
        self.create_timer(MOCAP_PERIOD, self.floor.film)

    def destroy_node(self) -> None:
        """Switch the robots off, once bridges that end with it have sent their last stop."""
        if (floor := self.floor).least_gap < math.inf:
            self.say(f"{floor.contacts} contacts; the least gap between two robots was {1000 * floor.least_gap:.1f} mm")
        time.sleep(2 * FAREWELL)
        self.floor.close()
        super().destroy_node()


if __name__ == "__main__":
    serve(EmulatorNode)
