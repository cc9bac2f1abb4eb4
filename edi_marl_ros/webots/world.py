"""The arena and a fleet as a Webots world. `python -m edi_marl_ros.webots.world` rewrites the shipped files."""

import math
from collections.abc import Mapping
from itertools import combinations_with_replacement
from pathlib import Path

from edi_marl_ros import files
from edi_marl_ros.game.rules import Game
from edi_marl_ros.motion.body import load_body
from edi_marl_ros.webots.proto import HEADER, PROTOS, proto

WORLD = "world"
"""The name of the bodiless robot that reads the poses and teleports."""
TIME_STEP = 5
"""Milliseconds of one physics step. The driver takes only whole numbers, so ticks last 13 and 12 steps in turn."""
WALL_THICKNESS, WALL_HEIGHT = 0.05, 0.06
POINT_RADIUS = 0.025
MATERIALS = ("tyre", "shell", "floor", "wall")
FIELD_OF_VIEW, WIDEST_VIEW = 0.785, 2.4
"""Radians across the longer side of Webots' view, and the most by which that side may exceed the other."""
DOWNWARDS = "-0.57735 0.57735 0.57735 2.0944"
SILENT = 'bumpSound "" rollSound "" slideSound ""'
"""The default sounds are remote files, for which loading the world would wait."""


def write(folder: Path, game: Game, fleet: Mapping[str, str]) -> Path:
    """Write `worlds/TASK.wbt` and `protos/` under `folder` for robots of the given kinds. Returns the world's path."""
    for kind, name in PROTOS.items():
        files.write_text(folder / f"protos/{name}.proto", proto(kind))
    files.write_text(path := folder / f"worlds/{game.name}.wbt", world(game, fleet))
    return path


def points(game: Game) -> dict[str, float]:
    """Return the DEF name and the drawn radius of each of the task's points, in the order of `/edi/points`."""
    fields = [field for field in game.shapes.state.fields if field.kind == "point"]
    radii = [game.task.drawn_radii.get(f.name, POINT_RADIUS) for f in fields for _ in range(math.prod(f.shape) // 2)]
    return {f"_POINT_{index}": radius for index, radius in enumerate(radii)}


def world(game: Game, fleet: Mapping[str, str]) -> str:
    """Return the world. Its walls stand one radius outside the arena, where they stop a centre as the game does."""
    radius = max(load_body(kind).radius for kind in fleet.values())
    # A guard from messages lets a centre reach the arena's edge, so its robots get the room that they leave each other.
    middle = game.arena + max(radius, game.task.keep_apart / 2) + WALL_THICKNESS / 2
    side = 2 * middle + WALL_THICKNESS
    eye = WALL_HEIGHT + WIDEST_VIEW * side / 2 / math.tan(FIELD_OF_VIEW / 2)
    along_x, along_y = f"{side:g} {WALL_THICKNESS:g}", f"{WALL_THICKNESS:g} {side:g}"
    walls = {
        "north": (f"0 {middle:g}", along_x),
        "south": (f"0 {-middle:g}", along_x),
        "east": (f"{middle:g} 0", along_y),
        "west": (f"{-middle:g} 0", along_y),
    }
    nodes = [
        HEADER + "\n",
        *(f'EXTERNPROTO "../protos/{PROTOS[kind]}.proto"' for kind in sorted(set(fleet.values()))),
        "",
        _world_info(game.name.title()),
        f"Viewpoint {{ fieldOfView {FIELD_OF_VIEW} orientation {DOWNWARDS} position 0 0 {eye:.2f} }}",
        "Background { skyColor [ 0.75 0.8 0.85 ] }",
        "DirectionalLight { ambientIntensity 1 direction 0.3 0.4 -1 intensity 2 }",
        _fixture("floor", "floor", "0 0 0", f"Plane {{ size {side:g} {side:g} }}", 0.9),
        *(
            _fixture(f"{name} wall", "wall", f"{at} {WALL_HEIGHT / 2:g}", f"Box {{ size {size} {WALL_HEIGHT:g} }}", 0.4)
            for name, (at, size) in walls.items()
        ),
        *(_point(label, radius) for label, radius in points(game).items()),
        *(_robot(game, name, kind) for name, kind in fleet.items()),
        f'Robot {{ name "{WORLD}" controller "<extern>" supervisor TRUE }}',
    ]
    return "\n".join(nodes) + "\n"


def _world_info(title: str) -> str:
    # Every pair is listed, because the others would bounce.
    contacts = "".join(
        f'    ContactProperties {{ material1 "{one}" material2 "{other}" '
        f"coulombFriction [ {int((one, other) == ('tyre', 'floor'))} ] bounce 0 {SILENT} }}\n"
        for one, other in combinations_with_replacement(MATERIALS, 2)
    )
    return f"""WorldInfo {{
  title "{title}"
  basicTimeStep {TIME_STEP}
  optimalThreadCount 1
  randomSeed 0
  contactProperties [
{contacts}  ]
}}"""


def _fixture(name: str, material: str, translation: str, geometry: str, grey: float) -> str:
    return f"""Solid {{
  translation {translation}
  name "{name}"
  children [
    Shape {{
      appearance PBRAppearance {{ baseColor {grey} {grey} {grey} roughness 1 metalness 0 }}
      geometry {geometry}
    }}
  ]
  contactMaterial "{material}"
  boundingObject {geometry}
}}"""


def _point(label: str, radius: float) -> str:
    """Return a blue disc that nothing can touch. It waits under the floor until the game begins."""
    return f"""DEF {label} Pose {{
  translation 0 0 -1
  children [
    Shape {{
      appearance PBRAppearance {{ baseColor 0.15 0.35 0.8 roughness 1 metalness 0 }}
      geometry Cylinder {{ radius {radius:g} height 0.0008 }}
      castShadows FALSE
    }}
  ]
}}"""


def _robot(game: Game, name: str, kind: str) -> str:
    """Return a robot that waits in a row with the others: red if it is of the team, and green if not."""
    seat, everyone = game.seat(name), len(game.names)
    y = min(0.25, 2 * game.arena / everyone) * (seat - (everyone - 1) / 2)
    color, halo = "0.8 0.2 0.15" if name in game.team else "0.1 0.6 0.3", game.task.radii[seat]
    return f'DEF {name.upper()} {PROTOS[kind]} {{ translation 0 {y:g} 0 name "{name}" color {color} halo {halo} }}'


if __name__ == "__main__":
    print(write(files.share(), Game(), dict.fromkeys(Game().names, "elisa3")))
