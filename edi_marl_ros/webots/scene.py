"""All that Webots and its drivers need for a match, in plain Python, so that the launch file and tests share it."""

import math
import os
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from edi_marl_ros import config
from edi_marl_ros.errors import UserError
from edi_marl_ros.motion.body import load_body
from edi_marl_ros.motion.drive import TICK
from edi_marl_ros.nodes.graph.match import Match, least_stretch, slips
from edi_marl_ros.nodes.graph.messages import Outline
from edi_marl_ros.settings import Range
from edi_marl_ros.webots import world
from edi_marl_ros.webots.proto import LED, PROTOS

ROBOTS = Range(2, 24, "each needs a driver process with two DDS participants; tag_sim.launch.py plays more")
CLEARANCE = 0.003
"""Metres of free floor around each robot at its start, and between it and a wall."""
LATENCY = 0.04
"""Seconds that the guard allows for a robot to brake in."""


class Scene(NamedTuple):
    """A match fitted to a fleet, and its files."""

    match: Match
    world: Path
    descriptions: dict[str, Path]
    """The URDF that names each Webots robot's plugin."""


def write_scene(folder: Path, match: Match, robot: str = "elisa3", pause: bool = False) -> Scene:
    """Write the files under `folder`. `robot` is one kind for all, or one for each robot in the game's order.

    With `pause`, the simulation pauses itself at its first tick.
    """
    game = match.load().game
    ROBOTS.check("in Webots, the number of robots", len(game.names))
    fleet = _fleet(robot, game.names)
    bodies = [load_body(kind) for kind in fleet.values()]
    # Time slows down for the slowest robot, and a little more to make two ticks a whole number of physics steps.
    steps = 2000 * TICK / world.TIME_STEP
    stretch = math.ceil(steps * least_stretch(game, [body.wheels for body in bodies])) / steps
    radii = tuple(body.radius for body in bodies)
    if 0 < game.task.keep_apart <= 2 * max(radii):
        raise UserError(f"keep_apart is {game.task.keep_apart} m, but these robots are {2 * max(radii)} m wide")
    match = replace(
        match,
        stretch=stretch,
        radius=max(radii) + CLEARANCE,
        radii=radii,
        latency=LATENCY,
        walls=1 - CLEARANCE / game.arena,
    )

    labels = " ".join(Outline.labels(game))
    path = world.write(folder, game, fleet)
    shown = {"robots": " ".join(fleet), "points": " ".join(world.points(game)), "pause": str(pause)}
    descriptions = {world.WORLD: _describe(folder, "World", world.WORLD, match, **shown)}
    for seat, (name, kind) in enumerate(fleet.items()):
        slipping = str(seat) if slips(game) else ""
        descriptions[name] = _describe(folder, "Drive", name, match, kind=kind, message=labels, slipping=slipping)
    return Scene(match, path, descriptions)


def _fleet(robot: str, names: list[str]) -> dict[str, str]:
    choices = Literal[tuple(PROTOS)]  # type: ignore[valid-type]
    kinds = [config.build(choices, kind, "robot") for kind in config.listed(robot)]
    if len(kinds) not in (1, len(names)):
        raise UserError(f"robot must be one kind, or one for each of {', '.join(names)}, not {len(kinds)} kinds")
    return {name: kinds[seat % len(kinds)] for seat, name in enumerate(names)}


def _describe(folder: Path, plugin: str, name: str, match: Match, **own: str) -> Path:
    properties = {"name": name, "tick": match.tick, "pid": os.getpid(), **own}
    path = folder / f"{name}.urdf"  # An empty property would crash the driver, so those are left out.
    path.write_text(f"""<?xml version="1.0"?>
<robot name="{name}">
  <webots>
    <device reference="{LED}" type="LED"><ros><enabled>false</enabled></ros></device>
    <plugin type="{__package__}.plugins.{plugin}">
      {"".join(f"<{key}>{value}</{key}>" for key, value in properties.items() if value)}
    </plugin>
  </webots>
</robot>
""")
    return path
