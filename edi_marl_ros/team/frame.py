"""Turning a network's inputs to the robot's course, so that what it learns for one direction holds for all."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edi_marl_ros.arrays import Array, Table, at_least, join, norm
from edi_marl_ros.team.symmetry import Axes


@dataclass(frozen=True)
class Frame:
    """Turns a network's inputs so that one of their vectors, the anchor, points along +x."""

    size: int
    """How many inputs there are."""
    vectors: tuple[int, ...]
    """Where each 2-D vector begins among them."""
    anchor: int

    @classmethod
    def of(cls, axes: Axes, anchor: int) -> "Frame":
        """Return the frame of such inputs."""
        return cls(len(axes), tuple(index for index, axis in enumerate(axes) if axis == "x"), anchor)

    def direction(self, x: Array) -> tuple[Array, Array]:
        """Return the cosine and sine of the anchor's angle, each `(..., 1)`. They are zero if it has no length."""
        anchor = x[..., self.anchor : self.anchor + 2]
        unit = anchor / at_least(norm(anchor), 1e-9)[..., None]
        return unit[..., :1], unit[..., 1:]

    def into(self, x: Array, cos: Array, sin: Array) -> Array:
        """Return the inputs as seen in the frame."""
        is_vector, partner, sign = (table.like(x) for table in self._tables)
        return x + x * is_vector * (cos - 1) + x[..., partner] * sign * sin

    def out_of(self, vector: Array, cos: Array, sin: Array) -> Array:
        """Bring a `(..., 2)` vector back from the frame."""
        x, y = vector[..., :1], vector[..., 1:]
        return join([cos * x - sin * y, sin * x + cos * y])

    @cached_property
    def _tables(self) -> tuple[Table, Table, Table]:
        """Which inputs belong to vectors, where the other part of each is, and its sign after a quarter turn."""
        first, partner, sign = np.array(self.vectors), np.arange(self.size), np.zeros(self.size)
        partner[first], partner[first + 1], sign[first], sign[first + 1] = first + 1, first, 1, -1
        return Table(abs(sign)), Table(partner), Table(sign)
