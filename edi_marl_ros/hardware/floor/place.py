"""Poses on the floor, and changes of frame between them."""

import cmath
import math
from typing import NamedTuple


class Place(NamedTuple):
    """A position in metres and a heading in radians. It is also a frame, with its x axis along the heading."""

    x: float = 0.0
    y: float = 0.0
    heading: float = 0.0

    @classmethod
    def in_degrees(cls, x: float, y: float, degrees: float) -> "Place":
        """Read a place as fleet files give it."""
        return cls(x, y, math.radians(degrees))

    @property
    def point(self) -> complex:
        """The position, as `x + iy`."""
        return complex(self.x, self.y)

    def then(self, relative: "Place") -> "Place":
        """Return where something is that lies at `relative` in this frame."""
        point = self.point + relative.point * cmath.rect(1, self.heading)
        return Place(point.real, point.imag, math.remainder(self.heading + relative.heading, math.tau))

    def to(self, other: "Place") -> "Place":
        """Return where `other` lies in this frame."""
        return Place(heading=-self.heading).then(Place(other.x - self.x, other.y - self.y, other.heading))

    def rolled(self, left: float, right: float, track: float) -> "Place":
        """Return where a robot ends after its wheels, `track` apart, have steadily covered these distances."""
        half_turn = (right - left) / track / 2
        chord = cmath.rect((left + right) / 2 * (math.sin(half_turn) / half_turn if half_turn else 1.0), half_turn)
        return self.then(Place(chord.real, chord.imag, 2 * half_turn))
