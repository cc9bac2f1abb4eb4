"""A robot that exists only in the game, for a lab that has fewer than the game needs."""

import time

import numpy as np

from edi_marl_ros.hardware.devices.device import Watchdog
from edi_marl_ros.hardware.setup.fleet import Fleet
from edi_marl_ros.motion.drive import drive
from edi_marl_ros.nodes.graph.messages import Pose
from edi_marl_ros.nodes.graph.topics import CMD_VEL, POSE, Bus


class Virtual:
    """Follows its `cmd_vel` on the wheels of `diffdrive`, which never leave the arena."""

    def __init__(self, bus: Bus, fleet: Fleet, name: str) -> None:
        start, self._scale = fleet.start(name), fleet.arena.scale
        self._position, self._heading = np.array(start[:2]) / self._scale, start.heading
        self._watchdog, self._moved = Watchdog(), time.monotonic()
        self._show = bus.sender(POSE, name)
        bus.listen(CMD_VEL, self._watchdog.feed, name)

    def roll(self) -> None:
        """Catch up with the clock, and publish the pose."""
        before, self._moved = self._moved, time.monotonic()
        command = np.divide(self._watchdog.command, (self._scale, 1.0))
        self._position, self._heading = drive(self._position, np.array(self._heading), command, self._moved - before)
        x, y = self._position
        self._show(Pose(time.time(), x, y, self._heading))
