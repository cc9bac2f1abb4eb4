"""From each picture to the places of the robots in it."""

import cmath

import numpy as np

from edi_marl_ros.camera.vision.detection import Found, detect
from edi_marl_ros.camera.vision.layout import Layout
from edi_marl_ros.camera.vision.survey import Survey
from edi_marl_ros.camera.vision.trust import Trust
from edi_marl_ros.camera.vision.view import Square, View
from edi_marl_ros.hardware.floor.place import Place

MISSIZED, SKEWED = 0.1, 0.04
"""Shares of its side by which a robot's marker may be too large or too small, and out of square."""


class Tracker:
    """Follows a layout's robots through the pictures of one camera. In doubt, it gives no place."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.survey = layout, Survey(layout)
        self.found: list[Found] = []
        """The markers in the last picture."""
        self.view: View | None = None
        self.troubles: dict[str, str] = {}
        """What to mend, by the name of each robot without a place, or under `camera` if it concerns them all."""
        self._trust = {name: Trust() for name in layout.robots}

    def track(self, picture: np.ndarray, time: float) -> dict[str, Place]:
        """Return where the robots' markers are, in metres from the arena's centre.

        Args:
            picture: Grey, as bytes of shape (height, width).
            time: When it was taken, in seconds on any clock.
        """
        self.found = detect(picture, self.layout.numbers, self.found)
        self.view = self.survey.update(self.found, picture.shape)
        if not self.view:
            self.troubles = {"camera": self.survey.trouble}
            return {}
        self.troubles = {}
        return {name: place for name in self._trust if (place := self._follow(name, self.view, time))}

    def _follow(self, name: str, view: View, time: float) -> Place | None:
        marker, trust = self.layout.robots[name], self._trust[name]
        outlines = [found.outline for found in self.found if found.number == marker.number]
        squares = [Square.through(view.lift(outline, marker.height)) for outline in outlines]
        if len(squares) == 1 and (trouble := _misshapen(squares[0], marker.size)):
            self.troubles[name] = trouble
            return None
        places = [Place(square.centre.real, square.centre.imag, cmath.phase(square.side)) for square in squares]
        if not (place := trust.update(places, time)):
            self.troubles[name] = trust.trouble
        return place


def _misshapen(square: Square, size: float) -> str:
    if abs(abs(square.side) / size - 1) > MISSIZED:
        return (
            f"its marker seems {1000 * abs(square.side):.0f} mm wide, not {1000 * size:.0f}; "
            "put the robot down, print the marker again, or set camera.marker_size"
        )
    return (
        "its marker is out of square; it must lie level on the robot" if max(abs(square.flaw)) > SKEWED * size else ""
    )
