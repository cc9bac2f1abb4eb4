"""What all robot links share: a watchdog, reconnecting, and a stop on the way out."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, Protocol

import numpy as np

from edi_marl_ros.hardware.floor.place import Place
from edi_marl_ros.motion.body import Wheels
from edi_marl_ros.nodes.graph.messages import STILL, Command

WATCHDOG = 0.3
"""Seconds for which a command holds."""
RETRY = 0.1
FAREWELL = 0.25
"""Seconds for which the last stop is repeated, since a radio may lose it."""


class Reading(NamedTuple):
    """What one robot reported. The rest is None or NaN."""

    robot: int
    odometry: Place | None = None
    charge: float | None = None
    voltage: float = math.nan


class Device(Protocol):
    """A link to one or more robots."""

    period: float
    """Seconds between two exchanges."""

    def exchange(self, commands: Sequence[Command]) -> list[Reading]:
        """Connect if need be, send each robot its command and return what has come back. May raise `OSError`."""

    def close(self) -> None:
        """Drop the connection. The next exchange makes a new one."""


class Watchdog:
    """The latest command, for as long as it is fresh and finite."""

    def __init__(self) -> None:
        self._latest = STILL, -math.inf

    def feed(self, command: Command) -> None:
        """Take a new command."""
        self._latest = command if math.isfinite(sum(command)) else STILL, time.monotonic()

    @property
    def command(self) -> Command:
        """What the wheels should do now."""
        command, since = self._latest
        return command if time.monotonic() - since < WATCHDOG else STILL


class Driver(threading.Thread):
    """Keeps a device's robots on their latest commands, whatever holds up the rest of the process."""

    def __init__(
        self, device: Device, robots: int, report: Callable[[Reading], None], log: Callable[[str], object]
    ) -> None:
        super().__init__(daemon=True)
        self.device, self.report, self.log = device, report, log
        self.watchdogs = [Watchdog() for _ in range(robots)]
        self._stopping, self._state = threading.Event(), ""

    def run(self) -> None:
        """Exchange until stopped."""
        try:
            while not self._stopping.wait(self.device.period):
                for reading in self._exchange([watchdog.command for watchdog in self.watchdogs]):
                    self.report(reading)
        finally:
            end = time.monotonic() + FAREWELL
            while time.monotonic() < end:
                self._exchange([STILL] * len(self.watchdogs))
                time.sleep(self.device.period)
            self.device.close()

    def stop(self) -> None:
        """Stop the wheels and hang up."""
        self._stopping.set()
        self.join()

    def _exchange(self, commands: Sequence[Command]) -> list[Reading]:
        try:
            readings = self.device.exchange(commands)
        except OSError as error:
            self._tell(f"no link to {self.device}, still trying: {error.strerror or error}")
            with suppress(OSError):
                self.device.close()
            self._stopping.wait(RETRY)
            return []
        if readings:
            self._tell(f"linked to {self.device}")
        return readings

    def _tell(self, state: str) -> None:
        if state != self._state:
            self._state = state
            self.log(state)


def units(wheels: Wheels, command: Command, unit: float) -> list[int]:
    """Return the left and right speeds in whole units of `unit` rad/s. A slow wheel gets one unit, not none."""
    speeds = np.array(wheels.speeds(np.array(command))) / unit
    return np.where(abs(speeds) > 1, speeds.round(), np.sign(speeds.round(6))).astype(int).tolist()


def change(before: int, after: int) -> int:
    """Return how far a wrapping 16-bit counter has moved."""
    return (after - before + 2**15) % 2**16 - 2**15
