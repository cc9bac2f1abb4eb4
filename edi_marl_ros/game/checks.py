"""Trying a task before long work begins, so that a mistake in it gets one message that names it."""

from collections.abc import Callable

import numpy as np

from edi_marl_ros.arrays import Array, to_numpy
from edi_marl_ros.comm.fields import Schema
from edi_marl_ros.errors import UserError, check_known
from edi_marl_ros.game import shapes
from edi_marl_ros.game.rules import Game
from edi_marl_ros.game.state import State
from edi_marl_ros.game.task import Named
from edi_marl_ros.motion.particle import ACTIONS

QUARTER_TURN, MIRROR = np.array([[0.0, 1], [-1, 0]]), np.array([[-1.0, 0], [0, 1]])
SYMMETRY_ROBOTS = 2000
"""How many robots, over all worlds, a symmetry is tried on."""


def check_task(game: Game, convert: Callable[[np.ndarray], Array] = np.asarray) -> None:
    """Play one random step in the library that `convert` gives, and refuse whatever is wrong with it."""
    _, before = shapes.try_out(game.task, convert)
    action = convert(np.random.default_rng(0).random((*shapes.WORLDS, len(game.names), ACTIONS)))
    check_finite(game, before, game.move(before, action))
    check_known("metric", [game.task.score, *game.task.carry_over], ["return", *game.metrics(before, before)])


def check_finite(game: Game, before: State, after: State) -> None:
    """Name the first of a task's methods that gives NaN or infinity in a step."""
    task, senses = game.task, game.senses(before)
    shapes.check_finite(task, "advance", _values(before, game.shapes.state))
    shapes.check_finite(task, "sense", vars(senses))
    shapes.check_finite(task, "payload", task.payload(senses))
    if game.scripted:
        shapes.check_finite(task, "script", {"a push": game.scripted_actions(before)})
    shapes.check_finite(task, "reward", {"a reward": game.all_rewards(before, after)})
    shapes.check_finite(task, "metrics", game.metrics(before, after))


def check_symmetries(game: Game) -> None:
    """Refuse a task whose rewards, senses or messages do not turn with the arena as its `symmetries` claim."""
    order, rng = game.task.symmetries, np.random.default_rng(0)
    if order not in (1, 4, 8):
        raise UserError(f"the task {game.name} may have 1, 4 or 8 symmetries, not {order}")
    worlds = max(SYMMETRY_ROBOTS // len(game.names), 1)
    before = game.start(rng.random((worlds, game.shapes.start_draws)))
    after = game.move(before, rng.random((worlds, len(game.names), ACTIONS)))
    for verb, change in [("turned", QUARTER_TURN), ("mirrored", MIRROR)][: order // 4]:
        image_before, image_after = _image(game, before, change), _image(game, after, change)
        senses, image_senses = game.senses(after), game.senses(image_after)
        outputs = {
            "reward": ({"": game.all_rewards(before, after)}, {"": game.all_rewards(image_before, image_after)}),
            "sense": (game.task.sense(after), game.task.sense(image_after)),
            "payload": (game.task.payload(senses), game.task.payload(image_senses)),
            "hints": (game.task.hints(after), game.task.hints(image_after)),
        }
        for method, (plain, imaged) in outputs.items():
            for name, value in _changed(game, plain, change).items():
                if not np.allclose(value, imaged[name]):
                    raise UserError(
                        f"{shapes.place(game.task, method)} lacks the arena's symmetries: {name or 'it'} differs when "
                        f"the world is {verb}; mend `kinds` or `symmetries`, or set networks.symmetric: false"
                    )


def _image(game: Game, state: State, change: np.ndarray) -> State:
    """Return a turned or mirrored state."""
    heading = np.pi - state.heading if change is MIRROR else state.heading + np.pi / 2
    fields = _changed(game, _values(state, game.shapes.state), change)
    motion = {"position": state.position @ change, "velocity": state.velocity @ change, "heading": heading}
    return state.replace(**motion, **fields, ticks=tuple(position @ change for position in state.ticks))


def _changed(game: Game, values: Named, change: np.ndarray) -> dict[str, np.ndarray]:
    kinds = {"position": "point", "velocity": "vector", **game.task.kinds}
    return {name: x if kinds.get(name, "scalar") == "scalar" else to_numpy(x) @ change for name, x in values.items()}


def _values(state: State, schema: Schema) -> Named:
    return {name: vars(state)[name] for name in schema.columns}
