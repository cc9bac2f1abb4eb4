"""The `elisa3_bridge` node: every Elisa-3 on one base station."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

from edi_marl_ros.errors import UserError
from edi_marl_ros.hardware.devices.bridge import Bridge
from edi_marl_ros.hardware.devices.elisa3 import Station
from edi_marl_ros.hardware.setup.member import ADDRESSES
from edi_marl_ros.nodes.graph.node import serve
from edi_marl_ros.settings import Range, Settings


@dataclass(frozen=True)
class StationSettings(Settings):
    """The bridge's parameters."""

    robots: tuple[str, ...]
    """The robots' names, which are the namespaces of their topics."""
    addresses: Annotated[tuple[int, ...], ADDRESSES]
    """Their radio addresses, in the same order."""
    emulator: Annotated[int, Range(0, 65535)] = 0
    """The loopback port of an emulated station. 0 means the real one, on USB."""
    fleet: str = ""
    """A fleet file, whose stop, speed and fence then hold. Without one, any `cmd_vel` is obeyed."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not len(self.robots) == len(self.addresses) == len(set(self.robots)) == len(set(self.addresses)):
            raise UserError("robots and addresses must be lists of the same length, with nothing given twice")


class Elisa3Bridge(Bridge):
    """The one process that owns the station's USB interface."""

    def __init__(self) -> None:
        super().__init__("elisa3_bridge", clock=True)
        settings = self.settings(StationSettings)
        self.link(partial(Station, settings.addresses, settings.emulator), settings.robots, settings.fleet)


if __name__ == "__main__":
    serve(Elisa3Bridge)
