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
from edi_marl_ros.nodes.graph.latest import Latest
from edi_marl_ros.nodes.graph.messages import STILL, Command

WATCHDOG = 0.3
"""Seconds for which a command holds."""
RETRY = 0.1
"""Seconds between two attempts to reach a device."""
FAREWELL = 0.25
"""Seconds for which the last stop is repeated, since a radio may lose it."""


class Reading(NamedTuple):
    """One report of the robot at index `robot`. Charge is from 0 to 1, and what it left out is None or NaN."""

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
    """Holds the latest command, and gives a stop instead if that is older than `WATCHDOG` or not finite."""

    def __init__(self, now: Callable[[], float] = time.monotonic) -> None:
        self.now, self._latest = now, Latest(STILL, now)
        self.held = False
        """While this is set, every command is ignored and the wheels stand."""

    def feed(self, command: Command) -> None:
        """Take a new command."""
        self._latest.put(command if math.isfinite(sum(command)) and not self.held else STILL)

    @property
    def command(self) -> Command:
        """What the wheels should do now."""
        return STILL if self.held else self._latest.fresh(WATCHDOG) or STILL


class Driver(threading.Thread):
    """Keeps a device's robots on their watchdogs' commands, whatever holds up the rest of the process.

    `beat` is called around each exchange, with whether wheels may be turning that another process could stop.
    """

    def __init__(
        self,
        device: Device,
        watchdogs: Sequence[Watchdog],
        report: Callable[[Reading], None],
        log: Callable[[str], object],
        beat: Callable[[bool], None] = lambda driving: None,
    ) -> None:
        super().__init__(daemon=True)
        self.device, self.watchdogs, self.report, self.log, self.beat = device, watchdogs, report, log, beat
        self._stopping, self._state, self._linked, self._driven = threading.Event(), "", False, -math.inf
        self.linked_since = math.inf
        """When the link last came up. It is infinite while the link is down."""

    def run(self) -> None:
        """Exchange until stopped."""
        try:
            while not self._stopping.wait(self.device.period):
                for reading in self._exchange([watchdog.command for watchdog in self.watchdogs]):
                    self.report(reading)
        finally:
            self.halt(len(self.watchdogs))

    def halt(self, robots: int, seconds: float = FAREWELL) -> None:
        """Send every robot a stop for a while, and hang up."""
        end = time.monotonic() + seconds
        self._stopping.set()
        while time.monotonic() < end:
            self._exchange([STILL] * robots)
            time.sleep(self.device.period)
        self.device.close()

    def stop(self) -> None:
        """Stop the wheels and hang up."""
        self._stopping.set()
        self.join()

    def _exchange(self, commands: Sequence[Command]) -> list[Reading]:
        if any(map(any, commands)):
            self._driven = time.monotonic()
        self._beat(self._linked)
        try:
            readings = self.device.exchange(commands)
        except OSError as error:
            self._beat(linked=False)
            self._tell(f"no link to {self.device}, still trying: {error.strerror or error}")
            with suppress(OSError):
                self.device.close()
            self._stopping.wait(RETRY)
            return []
        self._beat(linked=True)
        if readings:
            self._tell(f"linked to {self.device}")
        return readings

    def _beat(self, linked: bool) -> None:
        self._linked = linked
        self.linked_since = min(self.linked_since, time.monotonic()) if linked else math.inf
        try:
            self.beat(linked and time.monotonic() - self._driven < FAREWELL)
        except OSError:  # Nobody would stop the wheels after this process, so it ends and is started again.
            self._stopping.set()

    def _tell(self, state: str) -> None:
        if state != self._state:
            self._state = state
            self.log(state)


def units(wheels: Wheels, command: Command, unit: float) -> np.ndarray:
    """Return the left and right speeds in units of `unit` rad/s."""
    return np.array(wheels.speeds(np.array(command))) / unit


def change(before: int, after: int) -> int:
    """Return how far a wrapping 16-bit counter has moved."""
    return (after - before + 2**15) % 2**16 - 2**15
