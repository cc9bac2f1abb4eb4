"""The processes that a fleet needs, on one machine or on several."""

import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from edi_marl_ros.config import listed
from edi_marl_ros.errors import UserError, check_known
from edi_marl_ros.game.rules import Game
from edi_marl_ros.hardware.setup.fleet import Fleet, load_fleet, locate
from edi_marl_ros.hardware.setup.unsupervised import RadioPart
from edi_marl_ros.nodes.graph.match import Match, least_stretch
from edi_marl_ros.nodes.startup.processes import LOCAL_DISCOVERY, LOCAL_NODES, Process, team
from edi_marl_ros.radio.team.plan import Plan

SUPERVISOR = "supervisor"
TOLERANCE = 0.025
"""Metres from its start within which a robot is ready."""
GAP = 0.005
"""Metres that must be left between two robots that are as near as their task needs."""


def assign_parts(match: Match, fleet: Fleet) -> Match:
    """Give each robot of a fleet its place in the game, which takes the fleet's size if the model plays any.

    A robot with one of the game's own names takes that place. The others take what is left, in the file's order.
    """
    game = replace(match, names=None).load().game
    if len(game.names) != len(fleet.names):
        others = len(game.names) - game.robots
        mismatch = f"{match.model} plays with {len(game.names)} robots, but the fleet has {len(fleet.names)}"
        if match.robots:
            raise UserError(f"{mismatch}; leave out `robots`, since the fleet sets the team's size")
        try:
            return assign_parts(replace(match, robots=max(len(fleet.names) - others, 1)), fleet)
        except UserError as error:
            raise UserError(f"{mismatch}: {error}. Among the shipped models, deliver plays with any number") from None
    rest = (name for name in fleet.names if name not in game.names)
    return replace(match, names=tuple(name if name in fleet.robots else next(rest) for name in game.names))


def on_hardware(match: Match, fleet: Fleet) -> Match:
    """Fit a match to a fleet: its robots, its scale, and as slow as its slowest robot and its speed limit."""
    match = assign_parts(match, fleet)
    game, half_side = match.load().game, fleet.arena.size / 2
    bodies, scale = [fleet.robots[name].body for name in game.names], half_side / game.arena
    radii = tuple(body.radius for body in bodies)
    _check_reach(game, radii, fleet.arena.size)
    motors = least_stretch(game, [body.wheels for body in bodies], scale)
    return replace(
        match,
        base="emulated" if fleet.emulator else "hardware",
        clock=True,
        stretch=max(motors, game.wheels.top_speed * scale / fleet.speed),
        scale=scale,
        origin=fleet.arena.frame[:],
        radius=fleet.spacing / scale,
        radii=radii,
        latency=fleet.latency,
        walls=1 + fleet.arena.fence / half_side / 2,
        tolerance=TOLERANCE / scale,
        fence=1 + fleet.arena.fence / half_side,
    )


def radio_plan(part: RadioPart, fleet: Fleet) -> Plan:
    """Return the plan of a fleet with no supervisor: its model, fitted to its robots and its arena."""
    return Plan.of(on_hardware(part.match, fleet))


def device_nodes(file: str, names: Sequence[str]) -> list[Process]:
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
    if fleet.emulator:
        processes.append(_node("emulator", parameters))
    return [process.within(fleet.root) for process in processes]


def tracker(file: str) -> list[Process]:
    """Describe the node that watches through a fleet's camera, if it has one."""
    fleet, node = load_fleet(file), Process("tracker", "edi_marl_ros.camera.tracker", {"fleet": str(locate(file))})
    return [node.within(fleet.root)] if fleet.camera else []


def deploy(match: Match, file: str, only: str = "") -> list[Process]:
    """Describe a run on a fleet, or the part of it that `only` names: robots and `supervisor`, between commas."""
    fleet = load_fleet(file)
    if fleet.radio:
        if match.episodes or match.output:
            raise UserError("a fleet with `radio` has no episodes and no output: its console starts, stops and records")
        return unsupervised(replace(RadioPart.of(match, file), robots=tuple(listed(only.lower()))))
    known = [SUPERVISOR, *fleet.names]
    chosen = listed(only.lower()) or known
    check_known("name in only:=", chosen, known)
    match = on_hardware(match, fleet)
    everyone = [node.within(fleet.root) for node in team(match, simulated=False)]
    processes = [replace(node, essential=node.name == SUPERVISOR) for node in everyone if node.name in chosen]
    if SUPERVISOR in chosen:
        seats = {"fleet": str(locate(file)), "robots": match.names}
        processes.append(Process("homing", "edi_marl_ros.hardware.homing", seats).within(fleet.root))
        processes += tracker(file)
    if robots := [name for name in fleet.names if name in chosen]:
        processes += device_nodes(file, robots)
    if len(processes) > LOCAL_NODES and os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") == "LOCALHOST":
        raise UserError(f"this fleet needs {len(processes)} nodes, and localhost discovery serves {LOCAL_NODES}")
    return processes


def unsupervised(part: RadioPart) -> list[Process]:
    """Describe one machine of a fleet with a radio. Its nodes find no other machine's, and each is started again."""
    fleet, names = part.load()
    plan = radio_plan(part, fleet)
    staged = fleet.rehearsal and (plan.by_messages or len(names) == len(fleet.names))
    parameters = asdict(replace(part, robots=tuple(names), staged=staged))
    own = [_node(name, parameters) for name in ("radio", *["stage"] * staged)]
    own += [Process(name, "edi_marl_ros.hardware.pilot", parameters, name) for name in names]
    processes = [replace(process.within(fleet.root), essential=False) for process in own] + device_nodes(
        part.fleet, names
    )
    if any(fleet.robots[name].on_camera for name in names):
        processes += tracker(part.fleet)
    if len(processes) > LOCAL_NODES:
        raise UserError(f"this machine would need {len(processes)} nodes, and localhost discovery serves {LOCAL_NODES}")
    return [replace(process, environment=LOCAL_DISCOVERY) for process in processes]


def _check_reach(game: Game, radii: Sequence[float], size: float) -> None:
    if others := radii[game.robots :]:
        least = 2 * game.arena * (max(radii[: game.robots]) + max(others) + GAP) / game.task.reach
        if size < least:
            raise UserError(
                f"in an arena of {size} m these robots collide before they are as near as {game.name} needs; "
                f"arena.size must be at least {least + 0.005:.2f}"
            )


def _node(name: str, parameters: dict[str, Any]) -> Process:
    """Describe a node of which each machine may have one, named after its first robot."""
    return Process(
        name, f"edi_marl_ros.hardware.{name}", parameters, remappings={"__node": f"{name}_{parameters['robots'][0]}"}
    )
