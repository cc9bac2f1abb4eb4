"""The `relay` node: `cmd_vel` for users' own drivers, which may have no timeout of their own."""

import sys
import time
from collections.abc import Sequence

from edi_marl_ros.hardware.devices.bridge import Guarded
from edi_marl_ros.hardware.devices.device import Reading
from edi_marl_ros.hardware.devices.topics import own_driver
from edi_marl_ros.hardware.setup.fleet import Part
from edi_marl_ros.hardware.setup.member import OwnDriver
from edi_marl_ros.nodes.graph.messages import Command
from edi_marl_ros.nodes.graph.node import serve
from edi_marl_ros.nodes.graph.topics import Bus


class OwnDrivers:
    """Users' drivers, as one device."""

    period = 0.04

    def __init__(self, bus: Bus, drivers: Sequence[OwnDriver]) -> None:
        self._senders = [bus.sender(own_driver(driver)) for driver in drivers]

    def exchange(self, commands: Sequence[Command]) -> list[Reading]:
        """Publish each command in its driver's type and scale."""
        for send, command in zip(self._senders, commands, strict=True):
            send((time.time(), command))
        return []

    def close(self) -> None:
        """Do nothing: the publishers end with their node."""


class RelayNode(Guarded):
    """The relay of this machine's robots."""

    def __init__(self) -> None:
        super().__init__("relay", clock=True)
        fleet, names = self.settings(Part).load()
        drivers = {name: driver for name in names if (driver := fleet.robots[name].driver)}
        self.drive(OwnDrivers(self, list(drivers.values())), list(drivers))


def main() -> int:
    """Run the node."""
    return serve(RelayNode)


if __name__ == "__main__":
    sys.exit(main())
