"""Seeded episodes in batches, in float64."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np

from edi_marl_ros import chance
from edi_marl_ros.arrays import in_order, keep_freed_memory
from edi_marl_ros.comm.link import Link, lost
from edi_marl_ros.errors import UserError
from edi_marl_ros.game import starts
from edi_marl_ros.game.checks import check_finite
from edi_marl_ros.game.rules import Game
from edi_marl_ros.play.score import DISCOUNT, Score, add_step, no_score, overall
from edi_marl_ros.play.step import Moment, Opponent, Snapshot, StepDraws, act, move, talk
from edi_marl_ros.settings import SEEDS, Range, Settings
from edi_marl_ros.team.model import Model

BATCH_ROBOTS, BATCH_PAIRS = 1024, 2**16
"""The most robots, and pairs of them, that are played at once."""


@dataclass(frozen=True)
class Trial(Settings):
    """Which episodes to play. Equal trials have equal starts and losses, whatever the model."""

    episodes: Annotated[int, Range(1, 10**7)] = 1000
    """Episodes against each opponent."""
    seed: Annotated[int, SEEDS] = 0
    link: Link = field(default_factory=Link)
    first: int = 0
    """Number of the first episode."""
    discount: float = DISCOUNT
    """The discount of `return`."""


def begin(
    game: Game, trial: Trial, episodes: range, *repeats: int, dtype: type = float
) -> tuple[Snapshot, list[StepDraws]]:
    """Return the start of some of a trial's episodes, as `(*repeats, episode, ...)`, and each step's randomness."""
    seed, steps = trial.seed, game.steps

    def batch(values: np.ndarray) -> np.ndarray:
        """Repeat `(episode, ...)` values, in Fortran order."""
        return np.asfortranarray(np.broadcast_to(values, (*repeats, *values.shape)), dtype)

    chances = chance.uniform(seed, "trigger", episodes, steps, game.robots).swapaxes(0, 1)
    outages = lost(trial.link, seed, episodes, steps, game.robots)
    later = map(batch, starts.step_draws(game, seed, episodes))
    state = game.start(batch(chance.uniform(seed, "start", episodes, game.shapes.start_draws)))
    return Snapshot.at_start(game, state, trial.link), list(map(StepDraws, chances, outages, later))


def play(model: Model, now: Snapshot, draws: Sequence[StepDraws], panel: Sequence[Model] = ()) -> Iterator[Moment]:
    """Play one step for each of `draws`. Given a panel of opponents, the first axis holds the episodes against each."""
    game, opponent = model.game, _facing(panel) if panel and model.prey else model.prey
    for draw in draws:
        heard, said = talk(game, model.mind, now, draw)
        heard, action = act(game, model.mind, heard, said, opponent)
        moment = Moment(now, said, action, *move(game, heard, in_order(action), draw))
        yield moment
        now = moment.after


def batches(model: Model, trial: Trial, prey: Sequence[Model] = ()) -> Iterator[Score]:
    """Yield scores as `(opponent, episode)` arrays, some episodes at a time. By default the opponent is its own."""
    game, panel = model.game, [model.against(other) for other in prey] or [model]
    episodes, empty = range(trial.first, trial.first + trial.episodes), no_score(game)
    keep_freed_memory()
    model = replace(model, mind=model.mind.lean())
    size = max(min(BATCH_ROBOTS // game.robots, BATCH_PAIRS // game.robots**2) // len(panel), 1)
    for offset in range(0, trial.episodes, size):
        score, (start, draws) = empty, begin(game, trial, episodes[offset : offset + size], len(panel))
        for step, moment in enumerate(play(model, start, draws, panel)):
            score = add_step(game, score, step, moment.before.state, moment.arrived, moment.said.send, trial.discount)
        if not np.isfinite([*score.values()]).all() or not np.isfinite(moment.action).all():
            for moment in play(model, start, draws, panel):
                check_finite(game, moment.before.state, moment.arrived)
            raise UserError("the scores are too large to add up")
        yield score


def scores(model: Model, trial: Trial, prey: Sequence[Model] = ()) -> Score:
    """Return every episode's score as `(opponent, episode)` arrays, for paired comparisons."""
    parts = list(batches(model, trial, prey))
    return {name: np.concatenate([part[name] for part in parts], -1) for name in parts[0]}


def evaluate(model: Model, trial: Trial | None = None, prey: Sequence[Model] = ()) -> dict[str, float]:
    """Return the per-episode means of `return`, the task's metrics and `messages`, and the number of `episodes`.

    Args:
        model: The team, with its trigger.
        trial: Which episodes to play, and on what link. By default 1,000 on a perfect one.
        prey: Models whose opponents to play, in place of its own.
    """
    return overall(batches(model, trial or Trial(), prey))


def _facing(panel: Sequence[Model]) -> Opponent:
    networks = [model.prey for model in panel if model.prey]
    return lambda seen: np.stack([network(rows) for network, rows in zip(networks, seen, strict=True)])
