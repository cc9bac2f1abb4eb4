"""Which marker is where: one on each corner of the arena, and one on each robot."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from edi_marl_ros.errors import UserError
from edi_marl_ros.hardware.setup.fleet import Fleet

DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
MARKERS = 50
CELLS = 6
"""Cells along a marker's side, with its black border."""
CORNERS = (-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j)
"""Where the centres of markers 0 to 3 lie, as `x + iy` in halves of the arena's side."""
CORNER_SIZE = 0.14
SQUARE = np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j]) / 2
"""A unit marker's corners in its own frame, clockwise from the top left as printed. Its top edge faces ahead."""


class Marker(NamedTuple):
    """A robot's marker: its number in the dictionary, its side and its height above the floor, in metres."""

    number: int
    size: float
    height: float


@dataclass(frozen=True)
class Layout:
    """The arena, the camera's height and each robot's marker, in metres. The tracker is told nothing else."""

    arena: float
    """The side of the square between the centres of the corner markers."""
    camera_height: float
    robots: dict[str, Marker]

    @classmethod
    def of(cls, fleet: Fleet) -> "Layout":
        """Number the markers of a fleet's robots that have `pose: camera`, in the order of their names."""
        if not (camera := fleet.camera):
            raise UserError("the fleet has no camera; give it `camera: {height: METRES}`, and robots `pose: camera`")
        if len(fleet.names) > MARKERS - len(CORNERS):
            raise UserError(f"a fleet with a camera may have {MARKERS - len(CORNERS)} robots, not {len(fleet.names)}")
        robots = {
            name: Marker(number, camera.side(fleet.arena.size, robot.kind), robot.body.height + camera.raised)
            for number, name in enumerate(sorted(fleet.names), len(CORNERS))
            if (robot := fleet.robots[name]).on_camera
        }
        return cls(fleet.arena.size, camera.height, robots)

    @property
    def corners(self) -> np.ndarray:
        """The centres of the corner markers, as `x + iy`."""
        return np.array(CORNERS) * self.arena / 2

    @property
    def numbers(self) -> tuple[int, ...]:
        """Every marker in use."""
        return (*range(len(CORNERS)), *(marker.number for marker in self.robots.values()))


@cache
def pattern(number: int) -> np.ndarray:
    """Return a marker's cells as printed, with 1 for white."""
    return np.pad(np.unpackbits(DICTIONARY.bytesList[number].ravel()[:2]).reshape(4, 4), 1).astype(np.float32)
