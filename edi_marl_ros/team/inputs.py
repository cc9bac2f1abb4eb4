"""Checking the numbers that a user's own loop hands to a robot."""

import math

import numpy as np
from numpy.typing import ArrayLike

from edi_marl_ros.comm.fields import Field
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.rules import Game

REACH = 10.0
"""No point is this many half sides from the arena's centre, and no velocity this many metres a second."""


def checked(game: Game, field: Field, value: ArrayLike) -> np.ndarray:
    """Return a copy of a field's value, if it has the field's shape and can be in metres and seconds."""
    try:
        array = np.array(value, float)
    except (TypeError, ValueError):
        array = np.array(np.nan)
    if array.size == 1 == field.size:
        array = array.reshape(field.shape)
    limit = REACH * game.arena if field.kind == "point" else REACH if field.name.endswith("velocity") else 1e30
    # The length bounds every number, and is far quicker to find than the largest.
    if array.shape == field.shape and (math.hypot(*array.ravel().tolist()) <= limit or abs(array).max() <= limit):
        return array
    if array.shape != field.shape or not np.isfinite(array).all():
        form = "(x, y) pairs" if field.kind != "scalar" else "numbers"
        raise UserError(f"{field.name} must be finite {form} of the shape {field.shape}, not {value!r}")
    raise UserError(f"{field.name} must be in metres and seconds, in an arena of ±{game.arena:g} m, not {value!r}")
