"""Keeps the view of the arena true while corners are covered or dragged, and when the camera is knocked."""

from collections.abc import Sequence

import cv2
import numpy as np

from edi_marl_ros.camera.vision.detection import Found
from edi_marl_ros.camera.vision.layout import CORNER_SIZE, CORNERS, Layout
from edi_marl_ros.camera.vision.view import Square, View, fit

DRIFT = 0.0015
"""Metres by which a corner may seem to move before it, or the camera, counts as moved."""
MISPLACED = 0.004
"""Metres by which a corner may miss its place in the best view."""
MISPRINTED = 0.03
"""The share by which the corner markers may seem too large or too small."""
BLEMISH = 0.45
"""The worst `Found.blemish` of a corner from which the view is taken. A robot on a marker's edge would bend it."""
REFITS = (2, 4, 8, 16, 32)
"""The numbers of pictures after which the view is fitted again to their mean."""


class Survey:
    """The view of the arena. Finding it takes all four corners, and any two that stay put confirm it."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.trouble = ""
        """Why the last picture gave no view."""
        self._view: View | None = None
        self._seen: list[np.ndarray] = []

    def update(self, found: Sequence[Found], shape: tuple[int, ...]) -> View | None:
        """Return the view, if the corner markers found in a picture of this (height, width) confirm it."""
        clean = [marker for marker in found if marker.blemish < BLEMISH]
        copies = [[marker.outline for marker in clean if marker.number == number] for number in range(len(CORNERS))]
        steady = self._steady(copies) if self._view and self._view.shape == shape else []
        self.trouble = ""
        if len(steady) == len(CORNERS) and len(self._seen) < REFITS[-1]:
            self._seen.append(np.array(steady))
            if len(self._seen) in REFITS:
                self._view = fit(self.layout, shape, np.mean(self._seen, 0))
        elif len(steady) < 2:
            self.trouble = _miscounted(copies) or self._start(np.array(copies)[:, 0], shape)
        return None if self.trouble else self._view

    def _steady(self, copies: list[list[np.ndarray]]) -> list[np.ndarray]:
        """Return the outline of each corner that still is where it was."""
        assert self._view
        places, lift = self._view.lift(np.mean(self._seen, 0)).mean(1), self._view.lift
        pairs = zip(places, copies, strict=True)
        return [
            outline for place, outlines in pairs for outline in outlines if abs(lift(outline).mean() - place) < DRIFT
        ]

    def _start(self, outlines: np.ndarray, shape: tuple[int, ...]) -> str:
        """Take the view from one picture, or say what is wrong with its corners."""
        centres, arena = outlines.mean(1), self.layout.arena
        if not cv2.isContourConvex(centres) or cv2.contourArea(centres, oriented=True) > 0:
            return "the corner markers are out of order; lay 0, 1, 2 and 3 anticlockwise, as seen from above"
        view = fit(self.layout, shape, outlines)
        squares = [Square.through(points) for points in view.lift(outlines)]
        if not abs([square.centre for square in squares] - self.layout.corners).max() < MISPLACED:
            return (
                f"the corner markers form no square; lay them flat with their centres {arena:.3f} m apart and "
                f"{arena * 2**0.5:.3f} m across both diagonals, and check camera.height"
            )
        side = np.mean([abs(square.side) for square in squares])
        if abs(side / CORNER_SIZE - 1) > MISPRINTED:
            return (
                f"the corner markers seem {arena * CORNER_SIZE / side:.2f} m apart, but arena.size is {arena}; "
                f"measure that, and that each is printed {1000 * CORNER_SIZE:.0f} mm wide"
            )
        self._view, self._seen = view, [outlines]
        return ""


def _miscounted(copies: list[list[np.ndarray]]) -> str:
    if doubled := [str(number) for number, outlines in enumerate(copies) if len(outlines) > 1]:
        return f"corner marker {', '.join(doubled)} is seen twice; take the spare away"
    if missing := [str(number) for number, outlines in enumerate(copies) if not outlines]:
        return f"corner marker {', '.join(missing)} is not seen; it must be in the picture, uncovered and free of glare"
    return ""
