"""What a task works on: named arrays, the true state, and random draws."""

import math
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Self

from edi_marl_ros.arrays import Array, library
from edi_marl_ros.errors import UserError
from edi_marl_ros.motion.drive import TICKS


class Fields(SimpleNamespace):
    """Arrays by name, read as attributes. `vars(fields)` is their dictionary."""

    def replace(self, **changes: Array) -> Self:
        """Return a copy with some fields changed."""
        return type(self)(**vars(self) | changes)


class State(Fields):
    """The truth about one world, or a batch of them. The fields that a task's `reset` returns are here too.

    Attributes:
        position: Metres, `(..., robot, 2)`, for the robots of all groups in order.
        velocity: Metres a second, `(..., robot, 2)`.
        heading: Radians, `(..., robot)`. Particles ignore it.
        command: The last speed and yaw rate, which lagging wheels are still following.
        ticks: The positions after each tick of the last step.
    """

    @classmethod
    def at_rest(cls, position: Array, heading: Array, **fields: Array) -> "State":
        """Return the state of robots that stand still at these poses."""
        zeros = library(position).zeros_like(position)
        return cls(
            position=position, velocity=zeros, heading=heading, command=zeros, ticks=(position,) * TICKS, **fields
        )

    @classmethod
    def stack(cls, states: Sequence["State"], axis: int) -> "State":
        """Join states on a new leading axis."""
        stack = library(states[0].position).stack
        arrays = {name: stack([vars(s)[name] for s in states], axis) for name in vars(states[0]) if name != "ticks"}
        return cls(**arrays, ticks=tuple(stack([s.ticks[tick] for s in states], axis) for tick in range(TICKS)))

    @property
    def path(self) -> Array:
        """The positions after each tick of the last step, `(..., tick, robot, 2)`."""
        return library(self.position).stack(self.ticks, -3)


class Draws:
    """A task's randomness. Each call returns `(..., *shape)`: other numbers for every world.

    The numbers `(..., count)` were drawn beforehand, so an episode is the same in any batch and on any node.
    """

    def __init__(self, numbers: Array) -> None:
        self.numbers, self.used = numbers, 0

    def uniform(self, *shape: int, low: float = 0.0, high: float = 1.0) -> Array:
        """Draw numbers from `low` up to `high`."""
        start, self.used = self.used, self.used + math.prod(shape)
        if self.used > self.numbers.shape[-1]:
            raise UserError("a task must draw as many numbers in every `reset`, and in every `advance`")
        return low + (high - low) * self.numbers[..., start : self.used].reshape(*self.numbers.shape[:-1], *shape)

    def points(self, count: int, within: float = 1.0) -> Array:
        """Draw `(..., count, 2)` points in the square of this half side."""
        return self.uniform(count, 2, low=-within, high=within)
