"""A robot's own frame, so that what it learns on one course holds on every other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edi_marl_ros.arrays import Array, Table, library, norm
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
        unit = anchor / library(x).clip(norm(anchor), 1e-9, None)[..., None]
        return unit[..., :1], unit[..., 1:]

    def into(self, x: Array, cos: Array, sin: Array) -> Array:
        """Return the inputs as seen in the frame."""
        is_vector, quarter_turn = (table.like(x) for table in self._tables)
        turned = (x.reshape(-1, self.size) @ quarter_turn).reshape(x.shape)
        return x * (1 + is_vector * (cos - 1)) + turned * sin

    def out_of(self, vector: Array, cos: Array, sin: Array) -> Array:
        """Bring a `(..., 2)` vector back from the frame."""
        x, y = vector[..., :1], vector[..., 1:]
        return library(vector).concatenate([cos * x - sin * y, sin * x + cos * y], -1)

    @cached_property
    def _tables(self) -> tuple[Table, Table]:
        first, quarter_turn = np.array(self.vectors), np.zeros((self.size, self.size), np.float32)
        quarter_turn[first + 1, first], quarter_turn[first, first + 1] = 1, -1
        return Table(abs(quarter_turn).sum(axis=0)), Table(quarter_turn)
