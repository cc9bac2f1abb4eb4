"""What a launch file that includes ours asks of every node, as launch_ros leaves it in the launch configurations."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from edi_marl_ros.nodes.graph.names import as_root

OURS = ("**", "*", "supervisor", "robot", "simulator", "trainer")
"""How the names end under which a parameter file addresses our nodes."""


def root(configurations: Mapping[str, Any]) -> str:
    """Return the namespace of `PushRosNamespace`, or else of the argument, as `/bench_a` or as nothing."""
    return as_root(configurations.get("ros_namespace", "").strip("/") or configurations.get("namespace", ""))


def remappings(configurations: Mapping[str, Any]) -> dict[str, str]:
    """Return the rules of `SetRemap`. Of two for one name the first counts, as in ROS."""
    return dict(reversed(configurations.get("ros_remaps", [])))


def parameters(configurations: Mapping[str, Any]) -> dict[str, Any]:
    """Return what `SetParameter` and `SetParametersFromFile` would give our nodes."""
    found: dict[str, Any] = {}
    for entry in configurations.get("global_params", []):
        found.update(_addressed(yaml.safe_load(Path(entry).read_bytes())) if isinstance(entry, str) else [entry])
    return found


def _addressed(section: Any, node: str = "") -> Iterator[tuple[str, Any]]:
    for key, inner in section.items() if isinstance(section, dict) else ():
        if key != "ros__parameters":
            yield from _addressed(inner, str(key))
        elif node.rpartition("/")[2] in OURS:
            yield from (inner or {}).items()
