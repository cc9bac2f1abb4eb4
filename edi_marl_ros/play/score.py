"""How episodes are scored."""

from collections.abc import Iterable, Mapping

import numpy as np

from edi_marl_ros.arrays import Array
from edi_marl_ros.errors import check_known
from edi_marl_ros.game.rules import Game
from edi_marl_ros.game.state import State

DISCOUNT = 0.99

Score = dict[str, Array]
"""One episode's figures by name, or arrays of them: `return`, the task's metrics and `messages`.

The return is the team's summed reward, discounted. The task's own `score` comes first.
"""


def no_score(game: Game) -> Score:
    """Return the score before the first step."""
    state = game.start(np.random.default_rng(0).random((1, game.shapes.start_draws)))
    return dict.fromkeys([game.task.score, "return", *game.metrics(state, state), "messages"], 0.0)


def add_step(
    game: Game, score: Score, step: int, before: State, after: State, send: Array, discount: float = DISCOUNT
) -> Score:
    """Return the score after a step, counted from 0, in which `send` talked and the robots arrived at `after`."""
    rewards, carry_over = game.rewards(before, after), game.task.carry_over
    summed = rewards.sum(axis=-1) * (game.robots // rewards.shape[-1])
    gains = {"return": discount**step * summed, "messages": send.sum(axis=-1), **game.metrics(before, after)}
    return {name: carry_over.get(name, 1.0) * total + gains[name] for name, total in score.items()}


def metric(game: Game, name: str | None) -> str:
    """Return the name of one of a game's figures, by default its task's `score`."""
    if not name:
        return game.task.score
    known = {known.lower(): known for known in no_score(game) if known != "messages"}
    check_known("metric", [name.lower()], known)
    return known[name.lower()]


def means(score: Score) -> dict[str, float]:
    """Return the means over episodes."""
    return {name: float(np.mean(values)) for name, values in score.items()}


def figures(score: Mapping[str, float]) -> str:
    """Format the return and the task's metrics as text, such as `return 32.9, tags 11.0`."""
    shown = {name: value for name, value in score.items() if name not in ("messages", "episodes")}
    return ", ".join(f"{name} {value:.{1 if abs(value) >= 2 else 2}f}" for name, value in shown.items())


def overall(scores: Iterable[Score]) -> dict[str, float]:
    """Return the means of episodes that come one or a batch at a time, and the number of `episodes`."""
    totals: dict[str, float] = {}
    episodes = 0
    for score in scores:
        totals = {name: totals.get(name, 0.0) + float(np.sum(values)) for name, values in score.items()}
        episodes += np.size(score["messages"])
    return {name: total / episodes for name, total in totals.items()} | {"episodes": episodes}
