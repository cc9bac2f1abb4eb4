"""Where the camera hangs and how its lens bends the picture, worked out from the four corner markers."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from edi_marl_ros.camera.vision.layout import SQUARE, Layout

PLACEMENT, SHAPE, HEIGHT, CENTRING, BENDING = 0.002, 0.0003, 0.03, 0.02, 0.2
"""What is expected of each error: metres for a corner's place and shape and for the camera's height, and half
pictures for the lens's centre and distortion."""


class Square(NamedTuple):
    """The square that best fits four points on a level plane, in metres."""

    centre: complex
    side: complex
    """Its length is the square's side, and its phase the heading."""
    flaw: np.ndarray
    """How far each point is from its corner."""

    @classmethod
    def through(cls, points: np.ndarray) -> "Square":
        """Fit points given as `x + iy`, in the order of `SQUARE`."""
        centre, side = points.mean(), (points / SQUARE).mean()
        return cls(centre, side, points - centre - side * SQUARE)


@dataclass(frozen=True)
class View:
    """A camera with square pixels and one term of radial distortion."""

    shape: tuple[int, ...]
    """The picture's height and width."""
    numbers: np.ndarray
    """Its position (3), rotation vector (3), focal length, lens centre (2) and distortion, the last four in half
    widths of the picture."""

    def lift(self, pixels: np.ndarray, height: float = 0.0) -> np.ndarray:
        """Return where pixels of shape (..., 2) lie on a level plane at this height, as `x + iy` in metres."""
        x, y, z, *_, focal, across, down, bend = self.numbers
        lens = _centred(pixels, self.shape) - (across, down)
        lens = lens * (1 + bend * (lens**2).sum(-1, keepdims=True)) / focal
        turn = cv2.Rodrigues(self.numbers[3:6])[0]
        rays = lens @ turn[:2] + turn[2]
        return x + 1j * y + (rays[..., 0] + 1j * rays[..., 1]) * (height - z) / rays[..., 2]

    @property
    def tilt(self) -> float:
        """Degrees between the camera's axis and straight down."""
        return float(np.degrees(np.arccos(-cv2.Rodrigues(self.numbers[3:6])[0][2, 2])))


def fit(layout: Layout, shape: tuple[int, ...], outlines: np.ndarray) -> View:
    """Find the view in which the corner markers' outlines, of shape (4, 4, 2), are equal squares at their places.

    Their centres give the perspective, and the way in which each is squeezed gives the distortion. How each sheet is
    turned, and how large it was printed, do not matter.
    """

    def errors(numbers: np.ndarray) -> np.ndarray:
        points = View(shape, numbers).lift(outlines)
        centres, sides = points.mean(1), (points / SQUARE).mean(1)
        flaws = points - centres[:, None] - (sides / abs(sides) * abs(sides).mean())[:, None] * SQUARE
        misses = np.concatenate([(centres - layout.corners) / PLACEMENT, flaws.ravel() / SHAPE])
        priors = (numbers[2] - layout.camera_height) / HEIGHT, *numbers[7:9] / CENTRING, numbers[9] / BENDING
        return np.concatenate([misses.real, misses.imag, priors])

    numbers = _first_guess(layout, _centred(outlines.mean(1), shape))
    for _ in range(12):
        now = errors(numbers)
        slopes = np.transpose([errors(numbers + nudge) - now for nudge in 1e-6 * np.eye(len(numbers))]) / 1e-6
        step = np.linalg.lstsq(slopes, -now, rcond=None)[0]
        numbers = numbers + step / max(1, 3 * abs(step).max())
        if abs(step).max() < 1e-4:
            break
    return View(shape, numbers)


def _centred(pixels: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return (pixels - (np.array(shape[::-1]) - 1) / 2) / (shape[1] / 2)


def _first_guess(layout: Layout, centres: np.ndarray) -> np.ndarray:
    focal = np.sqrt(cv2.contourArea(centres.astype(np.float32))) / layout.arena * layout.camera_height
    floor = np.stack([layout.corners.real, layout.corners.imag, np.zeros(4)], 1)
    _, turn, shift = cv2.solvePnP(floor, centres / focal, np.eye(3), np.zeros(4))
    return np.array([*-cv2.Rodrigues(turn)[0].T @ shift.ravel(), *turn.ravel(), focal, 0, 0, 0])
