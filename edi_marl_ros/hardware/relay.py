"""The `relay` node: `cmd_vel` for users' own drivers, which may have no timeout of their own."""

from dataclasses import replace
from functools import partial

from edi_marl_ros.hardware.devices.bridge import DeviceNode
from edi_marl_ros.hardware.devices.own_drivers import OwnDrivers, spare
from edi_marl_ros.hardware.setup.fleet import Part
from edi_marl_ros.nodes.graph.node import serve


class RelayNode(DeviceNode):
    """Passes on `cmd_vel` for each of this machine's robots that has a `driver`, with a bridge's stops."""

    def __init__(self) -> None:
        super().__init__("relay", clock=True)
        part = self.settings(Part)
        fleet, names = part.load()
        drivers = {name: driver for name in names if (driver := fleet.robots[name].driver)}
        own = list(drivers.values())
        # The deadman gets no remappings, so it is told where they lead.
        remapped = [replace(driver, topic=self.resolve_topic_name(driver.topic)) for driver in own]
        self.drive(OwnDrivers(self, own), list(drivers), part.fleet, partial(spare, remapped))


if __name__ == "__main__":
    serve(RelayNode)
