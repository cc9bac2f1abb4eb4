"""Finds the fields that a task's methods return by calling each once. Networks and messages are sized from them."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, get_args

import numpy as np

from edi_marl_ros.arrays import Array, in_order, join, library, to_numpy
from edi_marl_ros.comm.fields import Field, Kind, Schema
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.state import Draws, Fields, State
from edi_marl_ros.game.task import Named, Task
from edi_marl_ros.plugins import blaming

WORLDS = (3, 5)
"""The leading axes of a trial. There are two, so that a method which counts its axes from the front is found out."""
MAX_DRAWS = 2**14
POSITION, VELOCITY = Field("position", "point", (2,)), Field("velocity", "vector", (2,))
OWN_MOTION = ("position", "velocity", "heading")


class Shapes(NamedTuple):
    """A task's fields, without the axes of worlds. Those of `senses` and `message` lack the robot axis too."""

    state: Schema
    senses: Schema
    message: Schema
    hints: Schema
    start_draws: int
    step_draws: int


def start(task: Task, draws: Draws) -> State:
    """Begin episodes: robots anywhere and at rest, then whatever `reset` gives."""
    pose = 2 * draws.uniform(len(task.radii), 3) - 1
    anywhere = {"position": pose[..., :2] * task.arena, "heading": pose[..., 2] * np.pi}
    return State.at_rest(**{name: in_order(x) for name, x in (anywhere | dict(task.reset(draws))).items()})


def start_values(message: Schema, position: Array) -> Array:
    """Return what is known of robots before they have sent: their positions, which stand in for other points too."""
    parts = []
    for field in message.fields:
        parts += [position] * (field.size // 2) if field.kind == "point" else [0 * position[..., :1]] * field.size
    return join(parts)


def senses(task: Task, state: State) -> Fields:
    """Return what each robot of the team perceives: its own motion, and the fields of `sense`."""
    position, velocity = state.position[..., : task.robots, :], state.velocity[..., : task.robots, :]
    return Fields(position=position, velocity=velocity, heading=state.heading[..., : task.robots], **task.sense(state))


@lru_cache(256)
def shapes(task: Task) -> Shapes:
    """Return a task's shapes, or name its first mistake."""
    return try_out(task)[0]


def try_out(task: Task, convert: Callable[[np.ndarray], Array] = np.asarray) -> tuple[Shapes, State]:
    """Call a task's methods on a few worlds, in the library that `convert` gives. Returns their start too."""
    numbers = convert(np.random.default_rng(0).random((*WORLDS, MAX_DRAWS)))
    first, later, everyone = Draws(numbers), Draws(numbers), len(task.radii)

    def call(method: str, *arguments: Any, lead: tuple[int, ...] = WORLDS) -> dict[str, Field]:
        with blaming(where := place(task, method)):
            values = getattr(task, method)(*arguments)
        if not isinstance(values, dict):
            raise UserError(f"{where} must return a dictionary of named fields, not {type(values).__name__}")
        return {name: _field(task, where, name, value, lead, numbers) for name, value in values.items()}

    own = call("reset", Draws(numbers))
    for name, shape in (("position", (everyone, 2)), ("heading", (everyone,))):
        if name in own and (given := own.pop(name).shape) != shape:
            raise UserError(f"{place(task, 'reset')} gives {name} the shape (..., *{given}), not (..., *{shape})")
    _refuse_taken(task, "reset", own, ("velocity", "command", "ticks", "path", "replace", "stack"))
    state = start(task, first)
    if not abs(state.position).max() <= task.arena:
        raise UserError(f"{place(task, 'reset')} puts robots outside the arena of ±{task.arena:g} m")
    for name, field in call("advance", state, later).items():
        if own.get(name) != field:
            raise UserError(f"{place(task, 'advance')} returns {name} {field.shape}, which `reset` does not")

    sensed = call("sense", state, lead=(*WORLDS, task.robots))
    _refuse_taken(task, "sense", sensed, (*OWN_MOTION, "step", "replace"))
    all_senses = senses(task, state)
    carried = call("payload", all_senses, lead=(*WORLDS, task.robots))
    if call("payload", Fields(**{name: x[0, 0, 0] for name, x in vars(all_senses).items()}), lead=()) != carried:
        raise UserError(f"{place(task, 'payload')} gives other shapes for one robot than for many")
    message = {"position": POSITION} | carried
    parts = {"state": own, "senses": sensed, "message": message, "hints": call("hints", state)}
    schemas = {part: Schema(tuple(fields.values())) for part, fields in parts.items()}
    return Shapes(**schemas, start_draws=first.used, step_draws=later.used), state


def place(task: Task, method: str) -> str:
    """Name a task's method in a message."""
    return f"the task {type(task).__name__.lower()}'s `{method}`"


def check_finite(task: Task, method: str, values: Named) -> None:
    """Refuse NaN and infinity in what a method has returned."""
    for name, value in values.items():
        if not np.isfinite(to_numpy(value)).all():
            raise UserError(f"{place(task, method)} gives NaN or infinity in {name}")


def _field(task: Task, where: str, name: str, value: Array, lead: tuple[int, ...], like: Array) -> Field:
    built_in: dict[str, Kind] = {"position": "point", "velocity": "vector", "heading": "scalar"}
    kind, library_type = built_in.get(name, task.kinds.get(name)), type(like)
    if kind not in get_args(Kind):
        raise UserError(f"{where} returns {name}, so `kinds` must say whether it is a point, a vector or a scalar")
    if not isinstance(value, (library_type, np.floating)) or value.dtype != like.dtype:
        got = f"{type(value).__name__} of {getattr(value, 'dtype', 'Python numbers')}"
        remedy = "`edi_marl_ros.arrays` has `constant` and `cast`"
        raise UserError(f"{where} must give {name} as {library_type.__name__} of {like.dtype}, not {got}; {remedy}")
    shape = tuple(value.shape)
    if shape[: len(lead)] != lead or (kind != "scalar" and shape[len(lead) :][-1:] != (2,)):
        wanted = ", ".join([*map(str, lead), "...", *["2"] * (kind != "scalar")])
        axes = "the worlds' axes" + " and the robot axis" * (len(lead) > len(WORLDS))
        raise UserError(f"{where} gives {name} the shape {shape}, but with {axes} a {kind} is ({wanted})")
    if not library(value).isfinite(value).all():
        raise UserError(f"{where} gives NaN or infinity in {name}")
    return Field(name, kind, shape[len(lead) :])  # type: ignore[arg-type]


def _refuse_taken(task: Task, method: str, fields: dict[str, Field], taken: tuple[str, ...]) -> None:
    for name in fields.keys() & taken:
        raise UserError(f"{place(task, method)} returns {name}, a name that is taken; choose another")
