"""Share recorded poses between machines in four ways, and count every IP packet from before the first node starts.

Each robot of the recording gets a machine, on which it plays its poses in real time and listens to its teammates'.
Run it as root, with iproute2, nftables and tcpdump installed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import capture
import hosts
import numpy as np

from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.messages import Pose
from edi_marl_ros.nodes.graph.node import LoopNode, serve
from edi_marl_ros.nodes.startup.processes import Process
from edi_marl_ros.radio.air.keys import make_key
from edi_marl_ros.radio.sharing.teammates import odometry_topic
from edi_marl_ros.radio.tracks.files import read_tracks

WAYS = ("streaming", "throttled", "dds", "radio")
"""The first two send `PoseStamped` on plain DDS, best-effort. The others are `share_pose`."""
JOINING = 15
"""Seconds after which the traffic counts as settled, and errors are measured."""
LOCAL = topics.Topic("/{}/own_pose", topics.POSE.type, topics.POSE.write, topics.POSE.read)


class Player(LoopNode):
    """One robot. All players read one clock, so each knows where its teammates truly are."""

    def __init__(self, options: argparse.Namespace) -> None:
        super().__init__(options.robot, clock=True)
        self.options, self.tracks = options, read_tracks(options.file)
        self.plain, self.believed, self.errors, self.sent = options.ways[0] in WAYS[:2], {}, [], -1
        self.send = self.sender(topics.POSE if self.plain else LOCAL, options.robot)
        self.others = [name for name in self.tracks if name != options.robot]
        for name in self.others:
            if self.plain:
                self.listen(topics.POSE, lambda pose, name=name: self.believed.update({name: pose[1:3]}), name)
            else:
                self.listen(odometry_topic(), self.hear, f"{options.robot}/teammates/{name}")
        self.due = 0.0

    def hear(self, message: object) -> None:
        """Note a teammate's `Odometry`."""
        place = message.pose.pose.position
        self.believed[message.child_frame_id.rpartition("/")[2]] = place.x, place.y

    def row(self, name: str, elapsed: float) -> list[float]:
        """Return a robot's latest recorded pose."""
        track = self.tracks[name]
        return track[max(np.searchsorted(track[:, 0], track[0, 0] + self.options.skip + elapsed) - 1, 0)].tolist()

    def advance(self) -> float:
        """Publish and measure, 20 times a second."""
        now, options = time.monotonic(), self.options
        if now >= self.due:
            self.due, elapsed = max(self.due + 0.05, now), now - options.began
            if (slot := int(elapsed * options.throttle)) != self.sent or options.ways != ["throttled"]:
                self.sent = slot
                self.send(Pose(*self.row(options.robot, elapsed)))
            if elapsed > JOINING:
                for name in self.others:
                    gap = np.subtract(self.believed.get(name, (np.inf, np.inf)), self.row(name, elapsed)[1:3])
                    self.errors.append(float(np.hypot(*gap)))
            if elapsed > options.seconds:
                print(json.dumps(self.errors), flush=True)
                self.done = True
        return self.due


def measure(way: str, options: argparse.Namespace, folder: Path) -> str:
    """Run one way, and describe its traffic and its errors."""
    names, pcap = list(read_tracks(options.file)), folder / f"{way}.pcap"
    reach = "LOCALHOST" if way == "radio" else "SUBNET"
    environment = os.environ | {"ROS_AUTOMATIC_DISCOVERY_RANGE": reach, "FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"}
    with hosts.network(names, options.loss), ExitStack() as stack:
        with capture.capturing(hosts.AIR, "switch", "ip", pcap):
            wall, players = time.time(), []
            player = [sys.executable, *sys.argv, "--ways", way, "--began", str(time.monotonic()), "--robot"]
            for index, name in enumerate(names):
                parameters = {"name": name, "robots": names, "pose": LOCAL.name(name), "tf": False}
                parameters |= {"repeats": options.repeats, "key": str(folder / "key") if way == "radio" else None}
                commands = [Process(name, "edi_marl_ros.radio.share_pose", parameters, name).command]
                # Shared memory would go round the network. Over the radio, each graph has a domain of its own instead.
                own = (
                    {"ROS_DOMAIN_ID": str(101 + index), "FASTDDS_BUILTIN_TRANSPORTS": "DEFAULT"}
                    if way == "radio"
                    else {}
                )
                for command in [*commands[: way in WAYS[2:]], [*player, name]]:
                    child = subprocess.Popen(
                        [*hosts.inside(name), *command], env=environment | own, stdout=subprocess.PIPE
                    )
                    stack.enter_context(child)
                    stack.callback(child.terminate)
                players.append(child)
            errors = np.concatenate([json.loads(player.stdout.readline()) for player in players])
        packets = [(packet.time - wall, len(packet.data)) for packet in capture.read(pcap)]
    whole = [size for at, size in packets if at < options.seconds]
    settled = [size for at, size in packets if JOINING < at < options.seconds]
    seconds = len(names) * options.seconds
    return (
        f"{way:10}{sum(whole) / seconds:9.1f} B/s and {len(whole) / seconds:6.2f} packets/s for each robot; "
        f"{sum(settled) / (seconds - len(names) * JOINING):9.1f} B/s after {JOINING} s; "
        f"{np.mean(errors <= 0.05):.2%} within 5 cm, worst {errors.max():.3f} m"
    )


def main() -> None:
    """Measure each way, or play one robot."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="several robots' trajectories, as `edi-marl replay-poses` reads them")
    parser.add_argument("--ways", nargs="+", default=WAYS, choices=WAYS)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--skip", type=float, default=0, help="seconds of the recording to leave out at its start")
    parser.add_argument("--throttle", type=float, default=1.5, help="messages a second; `replay-poses` finds it")
    parser.add_argument("--loss", type=float, default=0, help="share of IP packets that each machine drops")
    parser.add_argument("--repeats", type=int, default=0)
    parser.add_argument("--robot", help=argparse.SUPPRESS)
    parser.add_argument("--began", type=float, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.robot:
        sys.exit(serve(lambda: Player(options)))
    with tempfile.TemporaryDirectory() as scratch:
        make_key(Path(scratch, "key"))
        for way in options.ways:
            print(measure(way, options, Path(scratch)), flush=True)


if __name__ == "__main__":
    main()
