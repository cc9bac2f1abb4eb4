"""The figures of a kind of robot, and the conversion between commands and wheel speeds (Eq. 3-6)."""

from dataclasses import dataclass
from functools import cache
from typing import Annotated

from edi_marl_ros import config, files
from edi_marl_ros.arrays import Array, stack
from edi_marl_ros.settings import Range, Settings


@dataclass(frozen=True)
class Wheels(Settings):
    """A differential drive. A command is `(speed in m/s, yaw rate in rad/s)`."""

    radius: Annotated[float, Range(0.001, 1)]
    half_track: Annotated[float, Range(0.001, 1)]
    """Distance from a wheel to the midline, in metres."""
    max_speed: Annotated[float, Range(0.1, 1000)]
    """Limit of each motor, in rad/s."""

    @property
    def top_speed(self) -> float:
        """Fastest straight drive, in m/s."""
        return self.radius * self.max_speed

    def speeds(self, command: Array) -> tuple[Array, Array]:
        """Return the left and right wheel speeds in rad/s, each clipped to the motor's limit."""
        forward, turn = command[..., 0] / self.radius, command[..., 1] * (self.half_track / self.radius)
        limit = self.max_speed
        return (forward - turn).clip(-limit, limit), (forward + turn).clip(-limit, limit)

    def command(self, left: Array, right: Array) -> Array:
        """Return the command that the given wheel speeds carry out."""
        scale = self.radius / 2
        return stack([(right + left) * scale, (right - left) * (scale / self.half_track)])

    def clip(self, command: Array) -> Array:
        """Return what the motors can do of a command."""
        return self.command(*self.speeds(command))


@dataclass(frozen=True)
class Body(Settings):
    """A kind of robot, as described in `config/robots`, in SI units."""

    wheels: Wheels
    radius: Annotated[float, Range(0.005, 1)]
    height: Annotated[float, Range(0.005, 2)]
    mass: Annotated[float, Range(0.001, 100)]


@cache
def load_body(kind: str) -> Body:
    """Read a shipped kind, such as `elisa3`, or a file of the same form."""
    return config.load(Body, files.find(kind, "config/robots", ".yaml"))
