"""What the networks are shown. A predator's layout is a list of feature names, kept in the model."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from edi_marl_ros.arrays import Array, cast, flatten, library, norm
from edi_marl_ros.errors import check_known

THESIS_LAYOUT = ("velocity", "position", "teammates", "prey", "prey_velocity")


class Senses(NamedTuple):
    """What a predator perceives without any message."""

    position: Array
    velocity: Array
    prey: Array
    """The prey's position minus its own; zero while the prey is out of sight."""
    prey_velocity: Array
    seen: Array
    """1 while the prey is in sight, as `(..., 1)`."""

    @classmethod
    def of(
        cls, position: Array, velocity: Array, prey_position: Array, prey_velocity: Array, sight: float | None
    ) -> "Senses":
        """Perceive the prey if it is within `sight` metres."""
        prey = prey_position - position
        seen = cast(norm(prey)[..., None] <= (float("inf") if sight is None else sight), prey)
        return cls(position, velocity, prey * seen, prey_velocity * seen, seen)


class View(NamedTuple):
    """All that a predator knows at one step."""

    senses: Senses
    team: Array
    """Where it takes each predator to be, `(..., sender, 2)`. The first is where the others take it to be."""
    age: Array
    """Steps since each of those was sent, `(..., sender)`."""
    seat: Array
    """Which predator it is, one-hot."""


def staleness(age: Array) -> Array:
    """Squash an age in steps into [0, 1)."""
    return age / (age + 8.0)


def bearing(offset: Array) -> Array:
    """Squash an offset into the unit disc, which magnifies the last centimetres before a tag."""
    return offset / (norm(offset)[..., None] + 0.1)


VECTORS: dict[str, Callable[[View], Array]] = {
    "velocity": lambda view: view.senses.velocity,
    "position": lambda view: view.senses.position,
    "teammates": lambda view: flatten(view.team[..., 1:, :] - view.senses.position[..., None, :]),
    "prey": lambda view: view.senses.prey,
    "prey_velocity": lambda view: view.senses.prey_velocity,
    "prey_bearing": lambda view: bearing(view.senses.prey),
    "told": lambda view: view.team[..., 0, :] - view.senses.position,
}
FEATURES = VECTORS | {
    "seen": lambda view: view.senses.seen,
    "ages": lambda view: staleness(view.age),
    "seat": lambda view: library(view.age).broadcast_to(view.seat, view.age.shape),
}


def observe(layout: tuple[str, ...], view: View) -> Array:
    """Return a predator's observation."""
    return library(view.team).concatenate([FEATURES[name](view) for name in layout], -1)


def columns(layout: tuple[str, ...], predators: int) -> list[str]:
    """Name the feature behind each number of an observation."""
    check_known("observation feature", layout, FEATURES)
    point, each = np.zeros(2), np.zeros(predators)
    view = View(Senses.of(point, point, point, point, None), np.zeros((predators, 2)), each, each)
    return [name for name in layout for _ in FEATURES[name](view)]


def observe_as_prey(position: Array, velocity: Array, predators: Array) -> Array:
    """Return the prey's observation: its velocity, its position and each predator's offset."""
    return library(position).concatenate([velocity, position, flatten(predators - position[..., None, :])], -1)
