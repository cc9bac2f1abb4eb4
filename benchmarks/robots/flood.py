"""Whether a flood of the radio's port delays the wheels: real nodes, bridges and emulators on loopback."""

import argparse
import socket
import sys
import tempfile
import time
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from edi_marl_ros.hardware.console.on_air import AirConsole
from edi_marl_ros.hardware.setup.deployment import unsupervised
from edi_marl_ros.hardware.setup.unsupervised import RadioPart
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.startup.processes import Running
from edi_marl_ros.radio.air.keys import make_key

sys.path.insert(0, str(Path(__file__).parents[2] / "test"))
from support.graph import Probe, free_domain

PORT = 21168
FLEET = f"""
emulator: 21150
radio: {{key: fleet.key, port: {PORT}}}
arena: {{size: 1.2}}
robots:
  a: {{kind: elisa3, address: 1, pose: /mocap/a}}
  b: {{kind: elisa3, address: 2, pose: /mocap/b}}
"""


def flood(rate: int, seconds: float) -> None:
    """Send forged datagrams to the robots' radio."""
    began = time.monotonic()
    with socket.socket(type=socket.SOCK_DGRAM) as link:
        for sent in range(0, round(rate * seconds), 50):
            time.sleep(max(0.0, began + sent / rate - time.monotonic()))
            for _ in range(50):
                link.sendto(bytes(120), ("127.0.0.1", PORT))


def measure(console: AirConsole, probe: Probe, rate: int, seconds: float) -> None:
    """Print the gaps between a robot's commands, and how long a stop takes, under one flood."""
    commands: list[tuple[float, bool]] = []
    probe.listen(topics.CMD_VEL, lambda command: commands.append((time.monotonic(), any(command))), "a")

    def until(condition) -> None:  # noqa: ANN001
        probe.until(lambda: console.turn(0) or condition())

    until(lambda: not any(robot.trouble for robot in console.status.robots.values()))
    console.start()
    until(lambda: commands and commands[-1][1])
    flooder, began = get_context("spawn").Process(target=flood, args=(rate, seconds + 5)), time.monotonic() + 3
    flooder.start()
    until(lambda: time.monotonic() > began + seconds)
    times, driving = np.transpose([command for command in commands if command[0] > began])
    stopped = time.monotonic()
    console.stop()
    until(lambda: commands[-1][0] > stopped and not commands[-1][1])
    gaps = "median {:.0f}, 99% {:.0f}, longest {:.0f} ms".format(*np.percentile(1000 * np.diff(times), [50, 99, 100]))
    print(f"{rate} a second: gaps {gaps}; {driving.mean():.0%} driving; stop {commands[-1][0] - stopped:.3f} s")
    until(lambda: not flooder.is_alive())


def main() -> None:
    """Measure each rate in turn."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rates", type=int, nargs="+", default=[0, 2000, 20_000], help="forged datagrams a second")
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, free_domain():
        make_key(Path(scratch, "fleet.key"))
        (file := Path(scratch, "fleet.yaml")).write_text(FLEET)
        part = RadioPart(str(file), model="deliver", alone=True)
        nodes = Running(replace(process, essential=True) for process in unsupervised(part))
        with nodes, AirConsole(part, f"{scratch}/out") as console, Probe() as probe:
            for rate in options.rates:
                measure(console, probe, rate, options.seconds)


if __name__ == "__main__":
    main()
