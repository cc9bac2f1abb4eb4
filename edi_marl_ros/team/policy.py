"""Policies that are code: a hand-written controller, or anything else that Python can call."""

import inspect
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, TypeAlias, overload

import numpy as np

from edi_marl_ros.arrays import Array, converted, to_numpy
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.deliver import FULL_PUSH
from edi_marl_ros.game.state import Fields
from edi_marl_ros.game.task import tasks
from edi_marl_ros.motion.lines.geometry import way
from edi_marl_ros.motion.particle import ACTIONS, DAMPING, STEP, action_of
from edi_marl_ros.plugins import Registry, blaming
from edi_marl_ros.team.view import View

Memory: TypeAlias = Any
"""What a policy keeps from step to step. It is None at the start, and always for a network."""


@dataclass(frozen=True)
class Policy:
    """A registered function in an actor's place. A model stores only its name."""

    name: str

    def act(self, view: View, memory: Memory) -> tuple[Array, Memory]:
        """Return the actions of one robot or a batch, and the memory afterwards. The one given stays as it was."""
        code, robots = policies[self.name], tuple(view.age.shape[:-1])
        senses = {name: to_numpy(value) for name, value in vars(view.senses).items()}
        believed, age, seat = to_numpy(view.believed), to_numpy(view.age), to_numpy(view.seat).astype(int)
        calls = [()] if code.batched else list(np.ndindex(robots))
        memory = (deepcopy(memory) or [{} for _ in calls]) if code.remembers else None
        seat, results = np.broadcast_to(seat, robots), []
        with blaming(f"the policy {self.name}"):
            for number, at in enumerate(calls):
                # Copies, so that nothing that it does to them can reach the world.
                own = Fields(**{name: value[at].copy() for name, value in senses.items()})
                one = View(own, believed[at].copy(), age[at].copy(), seat[at], view.schema)
                results.append(code.function(one, memory[number]) if memory else code.function(one))
            action = np.array(results, float)
        if action.shape[1:] not in [(*robots * code.batched, size) for size in (2, ACTIONS)]:
            raise UserError(
                f"the policy {self.name} must return a push (x, y) a robot, not the shape {action.shape[1:]}"
            )
        if not np.isfinite(action).all():
            raise UserError(f"the policy {self.name} returns NaN or infinity")
        action = action_of(action) if action.shape[-1] == 2 else action.clip(0, 1)
        return converted(action.reshape(*robots, ACTIONS), view.age), memory


class Code:
    """A user's function, and how to call it."""

    def __init__(self, function: Callable[..., Array], task: str, batched: bool) -> None:
        self.function, self.task, self.batched = function, task, batched
        self.remembers = len(inspect.signature(function).parameters) > 1
        self.__name__, self.__module__ = function.__name__, function.__module__


policies: Registry[Any] = Registry("policy")


@overload
def policy(function: Callable[..., Array]) -> Policy: ...
@overload
def policy(*, task: str | None = None, batched: bool = False) -> Callable[[Callable[..., Array]], Policy]: ...
def policy(function: Callable[..., Array] | None = None, *, task: str | None = None, batched: bool = False) -> Any:
    """Register a function as a policy. Its name then serves as a model's, and `Mind` takes the result as an actor.

    Args:
        function: Maps one robot's `View`, in NumPy, to a push `(x, y)` within ±1 or to an action's five numbers. If it
            has a second parameter, that gets a dictionary which lasts for the episode.
        task: The task that it plays when used as a model. By default that is the one registered last in the same
            file, or else tag.
        batched: Call it once for all robots of all worlds, with the leading axes `(..., robot)`. That is far faster.
    """

    def register(function: Callable[..., Array]) -> Policy:
        neighbours = [name for name, kind in tasks.functions.items() if kind in _classes(function)]
        policies(Code(function, task or ["tag", *neighbours][-1], batched))
        return Policy(function.__name__.lower())

    return register(function) if function else register


def towards(senses: Fields, target: Array, gain: float = 3.0) -> Array:
    """Return the push that takes a robot straight to a target, and stops it there."""
    push = ((target - senses.position) / STEP - (1 - DAMPING) * senses.velocity) / (STEP * gain)
    return push / np.maximum(abs(push).max(axis=-1, keepdims=True), 1.0)


def _classes(function: Callable[..., Array]) -> list[type]:
    return [value for value in getattr(function, "__globals__", {}).values() if isinstance(value, type)]


@policy(task="deliver", batched=True)
def direct(view: View) -> Array:
    """Drive straight for the goal, and leave the rest to the guard."""
    return way(view.senses.position, view.senses.goal, 0.4) / FULL_PUSH
