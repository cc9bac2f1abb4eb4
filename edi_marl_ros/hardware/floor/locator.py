"""From what a motion capture or a robot's wheels report to where the robot is in the arena."""

import math

from edi_marl_ros.hardware.floor.place import Place
from edi_marl_ros.hardware.setup.fleet import Arena
from edi_marl_ros.hardware.setup.member import Member

LOST = Place(math.nan, math.nan, math.nan)
FROZEN = 0.25
"""Seconds for which a marker may report the very same place while its robot is driven."""


class Marker:
    """Motion capture. Some systems repeat the last place of a marker that they have lost."""

    def __init__(self, arena: Arena, robot: Member) -> None:
        self._arena, self._robot = arena.frame, Place.in_degrees(*robot.marker).to(Place())
        self._last, self._moved = LOST, -math.inf
        self.trouble = ""

    def locate(self, seen: Place, driven: bool, now: float) -> Place:
        """Return the robot's place in the arena, in real metres."""
        if seen != self._last:
            self._last, self._moved, self.trouble = seen, now, ""
        elif not driven:
            self._moved = now
        elif now - self._moved > FROZEN:
            self.trouble = "its marker is frozen, so it stands still until the motion capture finds it again"
        return LOST if self.trouble else self._arena.to(seen.then(self._robot))


class Odometer:
    """Odometry from a known start. A robot or a bridge that restarts counts from zero again, and is then lost."""

    def __init__(self, start: Place) -> None:
        self._start, self._first, self._last = start, LOST, Place()
        self.trouble = ""

    def locate(self, seen: Place, driven: bool, now: float) -> Place:
        """Return the robot's place in the arena, in real metres."""
        if self._first is LOST:
            self._first = self._last = seen
        jump, self._last = self._last.to(seen), seen
        if abs(seen.point) < 0.01 and abs(seen.heading) < 0.1 and (abs(jump.point) > 0.05 or abs(jump.heading) > 1):
            self.trouble = "its odometry has restarted, so it stands still; put it on its start and launch it again"
        return LOST if self.trouble else self._start.then(self._first.to(seen))


def locator(arena: Arena, robot: Member) -> Marker | Odometer:
    """Return the locator that a robot's entry asks for."""
    return Odometer(Place.in_degrees(*robot.start)) if robot.by_odometry and robot.start else Marker(arena, robot)
