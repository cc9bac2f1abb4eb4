"""Named fields, and where each lies in a row of numbers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from edi_marl_ros.arrays import Array, join

Kind = Literal["point", "vector", "scalar"]
"""A point is a place `(x, y)`, and a vector a direction with a length. Both turn with the arena; a scalar does not."""


class Field(NamedTuple):
    """One named quantity. A list of three points has the shape `(3, 2)`, and one scalar `()` or `(1,)`."""

    name: str
    kind: Kind
    shape: tuple[int, ...]

    @property
    def size(self) -> int:
        """How many numbers it holds."""
        return math.prod(self.shape)


@dataclass(frozen=True)
class Schema:
    """Fields side by side in a row, such as those of a message."""

    fields: tuple[Field, ...]

    @cached_property
    def columns(self) -> dict[str, slice]:
        """Where each field lies."""
        columns, start = {}, 0
        for field in self.fields:
            columns[field.name] = slice(start, start + field.size)
            start += field.size
        return columns

    @cached_property
    def size(self) -> int:
        """How many numbers a row holds."""
        return sum(field.size for field in self.fields)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """A name for each number of a row, such as `goal_x` or `ranges_2`."""
        return tuple(label for field in self.fields for label in _labels(field))

    def pack(self, values: Mapping[str, Array]) -> Array:
        """Join arrays `(..., *shape)` into rows `(..., size)`."""
        parts = []
        for field in self.fields:
            value = values[field.name]
            parts.append(value.reshape(*value.shape[: value.ndim - len(field.shape)], field.size))
        return parts[0] if len(parts) == 1 else join(parts)

    def unpack(self, rows: Array) -> dict[str, Array]:
        """Split rows `(..., size)` into arrays `(..., *shape)`."""
        lead = tuple(rows.shape[:-1])
        return {name: rows[..., self.columns[name]].reshape(lead + shape) for name, _, shape in self.fields}


def _labels(field: Field) -> list[str]:
    endings = [""] if field.kind == "scalar" else ["_x", "_y"]
    count = field.size // len(endings)
    return [field.name + f"_{number}" * (count > 1) + ending for number in range(count) for ending in endings]
