"""The arena's symmetries, built into a network so that it need learn only one corner of the game."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from edi_marl_ros.arrays import Array, Table, gather
from edi_marl_ros.comm.fields import Field

Order = Literal[4, 8]
"""The four quarter turns, or those and the four reflections."""

PUSHES = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])


Axes = tuple[str, ...]
"""What each number of a row is: "x" or "y" of a point or vector, or "" for a scalar."""


def axes_of(*fields: Field) -> Axes:
    """Return the axes of fields side by side."""
    return tuple("" if field.kind == "scalar" else "xy"[index % 2] for field in fields for index in range(field.size))


@dataclass(frozen=True)
class Symmetry:
    """Turns or reflects a network's inputs so that one of their vectors, the anchor, lies in a fixed sector."""

    order: Order
    size: int
    """How many inputs there are."""
    vectors: tuple[int, ...]
    """Where each 2-D vector begins among them."""
    anchor: int

    @classmethod
    def of(cls, order: int, axes: Axes, anchor: int | None) -> "Symmetry | None":
        """Return the symmetry of such inputs, or None if the order is 1 or there is nothing to anchor it at."""
        if order == 1 or anchor is None:
            return None
        vectors = tuple(index for index, axis in enumerate(axes) if axis == "x")
        return cls(8 if order == 8 else 4, len(axes), vectors, anchor)

    def sector(self, x: Array) -> Array:
        """Return the eighth of the plane in which the anchor lies."""
        anchor = x[..., self.anchor : self.anchor + 2]
        across, up = anchor.tolist() if x.ndim == 1 else (anchor[..., 0], anchor[..., 1])  # Floats are far quicker.
        return 4 * (abs(up) > abs(across)) + 2 * (up < 0) + (across < 0)

    def fold(self, x: Array, sector: Array) -> Array:
        """Return the inputs as seen from the sector's frame."""
        source, sign, _ = self._tables
        return gather(x, source.like(x)[sector]) * sign.like(x)[sector]

    def unfold(self, action: Array, sector: Array) -> Array:
        """Bring an action's five numbers back from the sector's frame."""
        return gather(action, self._tables[2].like(action)[sector])

    @cached_property
    def _tables(self) -> tuple[Table, Table, Table]:
        source, sign = np.tile(np.arange(self.size), (8, 1)), np.ones((8, self.size))
        pushes: list[Any] = []
        for sector in range(8):
            flips = np.array([-1 if sector & 1 else 1, -1 if sector & 2 else 1])
            # Without reflections, one flipped axis must come with a swap to make a quarter turn.
            swapped = sector & 4 if self.order == 8 else flips.prod() < 0
            axes = np.array([1, 0] if swapped else [0, 1])
            for start in self.vectors:
                source[sector, start : start + 2], sign[sector, start : start + 2] = start + axes, flips[axes]
            pushes.append([PUSHES.tolist().index(push) for push in (PUSHES * flips)[:, axes].tolist()])
        return Table(source), Table(sign), Table(np.array(pushes))
