"""The `epuck2_bridge` node: one e-puck2 over WiFi, named by its namespace."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

from edi_marl_ros.hardware.devices.bridge import Bridge
from edi_marl_ros.hardware.devices.epuck2 import PORT, Connection
from edi_marl_ros.hardware.setup.member import ADDRESSES
from edi_marl_ros.nodes.graph.node import serve
from edi_marl_ros.settings import Settings


@dataclass(frozen=True)
class EPuck2Settings(Settings):
    """The bridge's parameters. `host` and `port` are the robot's on the WiFi."""

    host: str
    port: Annotated[int, ADDRESSES] = PORT
    fleet: str = ""
    """A fleet file, whose stop, speed and fence then hold. Without one, any `cmd_vel` is obeyed."""


class EPuck2Bridge(Bridge):
    """Holds the one TCP connection that an e-puck2 accepts."""

    def __init__(self) -> None:
        super().__init__("epuck2_bridge", clock=True, of_robot=True)
        settings = self.settings(EPuck2Settings)
        self.link(partial(Connection, settings.host, settings.port), [self.robot], settings.fleet)


if __name__ == "__main__":
    serve(EPuck2Bridge)
