"""Tools for tests that drive emulated robots."""

import threading
import time
from contextlib import contextmanager

import yaml

from edi_marl_ros.hardware.devices.device import Driver, Watchdog

DEADLINE = 120


def until(condition):
    """Wait for a condition that other threads bring about."""
    deadline = time.monotonic() + DEADLINE
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.005)


def keep_going(lab, condition, timeout=DEADLINE):
    """Wait for a condition as an operator would, who starts the game again whenever it stops."""
    again = 0

    def holds():
        nonlocal again
        if time.monotonic() > again and lab.remote.status and not lab.remote.status.started:
            lab.remote.start()
            again = time.monotonic() + 0.5
        lab.running.revive()
        return condition()

    lab.probe.until(holds, timeout)


@contextmanager
def driving(device, commands):
    """Run a driver that is fed a list of commands, for as long as they are in it. Yields its readings and its log."""
    readings, log, done = [], [], threading.Event()
    driver = Driver(device, [Watchdog() for _ in commands], readings.append, log.append)

    def feed():
        while not done.wait(0.02):
            for watchdog, command in zip(driver.watchdogs, commands, strict=False):
                watchdog.feed(command)

    driver.start()
    threading.Thread(target=feed).start()
    try:
        yield readings, log
    finally:
        driver.stop()
        done.set()


def mixed_fleet(domain=54):
    """Return a fleet with both bridges and both pose sources, on ports between those of a ROS domain and the next."""
    return {
        "emulator": 7550 + 250 * domain,
        "speed": 0.5,
        "arena": {"size": 1.2, "origin": [3, 0.1, -2], "rotation": 30, "up": "y"},
        "robots": {
            "predator_0": {"kind": "epuck", "address": "127.0.0.1", "pose": "/lab/a", "marker": [0.02, -0.01, 90]},
            "predator_1": {"kind": "elisa3", "address": 3656, "pose": "/lab/b"},
            "prey": {"kind": "elisa3", "address": 3657, "pose": "odometry", "start": [0, 0, 45]},
        },
    }


def save_fleet(fleet, folder):
    """Write a fleet file and return its path."""
    path = folder / "my fleet.yaml"
    path.write_text(yaml.safe_dump(fleet))
    return str(path)
