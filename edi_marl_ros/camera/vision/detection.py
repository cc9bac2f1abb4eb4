"""Markers in a picture, to a fraction of a pixel.

OpenCV proposes the squares. A robot's marker has under three pixels to a cell, where OpenCV's own reading often
fails, so each square is aligned with the likeliest pattern and kept only if every one of its cells then agrees. The
alignment is OpenCV's `findTransformECC`.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from edi_marl_ros.camera.vision.layout import CELLS, DICTIONARY, pattern

ZOOM = 4
"""The fewest samples along a cell's side."""
BLUR = 0.9
"""Pixels of blur that are expected of a picture."""
LIKELY, ALIKE = 0.5, 0.9
"""The correlation with a pattern that a square needs to be aligned, and then to be kept."""
MISMATCH = 0.35
"""The most by which a cell may differ from its pattern, as a share of the step from black to white."""
ALIGNMENT = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-4)


class Found(NamedTuple):
    """A marker in a picture."""

    number: int
    outline: np.ndarray
    """Its corners in pixels, of shape (4, 2), clockwise from the top left as printed."""
    blemish: float = 0.0
    """The most by which a pixel on or just around it differs from its pattern, as a share of black to white."""

    @property
    def centre(self) -> np.ndarray:
        """Its middle, in pixels."""
        return self.outline.mean(0)

    @property
    def side(self) -> float:
        """Its size, in pixels."""
        return float(np.linalg.norm(self.outline[:2] - self.outline[2:], axis=1).mean() / np.sqrt(2))


def detect(picture: np.ndarray, numbers: tuple[int, ...], hints: Sequence[Found] = ()) -> list[Found]:
    """Find each whole copy of some markers in a grey picture. `hints` are more places to look, such as the last."""
    found: list[Found] = []
    for outline in [*_squares(picture), *(hint.outline for hint in hints)]:
        known = any(np.hypot(*(outline.mean(0) - marker.centre)) < marker.side / 2 for marker in found)
        if not known and (guess := _guess(picture, outline, numbers)) and (marker := _align(picture, guess)):
            found.append(marker)
    return found


def _squares(picture: np.ndarray) -> list[np.ndarray]:
    modern = hasattr(cv2.aruco, "ArucoDetector")  # OpenCV 4.6 also has `DetectorParameters()`, but crashes on it.
    options = getattr(cv2.aruco, "DetectorParameters" if modern else "DetectorParameters_create")()
    options.adaptiveThreshWinSizeMin = options.adaptiveThreshWinSizeMax = min(picture.shape) // 110 * 2 + 1
    options.adaptiveThreshConstant, options.polygonalApproxAccuracyRate = 9, 0.06
    options.minMarkerPerimeterRate, options.minMarkerDistanceRate = 32 / max(picture.shape), 0.02
    if modern:
        read, _, unread = cv2.aruco.ArucoDetector(DICTIONARY, options).detectMarkers(picture)
    else:
        read, _, unread = vars(cv2.aruco)["detectMarkers"](picture, DICTIONARY, parameters=options)
    return [square.reshape(4, 2) for square in (*read, *unread)]


def _guess(picture: np.ndarray, outline: np.ndarray, numbers: tuple[int, ...]) -> Found | None:
    likeness = _codes(numbers) @ _unit(_cells(picture, outline))
    index, turns = divmod(int(likeness.argmax()), 4)
    return Found(numbers[index], np.roll(outline, turns, 0)) if likeness.max() > LIKELY else None


def _align(picture: np.ndarray, guess: Found) -> Found | None:
    origin = np.maximum(guess.outline.min(0) - guess.side / 3, 0).astype(int)
    right, bottom = (guess.outline.max(0) + guess.side / 3).astype(int) + 2
    patch = picture[origin[1] : bottom, origin[0] : right].astype(np.float32)
    zoom = max(ZOOM, round(guess.side / CELLS))
    blurred = _template(guess.number, zoom, round(BLUR * zoom * CELLS / guess.side, 1))
    frame = _outline(zoom)
    start = cv2.getPerspectiveTransform(frame, (guess.outline - origin).astype(np.float32)).astype(np.float32)
    everywhere = np.ones(patch.shape, np.uint8)
    try:
        likeness, warp = cv2.findTransformECC(blurred, patch, start, cv2.MOTION_HOMOGRAPHY, ALIGNMENT, everywhere, 1)
    except cv2.error:  # It did not converge.
        return None
    outline = cv2.perspectiveTransform(frame[None], warp)[0]
    if likeness < ALIKE or _mismatch(_cells(patch, outline), _cells(blurred, frame)) > MISMATCH:
        return None
    flat = cv2.warpPerspective(patch, warp, blurred.shape, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    return Found(guess.number, (outline + origin).astype(np.float32), _mismatch(flat, blurred))


def _mismatch(seen: np.ndarray, expected: np.ndarray) -> float:
    """Return the largest difference, whatever the brightness and contrast, in the units of `expected`."""
    return float(np.abs(_unit(seen) - _unit(expected)).max() * np.linalg.norm(expected - expected.mean()))


def _outline(zoom: int) -> np.ndarray:
    """Return the corners of a pattern that has this many pixels to a cell."""
    return np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32) * (zoom * CELLS) + (zoom // 2 - 0.5)


def _cells(picture: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """Return the brightness in the middle of each cell of a square."""
    warp = cv2.getPerspectiveTransform(outline, _outline(ZOOM) - ZOOM // 2)
    flat = cv2.warpPerspective(picture, warp, (ZOOM * CELLS,) * 2)
    return flat.reshape(CELLS, ZOOM, CELLS, ZOOM)[:, 1:-1, :, 1:-1].mean((1, 3))


def _unit(cells: np.ndarray) -> np.ndarray:
    centred = cells.ravel() - cells.mean()
    return centred / (np.linalg.norm(centred) + 1e-9)


@cache
def _codes(numbers: tuple[int, ...]) -> np.ndarray:
    return np.array([_unit(np.rot90(pattern(number), turns)) for number in numbers for turns in range(4)])


@cache
def _template(number: int, zoom: int, blur: float) -> np.ndarray:
    """Return a pattern as a camera would see it, with half a cell of white around it."""
    sharp = np.pad(np.kron(pattern(number), np.ones((zoom, zoom), np.float32)), zoom // 2, constant_values=1)
    return cv2.GaussianBlur(sharp, (0, 0), max(blur, 0.1), borderType=cv2.BORDER_REPLICATE)
