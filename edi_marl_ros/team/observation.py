"""What the networks are shown. A robot's layout is a list of feature names, kept in the model."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

from edi_marl_ros import config
from edi_marl_ros.arrays import Array, cast, constant, flatten, join, library, norm, rows, smallest
from edi_marl_ros.comm.fields import Field, Schema
from edi_marl_ros.errors import UserError, check_known, check_once
from edi_marl_ros.game.rules import Game
from edi_marl_ros.game.shapes import POSITION, VELOCITY, start_values
from edi_marl_ros.game.state import State
from edi_marl_ros.motion.drive import direction
from edi_marl_ros.settings import Range
from edi_marl_ros.team import guarded, sightings
from edi_marl_ros.team.symmetry import Axes, axes_of
from edi_marl_ros.team.view import View

NEIGHBOURS = Range(1, 32)


class Feature(NamedTuple):
    """Some numbers of an observation."""

    axes: Axes
    compute: Callable[[View], Array]


class Observer:
    """Turns views into observations. Points are shown relative to the robot, apart from its own position.

    Attributes:
        axes: What each number of an observation is.
        anchor: Where `position` begins in it, if it is there.
        own: How many numbers come before `neighbours`, which is the last feature.
        item: How many numbers each neighbour takes, or 0 without neighbours.
    """

    def __init__(self, game: Game, layout: tuple[str, ...]) -> None:
        known, schema = features(game), game.shapes.message
        name, _, count = layout[-1].partition(":")
        sets = {"neighbours": ((*axes_of(*schema.fields), ""), _neighbours)}
        sets |= {"lines": (guarded.LINE, guarded.nearest_lines)} if game.task.keep_apart else {}
        self.item = len(sets[name][0]) if name in sets else 0
        plain = layout[:-1] if self.item else layout
        for early in {name.partition(":")[0] for name in plain} & sets.keys():
            raise UserError(f"{early} must be the last feature of a layout")
        check_known("observation feature", plain, [*known, *sets])
        self._features = [known[name] for name in plain]
        self.own = sum(len(feature.axes) for feature in self._features)
        if self.item:
            NEIGHBOURS.check(name, nearest := config.build(int, count, f"the K in {name}:K"))
            self._features.append(Feature(sets[name][0] * nearest, partial(sets[name][1], nearest)))
        self.axes = tuple(axis for feature in self._features for axis in feature.axes)
        self._names = plain
        self.anchor = self.column("position") if "position" in plain else None

    def column(self, name: str) -> int:
        """Return where a feature that starts with a vector begins."""
        vectors = [
            name for name, feature in zip(self._names, self._features, strict=False) if feature.axes[:1] == ("x",)
        ]
        check_known("observed vector", [name], vectors)
        return sum(len(feature.axes) for feature in self._features[: self._names.index(name)])

    def __call__(self, view: View) -> Array:
        """Return the observation."""
        return join([feature.compute(view) for feature in self._features])


observer = lru_cache(256)(Observer)


def features(game: Game) -> dict[str, Feature]:
    """Return every feature of a game but `neighbours`."""
    message, robots = axes_of(*game.shapes.message.fields), game.robots
    shared = {
        "facing": Feature(("x", "y"), lambda view: direction(view.senses.heading)),
        "teammates": Feature(message * (robots - 1), lambda view: flatten(_seen(view, view.believed[..., 1:, :]))),
        "told": Feature(message, lambda view: relative(view.believed[..., 0, :], view.senses.position, view.schema)),
        "age": Feature(("",), lambda view: staleness(view.age[..., :1])),
        "ages": Feature(("",) * robots, lambda view: staleness(view.age)),
        "seat": Feature(("",) * robots, _one_hot),
    }
    if game.task.keep_apart:
        shared |= {
            "course": Feature(guarded.VECTOR, guarded.course),
            "inward": Feature(guarded.VECTOR, lambda view: view.senses.position / -game.arena),
            "drift": Feature(guarded.DRIFT, guarded.drift),
            "guard": Feature(guarded.GUARD, guarded.guard),
        }
    if sightings.are_reported(game.shapes.message):
        shared |= {"lead": Feature(sightings.LEAD, sightings.lead), "news": Feature(sightings.NEWS, sightings.news)}
    sensed = (VELOCITY, POSITION, *game.shapes.senses.fields)
    check_once(f"the feature {name}" for name in [*shared, "neighbours", *(field.name for field in sensed)])
    return {field.name: Feature(axes_of(field), _sense(field)) for field in sensed} | shared


def default_layout(game: Game) -> tuple[str, ...]:
    """Return the task's layout, or else all that a robot senses and believes."""
    return game.task.layout or ("velocity", "position", "teammates", *game.shapes.senses.columns, "told", "ages")


def for_any_size(layout: tuple[str, ...], neighbours: int) -> tuple[str, ...]:
    """Return a layout with the nearest teammates in place of all."""
    if layout[-1].startswith("lines:"):
        return layout
    kept = [name for name in layout if name != "teammates" and not name.startswith("neighbours")]
    own = dict.fromkeys("age" if name == "ages" else name for name in [*kept, "told", "age"])
    return (*own, f"neighbours:{neighbours}")


def staleness(age: Array) -> Array:
    """Squash an age in steps into [0, 1)."""
    return age / (age + 8.0)


def relative(values: Array, position: Array, schema: Schema) -> Array:
    """Return messages' values with their points measured from `position`."""
    if schema.size == 2:
        return values - position
    return values - start_values(schema, position)


def observe_as_opponent(position: Array, velocity: Array, others: Array) -> Array:
    """Return an opponent's observation: its velocity, its position and each other robot's offset."""
    return join([velocity, position, flatten(others - position[..., None, :])])


def opponent_observation(state: State) -> Array:
    """Return the observation of a game's opponent, which is the last robot."""
    return observe_as_opponent(state.position[..., -1, :], state.velocity[..., -1, :], state.position[..., :-1, :])


def _sense(field: Field) -> Callable[[View], Array]:
    name, schema, is_place = field.name, Schema((field,)), field.kind == "point" and field is not POSITION
    if len(field.shape) == 1 and not is_place:
        return lambda view: getattr(view.senses, name)
    if is_place:
        return lambda view: relative(schema.pack(vars(view.senses)), view.senses.position, schema)
    return lambda view: schema.pack(vars(view.senses))


def _seen(view: View, believed: Array) -> Array:
    return relative(believed, view.senses.position[..., None, :], view.schema)


def _neighbours(count: int, view: View) -> Array:
    """Return the message and its age for each of the nearest teammates, as far as the robot knows."""
    order = 1 + smallest(norm(view.team[..., 1:, :] - view.senses.position[..., None, :]), count)
    parts = [_seen(view, rows(view.believed, order)), staleness(rows(view.age[..., None], order))]
    return flatten(join(parts))


def _one_hot(view: View) -> Array:
    seats = constant(tuple(range(view.age.shape[-1])), view.age)
    return library(view.age).broadcast_to(cast(view.seat[..., None] == seats, view.age), view.age.shape)
