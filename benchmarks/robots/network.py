"""Play on four machines with real packet loss, and report the scores, the bytes on the wire and the memory.

Each robot's machine runs what `only:=` gives it, with its emulator; the fourth has the supervisor and homing.
Run it as root, with iproute2, nftables and tcpdump installed. Nobody starts a game again that a busy machine has
stopped, so such a run only ends after `--minutes`.
"""

import argparse
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import capture
import hosts
import numpy as np

from edi_marl_ros.hardware.setup.deployment import SUPERVISOR, deploy
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.startup.processes import Process, Running
from edi_marl_ros.play import runs

FLEET = """
emulator: 21050
arena: {size: 1.2}
robots:
  predator_0: {kind: epuck, address: 127.0.0.1, pose: odometry, start: [0.3, 0, 0]}
  predator_1: {kind: elisa3, address: 1, pose: odometry, start: [-0.3, 0, 0]}
  prey: {kind: elisa3, address: 2, pose: odometry, start: [0, 0, 0]}
"""
MACHINES = (SUPERVISOR, "predator_0", "predator_1", "prey")
BRIDGES = {"e-puck2 bridge": ("predator_0", "tcp port 21051"), "Elisa-3 bridge": ("predator_1", "udp port 21050")}
KINDS = ("state", "pose", "percept", "action", "waypoint", "room", "phase", "log", "discovery")
WARM_UP = 90
"""Seconds after which memory counts as settled."""


@dataclass(frozen=True)
class Hosted(Process):
    """A node on one of the machines."""

    host: str = ""

    @property
    def command(self) -> list[str]:
        """Its command line, inside its namespace."""
        return [*hosts.inside(self.host), *super().command]


def nodes(match: Match, fleet: Path) -> list[Process]:
    """Describe every machine's nodes. Without shared memory, nothing can go round the network."""
    network = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"}
    return [
        Hosted(**vars(replace(node, name=f"{host}/{node.name}", environment=network, essential=True)), host=host)
        for host in MACHINES
        for node in deploy(match, str(fleet), host)
    ]


def play(processes: list[Process], seconds: float) -> dict[str, list[float]]:
    """Run to the end, or for this long, and return each node's resident MB after the warm-up."""
    memory, began = defaultdict(list), time.monotonic()
    with Running(processes) as running:
        while not running.wait(5) and time.monotonic() - began < seconds:
            for name, child in running.children.items():
                if time.monotonic() - began > WARM_UP:
                    memory[name].append(int(Path(f"/proc/{child.pid}/statm").read_text().split()[1]) * 4096 / 1e6)
    return memory


def traffic(folder: Path) -> list[Counter[str]]:
    """Return the bytes of each kind for each episode, from its first step until the robots are called home."""
    episodes, spans, playing = [], [], False
    for topic, packet in capture.by_topic(folder / "air.pcap"):
        kind = topic.rpartition("/")[2]
        if kind == "phase" and not playing and b"playing" in packet.data:
            playing = True
            episodes.append(Counter())
            spans.append([packet.time, packet.time])
        playing &= not (kind == "phase" and (b"homing" in packet.data or b"stopped" in packet.data))
        if playing:
            episodes[-1][kind if kind in KINDS else "other"] += len(packet.data)
            spans[-1][1] = packet.time
    for episode, (first, last) in zip(episodes, spans, strict=True):
        episode["all DDS"], episode["seconds"] = episode.total(), last - first
        for name in BRIDGES:
            episode[name] = sum(len(p.data) for p in capture.read(folder / f"{name}.pcap") if first <= p.time <= last)
    return episodes


def report(folder: Path, memory: dict[str, list[float]]) -> None:
    """Print means for each trigger, and each node's memory."""
    triggers = defaultdict(list)
    for played, sizes in zip(runs.read(folder / "run").episodes(), traffic(folder), strict=False):
        triggers[played.trigger].append({**played.score.means(), "missed": played.missed, **sizes})
    for trigger, rows in triggers.items():
        print(f"{trigger}, mean of {len(rows)} episodes; traffic in bytes")
        for key in ("thesis_score", "messages", "missed", "seconds", *KINDS, "other", "all DDS", *BRIDGES):
            print(f"  {key:16}{np.mean([row.get(key, 0) for row in rows]):12,.1f}")
    for name, sizes in memory.items():
        print(f"{name:32}{sizes[0]:6.1f} MB after {WARM_UP} s, {sizes[-1]:6.1f} MB at the end")


def main() -> None:
    """Measure one run."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="tag")
    parser.add_argument("--trigger", default="always,learned")
    parser.add_argument("--waypoints", default="supervisor", choices=("supervisor", "onboard"))
    parser.add_argument("--loss", type=float, default=0.0, help="share of IP packets that each machine drops")
    parser.add_argument("--episodes", type=int, default=2, help="for each trigger; 0 plays until the time is up")
    parser.add_argument("--minutes", type=float, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, hosts.network(MACHINES, options.loss):
        folder = Path(scratch)
        (folder / "fleet.yaml").write_text(FLEET)
        chosen = {name: getattr(options, name) for name in ("model", "trigger", "waypoints", "episodes")}
        match = Match(**chosen, autostart=True, output=str(folder / "run"))
        with ExitStack() as stack:
            stack.enter_context(capture.capturing(hosts.AIR, "switch", "udp", folder / "air.pcap"))
            for name, (host, expression) in BRIDGES.items():
                stack.enter_context(capture.capturing(host, "lo", expression, folder / f"{name}.pcap"))
            memory = play(nodes(match, folder / "fleet.yaml"), 60 * options.minutes)
        reached, dropped = np.sum([hosts.packets(host) for host in MACHINES], axis=0)
        print(f"{dropped:,} of {reached:,} packets dropped")
        report(folder, memory)


if __name__ == "__main__":
    main()
