"""A fleet with no supervisor between network namespaces: every IP packet, beside plain DDS.

Each robot and the console has a namespace and a real multicast socket in it. The nodes' own classes share one process
with the simulated floor, so a busy computer slows the whole world down, and seconds are the floor's. Run it as root,
with iproute2, nftables and tcpdump installed.
"""

import argparse
import ctypes
import os
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

import capture
import hosts

from edi_marl_ros.radio.air.datagram import Kind
from edi_marl_ros.radio.air.udp import RadioSettings, Udp

sys.path.insert(0, str(Path(__file__).parents[2] / "test"))
from support.team import PERIOD, Team, virtual_fleet

ROBOTS = {"deliver": [f"robot_{number}" for number in range(8)], "tag": ["predator_0", "predator_1", "prey"]}
NETWORK_NAMESPACE = 0x40000000


class Sockets(ExitStack):
    """Opens each machine's socket inside its namespace."""

    def __call__(self, host: str) -> Udp:
        """Return a machine's medium."""
        with Path("/proc/self/ns/net").open() as home, Path("/run/netns", hosts.inside(host)[-1]).open() as there:
            if ctypes.CDLL(None).setns(there.fileno(), NETWORK_NAMESPACE):
                raise OSError(f"cannot enter the namespace of {host}")
            try:
                return self.enter_context(closing(Udp(RadioSettings("unused"))))
            finally:
                ctypes.CDLL(None).setns(home.fileno(), NETWORK_NAMESPACE)


def play(team: Team, minutes: int, paced: bool, faults: bool) -> None:
    """Print each minute's progress. Faults: a 20 s partition after a third, and a 10 s outage after two thirds."""
    cut, lost, began, before = team.names[: len(team.names) // 2], team.names[1], time.monotonic(), {}
    team.wait(1)
    team.console.start()
    for second in range(60 * minutes):
        if faults and second in (20 * minutes, 20 * minutes + 20):
            hosts.partition([*team.names, "console"], cut if second == 20 * minutes else ())
        if faults and second == 40 * minutes:
            del team.machines[lost]
        if faults and second == 40 * minutes + 10:
            team.launch(lost)
        for _ in range(round(1 / PERIOD)):
            team.turn()
            time.sleep(max(0.0, began + team.time - time.monotonic()) * paced)
        if second % 60 == 59:
            resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
            gained = ", ".join(f"{k} {v - before.get(k, 0):.1f}" for k, v in team.stage.totals.items())
            print(f"  minute {second // 60 + 1}: {gained}; least gap {1000 * team.least_gap:.1f} mm; {resident:.1f} MB")
            before = dict(team.stage.totals)
    print(f"  {time.monotonic() - began:.0f} s on the wall, {time.process_time():.0f} s of processor time so far")


def measure(options: argparse.Namespace, trigger: str) -> None:
    """Play with one trigger, and print the bytes by kind."""
    names, seconds = ROBOTS[options.model], 60 * options.minutes
    fleet = virtual_fleet(names, size=2, speed=0.546, latency=0.005)
    print(f"{options.model}, trigger {trigger or 'of the model'}, loss {options.loss}")
    with tempfile.TemporaryDirectory() as scratch, hosts.network([*names, "console"], options.loss):
        with capture.capturing(hosts.AIR, "switch", "ip", path := Path(scratch, "air.pcap")), Sockets() as sockets:
            team = Team(fleet, sockets, model=options.model, trigger=trigger, seed=options.seed)
            play(team, options.minutes, options.paced, options.faults)
            time.sleep(1.5)  # tcpdump hands packets over once a second.
        reached, dropped = map(sum, zip(*map(hosts.packets, names), strict=True))
        sizes, counts = Counter(), Counter()
        for _, data in capture.read(path):
            kind = Kind(data[capture.IP_AND_UDP]).name.lower() if data[9] == 17 else "igmp"
            sizes[kind], counts[kind] = sizes[kind] + len(data), counts[kind] + 1
    print("  " + ", ".join(f"{kind} {size:,} B in {counts[kind]:,}" for kind, size in sizes.most_common()))
    rate, own = sizes.total() / seconds / len(names), sizes["state"] / sizes.total()
    print(f"  {rate:.1f} B/s a robot, {own:.1%} own messages, {sizes.total() - sizes['beacon']:,} B beacon aside")
    means = ", ".join(f"{name} {total / options.minutes:.1f}" for name, total in team.stage.totals.items())
    print(f"  a minute: {means}; top speed {team.plan.spacing.speed:.3f} m/s; {dropped:,} of {reached:,} dropped")


def main() -> None:
    """Measure each trigger in turn."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="deliver", choices=ROBOTS)
    parser.add_argument("--trigger", default="", help="one or several, between commas")
    parser.add_argument("--loss", type=float, default=0.0, help="share of IP packets that each machine drops")
    parser.add_argument("--minutes", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--paced", action="store_true", help="run no faster than real time")
    parser.add_argument("--faults", action="store_true", help="add a partition and a restart")
    options = parser.parse_args()
    for trigger in options.trigger.split(","):
        measure(options, trigger)


if __name__ == "__main__":
    main()
