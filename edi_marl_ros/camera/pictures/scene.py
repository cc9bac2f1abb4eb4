"""Rendered pictures of an arena under a webcam, for rehearsals, tests and the benchmark."""

import cmath
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from edi_marl_ros.camera.vision.layout import CELLS, CORNER_SIZE, SQUARE, Layout, Marker, pattern
from edi_marl_ros.hardware.floor.place import Place
from edi_marl_ros.hardware.setup.camera import CARD

WHITE, BLACK, PLASTIC = 0.85, 0.05, 0.08
"""Shares of the light that paper, toner and a robot's side reflect."""
FINE, TEXELS = 4, 96
"""Samples along a pixel's side, and along a marker's side in its texture."""


@dataclass(frozen=True)
class Webcam:
    """A camera that looks at the arena's centre, and its room. The lens has more terms than the tracker fits."""

    height: float
    """Metres above the floor."""
    tilt: float = 10.0
    """Degrees from straight down, towards `bearing`."""
    bearing: float = 60.0
    roll: float = 2.0
    fill: float = 0.94
    """How much of the picture the arena takes up, with its corner sheets."""
    distortion: tuple[float, float, float, float] = (-0.1, 0.03, 0.0005, -0.0005)
    """OpenCV's k1, k2, p1 and p2."""
    off_centre: tuple[float, float] = (6.0, -4.0)
    """Pixels from the picture's centre to the lens's."""
    blur: float = 0.7
    """The standard deviation of the lens's blur, in pixels."""
    noise: float = 3.0
    """Its standard deviation, in 255ths."""
    shade: float = 0.4
    """The dimmest light as a share of the brightest."""
    floor: float = 0.4
    """The share of the light that the floor reflects."""
    resolution: tuple[int, int] = (1280, 720)


class Card(NamedTuple):
    """A robot's marker, at its place in the arena."""

    marker: Marker
    place: Place
    smear: Place = Place()
    """How it moves while the shutter is open, in its own frame."""


class Scene:
    """An arena with its corner sheets, which are laid any way round.

    `misplaced` is the standard deviation of each sheet's place, in metres. Printing and curling then also move each
    corner of its marker, by a fifth of that.
    """

    def __init__(self, layout: Layout, webcam: Webcam, seed: int = 0, misplaced: float = 0.0) -> None:
        self.webcam, self._random = webcam, np.random.default_rng(seed)
        self._aim(layout.arena / 2 + CORNER_SIZE * 0.75)
        self._light = (webcam.shade + (1 - webcam.shade) * self._clouds(3)).astype(np.float32)
        self._floor = (webcam.floor * (0.75 + 0.25 * self._clouds(60))).astype(np.float32)
        self._noise = webcam.noise * self._random.standard_normal(2 * self._floor.size, np.float32)
        for number, corner in enumerate(layout.corners):
            x, y, turn = self._random.normal(0, [misplaced, misplaced, 0.05])
            place = Place(corner.real + x, corner.imag + y, turn + self._random.integers(4) * np.pi / 2)
            self.lay(number, place, self._random.normal(0, misplaced / 5, (4, 2)) @ (1, 1j))

    def lay(self, number: int, place: Place, flaws: np.ndarray | float = 0.0) -> None:
        """Leave a corner's sheet on the floor."""
        self._paint(self._floor, _texture(number, disc=False), Card(Marker(number, CORNER_SIZE, 0.0), place), flaws)

    def picture(self, cards: Iterable[Card]) -> np.ndarray:
        """Return a grey picture with these robots in it. Light is blurred before the camera's gamma is applied."""
        canvas, cards = self._floor.copy(), sorted(cards, key=lambda card: card.marker.height)
        for marker, place, _ in cards:
            for share in (0.0, 0.5):
                self._paint(canvas, _texture(None), Card(marker._replace(height=share * marker.height), place))
        for card in cards:
            self._paint(canvas, _texture(card.marker.number), card)
        light = cv2.GaussianBlur(canvas * self._light, (0, 0), self.webcam.blur)
        start = self._random.integers(light.size)
        grey = 255 * cv2.sqrt(light) + self._noise[start : start + light.size].reshape(light.shape)
        return cv2.convertScaleAbs(np.maximum(grey, 0))

    def pixels(self, points: np.ndarray, height: float = 0.0) -> np.ndarray:
        """Return where points on a level plane, given as `x + iy`, are in the picture."""
        space = np.stack([points.real, points.imag, np.full(len(points), height)], 1)
        return cv2.projectPoints(space, *self._pose, self._lens, np.array(self.webcam.distortion))[0][:, 0]

    def _aim(self, reach: float) -> None:
        webcam, size = self.webcam, np.array(self.webcam.resolution)
        tilt, bearing, roll = np.radians([webcam.tilt, webcam.bearing, webcam.roll])
        lean = cv2.Rodrigues(tilt * np.array([np.sin(bearing), -np.cos(bearing), 0]))[0]
        turn = cv2.Rodrigues(np.array([0, 0, roll]))[0] @ np.diag([1.0, -1.0, -1.0]) @ lean.T
        self._pose = cv2.Rodrigues(turn)[0], np.array([0, 0, webcam.height / np.cos(tilt)])
        self._lens = np.eye(3)
        focal = webcam.fill * (size / 2 / abs(self.pixels(2 * reach * SQUARE)).max(0)).min()
        self._lens[:2] = np.column_stack([focal * np.eye(2), (size - 1) / 2 + webcam.off_centre])

    def _clouds(self, count: int) -> np.ndarray:
        """Return a smooth random picture with values from 0 to 1."""
        clouds = cv2.resize(self._random.random((count, count)), self.webcam.resolution, interpolation=cv2.INTER_CUBIC)
        return (clouds - clouds.min()) / np.ptp(clouds)

    def _paint(self, canvas: np.ndarray, texture: np.ndarray, card: Card, flaws: np.ndarray | float = 0.0) -> None:
        moments = (-1 / 3, 0, 1 / 3) if any(card.smear) else (0,)
        places = [card.place.then(Place(*np.multiply(card.smear, moment))) for moment in moments]
        squares = [at.point + cmath.rect(card.marker.size, at.heading) * SQUARE + flaws for at in places]
        outlines = np.array([self.pixels(square, card.marker.height) for square in squares])
        margin = 0.4 * np.ptp(outlines, axis=(0, 1)).max() + 2
        low = np.clip(outlines.min((0, 1)) - margin, 0, self.webcam.resolution).astype(int)
        high = np.clip(outlines.max((0, 1)) + margin, 0, self.webcam.resolution).astype(int)
        if (high > low).all():
            frame = (len(texture) - 1) / 2 + TEXELS * np.column_stack([-SQUARE.imag, -SQUARE.real])
            layer = np.zeros((*(high - low)[::-1], 2), np.float32)
            for outline in (outlines - low + 0.5) * FINE - 0.5:
                warp = cv2.getPerspectiveTransform(frame.astype(np.float32), outline.astype(np.float32))
                fine = cv2.warpPerspective(texture, warp, (FINE * (high - low)).tolist())
                layer += cv2.resize(fine, (high - low).tolist(), interpolation=cv2.INTER_AREA) / len(outlines)
            patch = canvas[low[1] : high[1], low[0] : high[0]]
            patch[:] = patch * (1 - layer[..., 1]) + layer[..., 0]


@cache
def _texture(number: int | None, disc: bool = True) -> np.ndarray:
    """Return the brightness and the opacity of a card, a corner's sheet or, with no number, a robot's body."""
    margin = round(TEXELS * ((CARD - 1) / 2 if disc else 1 / CELLS))
    cells = np.kron(pattern(number or 0), np.ones((TEXELS // CELLS,) * 2))
    paper = BLACK + (WHITE - BLACK) * np.pad(cells, margin, constant_values=1)
    across = np.linspace(-1, 1, len(paper))
    opaque = (np.hypot(across, across[:, None]) <= 1) | (not disc)
    return np.dstack([opaque * (PLASTIC if number is None else paper), opaque]).astype(np.float32)
