"""Where the game lies in the frame `map`, and how large it is there."""

import cmath
from typing import NamedTuple


class Placement(NamedTuple):
    """The arena's centre in metres, the angle of its x axis in radians, and real metres in one metre of the game."""

    x: float = 0.0
    y: float = 0.0
    angle: float = 0.0
    scale: float = 1.0

    def point(self, x: float, y: float) -> tuple[float, float]:
        """Return where a point of the game lies."""
        offset = complex(x, y) * cmath.rect(self.scale, self.angle)
        return self.x + offset.real, self.y + offset.imag

    def place(self, x: float, y: float, heading: float) -> tuple[float, float, float]:
        """Return where a pose of the game lies."""
        return *self.point(x, y), heading + self.angle

    def inverse(self) -> "Placement":
        """Return the placement that leads back to the game."""
        back = Placement(angle=-self.angle, scale=1 / self.scale)
        x, y = back.point(-self.x, -self.y)
        return back._replace(x=x, y=y)


UNMOVED = Placement()
"""The placement of a simulation."""
