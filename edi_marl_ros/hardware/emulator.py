"""The `emulator` node: a fleet's devices and its motion capture, for a rehearsal without robots."""

import random
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack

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
    """Emulated robots that pass through each other, and the cameras above them."""

    def __init__(self, bus: Bus, fleet: Fleet, names: Sequence[str]) -> None:
        super().__init__()
        if not fleet.emulator:
            raise UserError("the fleet file must name a port for the emulator, as in `emulator: 21050`")
        self.fleet, self._random = fleet, random.Random(0)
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
                self.cameras[name] = bus.sender(topics.mocap(fleet.camera(name), fleet.arena))
        if elisas:
            self.enter_context(Elisa3Station(elisas, fleet.emulator))

    def film(self) -> None:
        """Publish where each marker is."""
        for name, show in self.cameras.items():
            marker = self.robots[name].place.then(Place.in_degrees(*self.fleet.robots[name].marker))
            noise = Place(*(self._random.gauss(0, MOCAP_NOISE) for _ in Place._fields))
            show(topics.Sighting(time.time(), self.fleet.arena.frame.then(marker).then(noise)))


class EmulatorNode(PlainNode):
    """A `Floor` with this machine's robots."""

    def __init__(self) -> None:
        super().__init__("emulator", clock=True)
        self.floor = Floor(self, *self.settings(Part).load())
        self.create_timer(MOCAP_PERIOD, self.floor.film)

    def destroy_node(self) -> None:
        """Switch the robots off, once bridges that end with it have sent their last stop."""
        time.sleep(2 * FAREWELL)
        self.floor.close()
        super().destroy_node()


def main() -> int:
    """Run the node."""
    return serve(EmulatorNode)


if __name__ == "__main__":
    sys.exit(main())
