"""A `Device` that passes commands on to users' own ROS drivers."""

import os
import time
from collections.abc import Sequence

import rclpy

from edi_marl_ros.hardware.devices.device import Reading
from edi_marl_ros.hardware.devices.topics import own_driver
from edi_marl_ros.hardware.setup.member import OwnDriver
from edi_marl_ros.nodes.graph.messages import Command
from edi_marl_ros.nodes.graph.node import PlainNode
from edi_marl_ros.nodes.graph.topics import Bus


class OwnDrivers:
    """Publishes on each driver's command topic."""

    period = 0.04

    def __init__(self, bus: Bus, drivers: Sequence[OwnDriver]) -> None:
        self._bus, self._topics = bus, [driver.topic for driver in drivers]
        self._senders = [bus.sender(own_driver(driver)) for driver in drivers]

    def __str__(self) -> str:
        return ", ".join(self._topics)

    def exchange(self, commands: Sequence[Command]) -> list[Reading]:
        """Publish each command in its driver's type and scale."""
        for send, command in zip(self._senders, commands, strict=True):
            send((time.time(), command))
        return []

    def close(self) -> None:
        """Do nothing: the publishers end with their node."""


def spare(drivers: Sequence[OwnDriver]) -> OwnDrivers:
    """Reach the drivers from a node of its own, for the relay's deadman."""
    rclpy.init(args=[])
    return OwnDrivers(PlainNode(f"deadman_{os.getpid()}", clock=True), drivers)
