"""The ROS side of both bridges: `cmd_vel` in, `odom` and `battery` out."""

import math
import time
from collections.abc import Sequence

from edi_marl_ros.hardware.devices.device import Device, Driver, Reading
from edi_marl_ros.hardware.devices.topics import BATTERY, Battery, Sighting, odometry
from edi_marl_ros.hardware.floor.place import Place
from edi_marl_ros.nodes.graph.node import PlainNode
from edi_marl_ros.nodes.graph.topics import CMD_VEL

BATTERY_PERIOD = 1.0


class Guarded(PlainNode):
    """A node that passes `cmd_vel` to a device through a `Driver`."""

    def drive(self, device: Device, robots: Sequence[str]) -> None:
        """Begin to drive a device's robots, named by their namespaces."""
        self.driver = Driver(device, len(robots), self.report, self.say)
        for robot, watchdog in zip(robots, self.driver.watchdogs, strict=True):
            self.listen(CMD_VEL, watchdog.feed, robot)
        self.driver.start()

    def report(self, reading: Reading) -> None:
        """Take in what a robot has reported, on the driver's thread."""

    def turn(self, timeout: float = 0.1) -> None:
        """Take in commands for as long as the driver lives."""
        super().turn(timeout)
        self.done = not self.driver.is_alive()

    def destroy_node(self) -> None:
        """Stop the wheels on the way out."""
        self.driver.stop()
        super().destroy_node()


class Bridge(Guarded):
    """One whose device answers."""

    def drive(self, device: Device, robots: Sequence[str]) -> None:
        """Begin to drive a device's robots, and to publish what they report."""
        self._odometry = [self.sender(odometry(), robot) for robot in robots]
        self._battery = [self.sender(BATTERY, robot) for robot in robots]
        self._last, self._told = [Sighting(-math.inf, Place())] * len(robots), [-math.inf] * len(robots)
        super().drive(device, robots)

    def report(self, reading: Reading) -> None:
        """Publish odometry as it comes, and the battery now and then."""
        robot, now = reading.robot, time.time()
        if reading.odometry and (seconds := now - self._last[robot].time):
            moved = self._last[robot].place.to(reading.odometry)
            self._last[robot] = Sighting(now, reading.odometry, (moved.x / seconds, moved.heading / seconds))
            self._odometry[robot](self._last[robot])
        if reading.charge is not None and abs(now - self._told[robot]) > BATTERY_PERIOD:
            self._told[robot] = now
            self._battery[robot](Battery(reading.charge, reading.voltage))
