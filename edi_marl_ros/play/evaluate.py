"""Seeded episodes in batches, in float64."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Annotated, TypeVar

import numpy as np

from edi_marl_ros import chance
from edi_marl_ros.arrays import in_order, keep_freed_memory
from edi_marl_ros.comm.link import Link, lost
from edi_marl_ros.errors import UserError
from edi_marl_ros.game import starts
from edi_marl_ros.game.checks import check_finite
from edi_marl_ros.game.rules import Game
from edi_marl_ros.play.forks import on_all_cores
from edi_marl_ros.play.score import DISCOUNT, Score, add_step, no_score, overall
from edi_marl_ros.play.step import Moment, Opponent, Snapshot, StepDraws, act, move, talk
from edi_marl_ros.settings import SEEDS, Range, Settings
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.network import Network, SetNetwork
from edi_marl_ros.team.policy import Policy, policies

BATCH_ROBOTS, BATCH_PAIRS = 1024, 2**16
"""The most robots, and pairs of them, that are played at once."""

T = TypeVar("T")


@dataclass(frozen=True)
class Trial(Settings):
    """Which episodes to play. Equal trials have equal starts and losses, whatever the model.

    Attributes:
        episodes: How many to play against each opponent.
        seed: Decides the starts, the task's own draws and which messages are lost.
        link: The radio; by default a perfect one.
        first: The number of the first episode. An episode follows from its number and the seed.
        discount: A step counts this many times as much in `return` as the step before it.
    """

    episodes: Annotated[int, Range(1, 10**7)] = 1000
    seed: Annotated[int, SEEDS] = 0
    link: Link = field(default_factory=Link)
    first: int = 0
    discount: float = DISCOUNT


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


def scores(model: Model, trial: Trial, prey: Sequence[Model] = ()) -> Score:
    """Return every episode's score as `(opponent, episode)` arrays, for paired comparisons."""
    (score,) = scores_of_each([model], trial, prey)
    return score


def scores_of_each(models: Sequence[Model], trial: Trial, prey: Sequence[Model] = ()) -> Iterator[Score]:
    """Yield the `scores` of several models in turn. That fills the cores even if each has only a few episodes."""
    batches = [_batches(model, trial, prey) for model in models]
    results = run_jobs([job for jobs in batches for job in jobs], models)
    for jobs in batches:
        parts = [next(results) for _ in jobs]
        yield {name: np.concatenate([part[name] for part in parts], -1) for name in parts[0]}


def evaluate(model: Model, trial: Trial | None = None, prey: Sequence[Model] = ()) -> dict[str, float]:
    """Return the per-episode means of `return`, the task's metrics and `messages`, and the number of `episodes`.

    It plays on all cores, with the same result on any number. A policy that is your own code plays in this process.

    Args:
        model: The team, with its trigger.
        trial: Which episodes to play, and on what link. By default 1,000 on a perfect one.
        prey: Models whose opponents to play, in place of its own.
    """
    return overall(run_jobs(_batches(model, trial or Trial(), prey), [model]))


def _batches(model: Model, trial: Trial, prey: Sequence[Model]) -> list[Callable[[], Score]]:
    """Split a trial into jobs of equal size. The cores have no say in it, as a batch's size may change the rounding."""
    game, panel = model.game, [model.against(other) for other in prey] or [model]
    episodes, lean = range(trial.first, trial.first + trial.episodes), replace(model, mind=model.mind.lean())
    most = max(min(BATCH_ROBOTS // game.robots, BATCH_PAIRS // game.robots**2) // len(panel), 1)
    size = math.ceil(trial.episodes / math.ceil(trial.episodes / most))
    return [partial(_score, lean, trial, episodes[at : at + size], panel) for at in range(0, trial.episodes, size)]


def run_jobs(jobs: Sequence[Callable[[], T]], models: Sequence[Model]) -> Iterator[T]:
    """Yield the results of jobs that play some models, in order.

    They use all cores, unless an actor is a user's code. That may hold a GPU or threads, which do not survive a fork.
    """
    keep_freed_memory()
    for actor in (model.mind.actor for model in models):
        if not (policies.is_shipped(actor.name) if isinstance(actor, Policy) else type(actor) in (Network, SetNetwork)):
            return (job() for job in jobs)
    return on_all_cores(jobs)


def _score(model: Model, trial: Trial, episodes: range, panel: Sequence[Model]) -> Score:
    """Play one batch, and return its scores as `(opponent, episode)` arrays."""
    game, score = model.game, no_score(model.game)
    start, draws = begin(game, trial, episodes, len(panel))
    for step, moment in enumerate(play(model, start, draws, panel)):
        score = add_step(game, score, step, moment.before.state, moment.arrived, moment.said.send, trial.discount)
    if not np.isfinite([*score.values()]).all() or not np.isfinite(moment.action).all():
        for moment in play(model, start, draws, panel):
            check_finite(game, moment.before.state, moment.arrived)
        raise UserError("the scores are too large to add up")
    return score


def _facing(panel: Sequence[Model]) -> Opponent:
    networks = [model.prey for model in panel if model.prey]
    return lambda seen: np.stack([network(rows) for network, rows in zip(networks, seen, strict=True)])
