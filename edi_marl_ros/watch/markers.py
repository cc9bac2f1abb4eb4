"""The arena, the robots, their beliefs and their broadcasts as RViz markers."""

import colorsys
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker

from edi_marl_ros.arrays import Array
from edi_marl_ros.motion.drive import direction
from edi_marl_ros.nodes.graph.messages import Outline
from edi_marl_ros.nodes.graph.topics import FRAME
from edi_marl_ros.watch.health import Watched

RIPPLE_SECONDS, RIPPLE_RADIUS = 0.75, 0.4
LIFETIME = Duration(nanosec=300_000_000)
"""A marker that is not sent again disappears by itself."""
CIRCLE = direction(np.linspace(0, 2 * np.pi, 25))
SQUARE = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1), (1, 1)])
GREY, WHITE, GOLD = (0.5, 0.5, 0.5), (1.0, 1.0, 1.0), (0.95, 0.8, 0.4)


def markers(robots: Sequence[Watched], game: Outline, points: Sequence[Sequence[float]], now: float) -> list[Marker]:
    """Draw one frame."""
    return [
        _line("arena", 0, game.arena * SQUARE, GREY),
        *(_line("task", number, point[:2] + 0.025 * CIRCLE, GOLD) for number, point in enumerate(points)),
        *(marker for seat in range(len(robots)) for marker in _robot(robots, game, seat, now)),
    ]


def _robot(robots: Sequence[Watched], game: Outline, seat: int, now: float) -> Iterator[Marker]:
    robot, team, radius = robots[seat], game.robots, game.radii[seat]
    if robot.pose is None:
        return
    colour = _colour(seat, team) if robot.talks else WHITE
    centre, outline = np.array(robot.pose[1:3]), radius * CIRCLE
    # The outline begins and ends at the nose, and a spoke to it shows the heading.
    turned = radius * direction(np.linspace(0, 2 * np.pi, len(CIRCLE)) + robot.pose.heading)
    yield _line("robots", seat, [centre, *(centre + turned)], colour, 0.02)
    for offset, believed in enumerate(robot.belief[1:team, :2], 1):
        other = (seat + offset) % team
        tether = [truth[1:3], believed] if (truth := robots[other].pose) else []
        points = [*tether, *(believed + outline)]
        yield _line(f"beliefs of {robot.name}", other, points, _colour(other, team), alpha=0.5)
    if robot.broadcast and (share := (now - robot.spoke[-1]) / RIPPLE_SECONDS) < 1:
        ring = robot.broadcast.values[:2] + (radius + share * RIPPLE_RADIUS) * CIRCLE
        yield _line("broadcasts", seat, ring, colour, 0.015, 1 - share)


def _colour(seat: int, team: int) -> tuple[float, float, float]:
    return colorsys.hsv_to_rgb((0.55 + seat / team) % 1, 0.7, 1.0)


def _line(
    group: str,
    number: int,
    points: Iterable[Array],
    rgb: Sequence[float],
    width: float = 0.008,
    alpha: float = 1.0,
) -> Marker:
    marker = Marker(ns=group, id=number, type=Marker.LINE_STRIP, scale=Vector3(x=width), lifetime=LIFETIME)
    marker.header.frame_id = FRAME
    marker.color = ColorRGBA(r=rgb[0], g=rgb[1], b=rgb[2], a=alpha)
    marker.points = [Point(x=float(x), y=float(y)) for x, y in points]
    return marker
