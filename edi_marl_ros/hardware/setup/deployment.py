"""The processes that a fleet needs, on one machine or on several."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from edi_marl_ros.config import listed
from edi_marl_ros.errors import UserError, check_known
from edi_marl_ros.hardware.setup.fleet import Fleet, load_fleet, locate
from edi_marl_ros.motion.particle import ARENA
from edi_marl_ros.nodes.graph.match import Match, least_stretch
from edi_marl_ros.nodes.startup.processes import Process, team

SUPERVISOR = "supervisor"
TOLERANCE = 0.025
"""Metres from its start within which a robot is ready."""
LOCAL_NODES = 30
"""Discovery on localhost silently stops at 32 participants, and tools need some."""


def on_hardware(match: Match, fleet: Fleet) -> Match:
    """Fit a match to a fleet: on the clock, at its scale, and as slow as its slowest robot and its speed limit."""
    game, scale = match.load().game, fleet.arena.scale
    if game.names != fleet.names:
        raise UserError(f"{match.model} plays with {game.robots} predators, but the fleet has {len(fleet.names) - 1}")
    motors = least_stretch(game, [robot.body.wheels for robot in fleet.robots.values()], scale)
    return replace(
        match,
        base="emulated" if fleet.emulator else "hardware",
        clock=True,
        stretch=max(motors, game.wheels.top_speed * scale / fleet.speed),
        scale=scale,
        radius=fleet.spacing,
        radii=tuple(fleet.robots[name].body.radius for name in fleet.names),
        latency=fleet.latency,
        walls=ARENA + fleet.arena.fence / scale / 2,
        tolerance=TOLERANCE / scale,
        fence=ARENA + fleet.arena.fence / scale,
    )


def base(file: str, names: Sequence[str]) -> list[Process]:
    """Describe what joins some robots' `cmd_vel` and `pose` to their devices.

    A bridge or relay that dies is started again. Its deadman has stopped the robots meanwhile.
    """
    fleet, parameters = load_fleet(file), {"fleet": str(locate(file)), "robots": list(names)}
    processes = [_node("adapter", parameters)]
    if any(fleet.robots[name].driver for name in names):
        processes.append(replace(_node("relay", parameters), essential=False))
    if elisas := [name for name in names if isinstance(fleet.link(name), int)]:
        addresses = [fleet.link(name) for name in elisas]
        station = parameters | {"robots": elisas, "addresses": addresses, "emulator": fleet.emulator}
        processes.append(replace(_node("elisa3_bridge", station), essential=False))
    for name in names:
        if isinstance(link := fleet.link(name), tuple):
            address = {"host": link[0], "port": link[1], "fleet": parameters["fleet"]}
            processes.append(
                Process(f"{name}_bridge", "edi_marl_ros.hardware.epuck2_bridge", address, name, essential=False)
            )
    return [*processes, _node("emulator", parameters)] if fleet.emulator else processes


def tracker(file: str) -> list[Process]:
    """Describe the node that watches through a fleet's camera, if it has one."""
    parameters = {"fleet": str(locate(file))}
    return [Process("tracker", "edi_marl_ros.camera.tracker", parameters)] if load_fleet(file).camera else []


def deploy(match: Match, file: str, only: str = "") -> list[Process]:
    """Describe a run on a fleet, or the part of it that `only` names: robots and `supervisor`, between commas."""
    fleet = load_fleet(file)
    known = [SUPERVISOR, *fleet.names]
    chosen = listed(only.lower()) or known
    check_known("name in only:=", chosen, known)
    everyone = team(on_hardware(match, fleet), simulated=False)
    processes = [replace(node, essential=node.name == SUPERVISOR) for node in everyone if node.name in chosen]
    if SUPERVISOR in chosen:
        processes.append(Process("homing", "edi_marl_ros.hardware.homing", {"fleet": str(locate(file))}))
        processes += tracker(file)
    if robots := [name for name in fleet.names if name in chosen]:
        processes += base(file, robots)
    if len(processes) > LOCAL_NODES and os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") == "LOCALHOST":
        raise UserError(f"this fleet needs {len(processes)} nodes, and localhost discovery serves {LOCAL_NODES}")
    return processes


def _node(name: str, parameters: dict[str, Any]) -> Process:
    """Describe a node of which each machine may have one, named after its first robot."""
    return Process(
        name, f"edi_marl_ros.hardware.{name}", parameters, remappings={"__node": f"{name}_{parameters['robots'][0]}"}
    )
