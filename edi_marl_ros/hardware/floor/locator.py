"""From what a motion capture or a robot's wheels report to where the robot is in the arena."""

import math

from edi_marl_ros.hardware.floor.place import Place
from edi_marl_ros.hardware.setup.fleet import Arena
from edi_marl_ros.hardware.setup.member import Member
from edi_marl_ros.nodes.graph.messages import RELAUNCH
from edi_marl_ros.nodes.graph.poses import FRESH

LOST = Place(math.nan, math.nan, math.nan)


class Marker:
    """Locates a robot by its marker, allowing for where that sits on it and for where the arena lies."""

    trouble = ""

    def __init__(self, arena: Arena, robot: Member) -> None:
        self._arena, self._robot = arena.frame, Place.in_degrees(*robot.marker).to(Place())

    def locate(self, seen: Place, now: float) -> Place:
        """Return the robot's place in the arena, in real metres."""
        return self._arena.to(seen.then(self._robot))


class Odometer:
    """Odometry from a known start. A robot or a bridge that restarts counts from zero again, and is then lost."""

    def __init__(self, start: Place) -> None:
        self._start, self._first, self._last, self._heard = start, LOST, Place(), math.inf
        self.trouble = ""

    def locate(self, seen: Place, now: float) -> Place:
        """Return the robot's place in the arena, in real metres."""
        if self._first is LOST:
            self._first = self._last = seen
        metres, radians = (0.005, 0.05) if now - self._heard > FRESH else (0.05, 1.0)
        jump, self._last, self._heard = self._last.to(seen), seen, now
        at_zero = abs(seen.point) < metres / 5 and abs(seen.heading) < radians / 10
        if at_zero and (abs(jump.point) > metres or abs(jump.heading) > radians):
            self.trouble = f"its odometry has restarted; {RELAUNCH}"
        return LOST if self.trouble else self._start.then(self._first.to(seen))


def locator(arena: Arena, robot: Member) -> Marker | Odometer:
    """Return the locator that a robot's entry asks for."""
    return Odometer(Place.in_degrees(*robot.start)) if robot.by_odometry and robot.start else Marker(arena, robot)
