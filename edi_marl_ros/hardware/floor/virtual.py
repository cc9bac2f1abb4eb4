"""A robot that exists only in the game, for a lab that has fewer than the game needs."""

import time

import numpy as np

from edi_marl_ros.hardware.devices.gate import Gate
from edi_marl_ros.hardware.setup.fleet import Fleet
from edi_marl_ros.motion.drive import drive
from edi_marl_ros.nodes.graph.messages import Pose
from edi_marl_ros.nodes.graph.topics import POSE, TROUBLE, Bus


class Virtual:
    """Follows its `cmd_vel` through a real robot's gate, on wheels that never leave the arena."""

    def __init__(self, bus: Bus, fleet: Fleet, name: str) -> None:
        start, self._edge = fleet.start(name), fleet.arena.size / 2
        self._position, self._heading = np.array(start[:2]), np.array(start.heading)
        self._gate, self._moved = Gate(bus, fleet, name), time.monotonic()
        self._show, self._tell = bus.sender(POSE, name), bus.sender(TROUBLE, name)

    def roll(self) -> None:
        """Drive on for the time that has passed since the last call, and publish the pose."""
        before, self._moved = self._moved, time.monotonic()
        command, seconds = np.array(self._gate.command), self._moved - before
        self._position, self._heading = drive(self._position, self._heading, command, seconds, self._edge)
        x, y = self._position
        self._show(Pose(time.time(), x, y, float(self._heading)))
        if trouble := self._gate.trouble:
            self._tell(trouble)
