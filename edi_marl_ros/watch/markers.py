"""The arena, the robots, their beliefs and their broadcasts as RViz markers."""

import colorsys
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point
from visualization_msgs.msg import Marker

from edi_marl_ros.motion.drive import direction
from edi_marl_ros.nodes.graph.messages import Outline
from edi_marl_ros.nodes.graph.placement import UNMOVED, Placement
from edi_marl_ros.nodes.graph.topics import FRAME, write_place
from edi_marl_ros.watch.health import WatchedRobot

RIPPLE_SECONDS = 0.75
SMALL_TEAM = 4
"""The largest team in which every robot's beliefs are drawn. In a larger one, only the first robot's are."""
LIFETIME = Duration(nanosec=500_000_000)
"""A marker that is not sent again disappears by itself."""
CIRCLE = direction(np.linspace(0, 2 * np.pi, 17))
SQUARE = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1), (1, 1)])
GREY, WHITE, GOLD = (0.5, 0.5, 0.5), (1.0, 1.0, 1.0), (0.95, 0.8, 0.4)


class Line(NamedTuple):
    """One marker, in the game's units."""

    group: str
    number: int
    points: np.ndarray
    rgb: Sequence[float]
    width: float = 0.008
    alpha: float = 1.0


def markers(
    robots: Sequence[WatchedRobot],
    game: Outline,
    points: Sequence[Sequence[float]],
    now: float,
    placement: Placement = UNMOVED,
) -> list[Marker]:
    """Draw one frame, in real metres."""
    lines = [
        Line("arena", 0, game.arena * SQUARE, GREY),
        *(Line("task", number, point[:2] + 0.025 * CIRCLE, GOLD) for number, point in enumerate(points)),
        *(line for seat in range(len(robots)) for line in _robot(robots, game, seat, now)),
    ]
    return [_marker(line, placement) for line in lines]


def _robot(robots: Sequence[WatchedRobot], game: Outline, seat: int, now: float) -> Iterator[Line]:
    robot, team, radius = robots[seat], game.robots, game.radii[seat]
    if robot.pose is None:
        return
    colour, centre = _colour(seat, team) if robot.talks else WHITE, np.array(robot.pose[1:3])
    # The outline begins and ends at the nose, and a spoke to it shows the heading.
    turned = radius * direction(np.linspace(0, 2 * np.pi, len(CIRCLE)) + robot.pose.heading)
    yield Line("robots", seat, np.vstack([centre, centre + turned]), colour, radius / 4)
    for offset, believed in enumerate(robot.belief[1 : team if team <= SMALL_TEAM or seat == 0 else 1, :2], 1):
        other = (seat + offset) % team
        tether = [truth[1:3], believed] if (truth := robots[other].pose) else []
        points = np.vstack([*tether, believed + radius * CIRCLE])
        yield Line(f"beliefs of {robot.name}", other, points, _colour(other, team), alpha=0.5)
    if robot.broadcast and (share := (now - robot.spoke[-1]) / RIPPLE_SECONDS) < 1:
        # A ring spreads over about a quarter of the way to the next robot.
        ring = robot.broadcast.values[:2] + (radius + share * game.arena / math.sqrt(team) / 2) * CIRCLE
        yield Line("broadcasts", seat, ring, colour, radius / 5, 1 - share)


def _colour(seat: int, team: int) -> tuple[float, float, float]:
    return colorsys.hsv_to_rgb((0.55 + seat / team) % 1, 0.7, 1.0)


def _marker(line: Line, placement: Placement) -> Marker:
    marker = Marker(ns=line.group, id=line.number, type=Marker.LINE_STRIP, lifetime=LIFETIME)
    marker.header.frame_id, marker.scale.x = FRAME, line.width * placement.scale
    write_place(marker.pose, *placement[:3])
    marker.color.r, marker.color.g, marker.color.b, marker.color.a = *line.rgb, line.alpha
    marker.points = [Point(x=x, y=y) for x, y in (line.points * placement.scale).tolist()]
    return marker
