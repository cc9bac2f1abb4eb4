"""Machines as network namespaces, joined by a lossy link and to nothing else. Needs root, iproute2 and nftables."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

AIR = "air"
"""The namespace of the switch, which sees every frame before any is lost."""


def inside(host: str) -> list[str]:
    """Return the words that run a command on a host."""
    return ["ip", "netns", "exec", _namespace(host)]


@contextmanager
def network(hosts: Sequence[str], loss: float) -> Iterator[None]:
    """Make hosts that each drop this share of the IP packets that reach them."""
    with ExitStack() as stack:
        for host in (AIR, *hosts):
            subprocess.run(["ip", "netns", "add", _namespace(host)], check=True)
            stack.callback(subprocess.run, ["ip", "netns", "delete", _namespace(host)])
        _run(AIR, *(f"ip link add {name} up type bridge mcast_snooping 0" for name in ("switch", "spare")))
        for number, host in enumerate(hosts, 1):
            _run(AIR, f"ip link add port{number} up master switch type veth peer radio netns {_namespace(host)}")
            _run(
                host,
                "ip link set lo up",
                "ip link set radio up",
                f"ip address add 10.77.0.{number}/24 dev radio",
                "ip route add 224.0.0.0/4 dev radio",
                "nft add table ip air",
                "nft add chain ip air in { type filter hook input priority 0 ; }",
                "nft add rule ip air in iifname radio counter",
                f"nft add rule ip air in iifname radio numgen random mod 1000 < {round(1000 * loss)} counter drop",
            )
        yield


def partition(hosts: Sequence[str], cut: Sequence[str]) -> None:
    """Move the hosts in `cut` to a switch of their own, and the rest of the network's `hosts` back to the first."""
    for number, host in enumerate(hosts, 1):
        _run(AIR, f"ip link set port{number} master {'spare' if host in cut else 'switch'}")


def packets(host: str) -> tuple[int, int]:
    """Return how many packets have reached a host, and how many of them it dropped."""
    words = subprocess.check_output([*inside(host), "nft", "list", "ruleset"], text=True).split()
    reached, dropped = (int(words[at + 1]) for at, word in enumerate(words) if word == "packets")
    return reached, dropped


def _namespace(host: str) -> str:
    return f"edi-{os.getpid()}-{host}"


def _run(host: str, *commands: str) -> None:
    for command in commands:
        subprocess.run([*inside(host), *command.split()], check=True)
