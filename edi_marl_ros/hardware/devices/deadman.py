"""A second process beside each bridge and relay, which stops the wheels if the first is killed or freezes."""

import math
import os
import pickle
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from edi_marl_ros.hardware.devices.device import FAREWELL, WATCHDOG, Device, Driver

RESTING, DRIVING, RELIEVED = b"r", b"d", b"x"
PERIOD = 0.03
"""The least seconds between two signs of life that say the same."""
TEARDOWN = 3
"""Seconds after which the process ends, even if its device hangs."""


class Deadman:
    """Starts the deadman process, and tells it regularly that the bridge is alive.

    It has a session of its own, so no signal from a terminal reaches it. `spare` makes its link to the device's
    `robots`, and must be picklable.
    """

    def __init__(self, spare: Callable[[], Device], robots: int) -> None:
        command, orders = [sys.executable, "-P", "-m", __name__], pickle.dumps((spare, robots, os.getpid()))
        heard, self._pipe = os.pipe()
        self._process = subprocess.Popen(
            [*command, orders.hex()], stdin=heard, stdout=subprocess.PIPE, start_new_session=True
        )
        os.close(heard)
        os.set_blocking(self._pipe, False)
        self._driving, self._due = False, -math.inf

    def wait(self) -> None:
        """Wait until it is ready to take over."""
        if not (self._process.stdout and self._process.stdout.readline()):
            raise OSError("the process that stops the wheels of a dead bridge did not start")

    def beat(self, driving: bool) -> None:
        """Give a sign of life. While `driving`, the next is due within `WATCHDOG`. Raises `OSError` if it is gone."""
        if driving != self._driving or time.monotonic() >= self._due:
            self._driving, self._due = driving, time.monotonic() + PERIOD
            os.write(self._pipe, DRIVING if driving else RESTING)

    def relieve(self) -> None:
        """Tell the process to end without sending a stop, because the wheels already stand."""
        with suppress(OSError):
            os.write(self._pipe, RELIEVED)
        os.close(self._pipe)


def stand_by(spare: Callable[[], Device], robots: int, bridge: int) -> None:
    """Listen to the process `bridge` on standard input, and stop its robots if it dies or freezes while they drive."""
    device, last = spare(), RESTING
    print("ready", flush=True)
    while last in (RESTING, DRIVING):
        if not select.select([0], [], [], WATCHDOG if last == DRIVING else None)[0]:
            os.kill(bridge, signal.SIGKILL)  # Only that frees the robot's one connection, or the USB interface.
        last = os.read(0, 2**16)[-1:]
    signal.alarm(TEARDOWN)
    if last != RELIEVED:
        Driver(device, [], lambda _: None, lambda _: None).halt(robots, 2 * FAREWELL)
        with suppress(OSError):
            os.write(2, f"a bridge died or froze, so its deadman sent a stop to {device}\n".encode())


if __name__ == "__main__":
    stand_by(*pickle.loads(bytes.fromhex(sys.argv[1])))
