"""What a robot senses besides its own pose, from the topics of its own machine."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from edi_marl_ros.comm.fields import Field, Schema
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.shapes import start_values
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.graph.poses import FRESH
from edi_marl_ros.nodes.graph.topics import Bus
from edi_marl_ros.radio.team.local_topics import NEARBY, reading
from edi_marl_ros.radio.team.plan import Plan
from edi_marl_ros.team.inputs import checked


def in_map(match: Match, field: Field, value: np.ndarray, back: bool = False) -> np.ndarray:
    """Turn a field from the game's units into real metres and seconds in `map`, or `back`."""
    if field.kind == "scalar":
        return value
    x, y, angle = match.origin
    cos, sin = math.cos(angle), math.sin(angle)
    size = match.scale / match.stretch if field.name.endswith("velocity") else match.scale
    turn, centre = np.array([[cos, sin], [-sin, cos]]), np.array([x, y]) * (field.kind == "point")
    return (value - centre) @ turn.T / size if back else size * value @ turn + centre


class Readings:
    """The last value of each of some fields, in the game's units. One that makes no sense counts as missing.

    With `staged`, the `stage` node supplies each field until the user's own topic has spoken.
    """

    def __init__(
        self, bus: Bus, plan: Plan, name: str, fields: tuple[Field, ...], staged: bool, now: Callable[[], float]
    ) -> None:
        self._bus, self._plan, self._name, self._fields, self._now = bus, plan, name, fields, now
        self._values: dict[str, tuple[np.ndarray, float]] = {}
        self._own: set[str] = set()
        self._refused: set[str] = set()
        for field in fields:
            for stand_in in {False, staged}:
                bus.listen(reading(field, stand_in), partial(self._hear, field, stand_in), name)

    def age(self, field: Field) -> float:
        """Return the seconds since a field came."""
        return self._now() - self._values[field.name][1] if field.name in self._values else math.inf

    def __getitem__(self, field: Field) -> np.ndarray:
        return self._values[field.name][0]

    def missing(self) -> str:
        """Return which topic the robot cannot do without, if any. A task that declares `readings` needs none."""
        optional = self._plan.model.game.task.readings
        for field in self._fields:
            if field not in optional and self.age(field) >= (FRESH if field is NEARBY else math.inf):
                return f"waiting for {self._name}/{field.name}"
        return ""

    def sensed(self, position: np.ndarray) -> dict[str, np.ndarray]:
        """Return what `Robot.sense` takes. A task's `readings` lapse. Other fields hold, and begin as at a start."""
        game = self._plan.model.game
        if game.task.readings:
            return {field.name: self[field] for field in game.task.readings if self.age(field) < FRESH}
        values = {}
        for field in game.readings.fields:
            known = field.name in self._values
            values[field.name] = self[field] if known else start_values(Schema((field,)), position).reshape(field.shape)
        return values

    def _hear(self, field: Field, stand_in: bool, value: np.ndarray) -> None:
        if stand_in and field.name in self._own:
            return
        if not stand_in:
            self._own.add(field.name)
        shape, plan = value.shape if field is NEARBY else field.shape, self._plan
        if value.size == math.prod(shape):
            value = in_map(plan.match, field, value.reshape(shape), back=True)
        try:
            self._values[field.name] = checked(plan.model.game, field._replace(shape=shape), value), self._now()
            self._refused.discard(field.name)
        except UserError as error:
            self._values.pop(field.name, None)
            if field.name not in self._refused:
                self._refused.add(field.name)
                self._bus.say(f"ignoring what came on its topic: {error}")
