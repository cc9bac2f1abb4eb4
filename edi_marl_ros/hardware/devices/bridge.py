"""The ROS side of both bridges: `cmd_vel` in, `odom` and `battery` out."""

import math
import signal
import time
from collections.abc import Callable, Sequence

from edi_marl_ros.errors import check_known
from edi_marl_ros.hardware.devices.deadman import Deadman
from edi_marl_ros.hardware.devices.device import Device, Driver, Reading, Watchdog
from edi_marl_ros.hardware.devices.gate import Gate
from edi_marl_ros.hardware.devices.topics import BATTERY, Battery, Sighting, odometry
from edi_marl_ros.hardware.floor.place import Place
from edi_marl_ros.hardware.setup.fleet import load_fleet
from edi_marl_ros.nodes.graph.node import PlainNode
from edi_marl_ros.nodes.graph.topics import CMD_VEL

BATTERY_PERIOD = 1.0
DELIVERED = 0.7
"""Seconds for which a link must carry a stop without failing, which outlasts every device's timeout."""


class DeviceNode(PlainNode):
    """A node that passes `cmd_vel` to a device through a `Driver`."""

    def drive(self, device: Device, robots: Sequence[str], fleet: str, spare: Callable[[], Device]) -> None:
        """Begin to drive a device's robots.

        Args:
            device: The link to the robots.
            robots: Their names, in the device's order.
            fleet: A fleet file, whose `Gate` then limits each robot. With none, any fresh `cmd_vel` is obeyed.
            spare: Makes a second link to the device, over which the `Deadman` sends its stop.
        """
        self.need_wall_clock()
        watchdogs = self._watchdogs(robots, fleet)
        self._deadman, self._suspending = Deadman(spare, len(robots)), False
        self.driver = Driver(device, watchdogs, self.report, self.say, self._deadman.beat)
        signal.signal(signal.SIGTSTP, lambda *_: setattr(self, "_suspending", True))
        signal.signal(signal.SIGCONT, lambda *_: setattr(self, "_suspending", False))
        signal.signal(signal.SIGTTIN, signal.SIG_IGN)
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)
        self.driver.start()
        self._deadman.wait()  # No command is heard before the first turn.

    def report(self, reading: Reading) -> None:
        """Take in what a robot has reported, on the driver's thread."""

    def turn(self, timeout: float = 0.1) -> None:
        """Take in commands for as long as the driver lives."""
        super().turn(timeout)
        if self._suspending:
            self._suspend()
        self.done = not self.driver.is_alive()

    def destroy_node(self) -> None:
        """Stop the wheels on the way out."""
        self.driver.stop()
        self._deadman.relieve()
        super().destroy_node()

    def _watchdogs(self, robots: Sequence[str], file: str) -> Sequence[Watchdog]:
        if file:
            fleet = load_fleet(file)
            check_known("robot", robots, fleet.names)
            self.placement = fleet.arena.placement
            return [Gate(self, fleet, robot) for robot in robots]
        watchdogs = [Watchdog() for _ in robots]
        for robot, watchdog in zip(robots, watchdogs, strict=True):
            self.listen(CMD_VEL, watchdog.feed, robot)
        return watchdogs

    def _suspend(self) -> None:
        """Obey Ctrl-Z once the stop has got through, and afterwards drop the commands that came meanwhile."""
        for watchdog in self.driver.watchdogs:
            watchdog.held = True
        began = time.monotonic()
        while self._suspending and not self.ending:
            time.sleep(0.05)
            if self._suspending and time.monotonic() - max(began, self.driver.linked_since) > DELIVERED:
                signal.raise_signal(signal.SIGSTOP)
                self._suspending = False
        super().turn(0)
        for watchdog in self.driver.watchdogs:
            watchdog.held = False


class Bridge(DeviceNode):
    """A `DeviceNode` that also publishes the odometry and the battery that its device reports."""

    def link(self, device: Callable[[], Device], robots: Sequence[str], fleet: str) -> None:
        """Begin to drive a device's robots, and to publish what they report."""
        self._odometry = [self.sender(odometry(frames=f"{self.root}/{robot}/".lstrip("/")), robot) for robot in robots]
        self._battery = [self.sender(BATTERY, robot) for robot in robots]
        self._last, self._told = [Sighting(-math.inf, Place())] * len(robots), [-math.inf] * len(robots)
        self.drive(device(), robots, fleet, device)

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
