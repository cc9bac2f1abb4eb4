"""Seeded episodes in batches, in float64."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

import numpy as np

from edi_marl_ros.arrays import Array, worlds_innermost
from edi_marl_ros.game import chance
from edi_marl_ros.game.rules import Game
from edi_marl_ros.play.score import DISCOUNT, Score, overall
from edi_marl_ros.play.step import Draws, State, Talk, join, move, talk
from edi_marl_ros.settings import SEEDS, Range, Settings
from edi_marl_ros.team.link import Link
from edi_marl_ros.team.model import Model

BATCH_ROBOTS = 1024


@dataclass(frozen=True)
class Trial(Settings):
    """Which episodes to play. Equal trials have equal starts and losses, whatever the model."""

    episodes: Annotated[int, Range(1, 10**7)] = 1000
    """Episodes against each prey."""
    seed: Annotated[int, SEEDS] = 0
    link: Link = field(default_factory=Link)
    first: int = 0
    """Number of the first episode."""
    discount: float = DISCOUNT
    """The discount of `return`."""


class Moment(NamedTuple):
    """One step of a batch of episodes."""

    before: State
    """The state in which the triggers decided."""
    said: Talk
    action: Array
    after: State


def begin(game: Game, trial: Trial, episodes: range, *repeats: int) -> tuple[State, list[Draws]]:
    """Return the start of some of a trial's episodes, as `(*repeats, episode, ...)`, and each step's randomness."""
    chances = chance.uniform(trial.seed, "trigger", episodes, game.steps, game.predators).swapaxes(0, 1)
    lost = trial.link.lost(trial.seed, episodes, game.steps, game.predators)
    poses = np.tile(chance.starts(trial.seed, episodes, game.predators + 1), (*repeats, 1, 1, 1))
    return State.at_start(worlds_innermost(poses), trial.link.delay), list(map(Draws, chances, lost))


def play(model: Model, state: State, draws: Sequence[Draws], panel: Sequence[Model] = ()) -> Iterator[Moment]:
    """Play one step for each of `draws`. Given a panel of prey, the first axis holds the episodes against each."""
    for draw in draws:
        heard, said = talk(model.game, model.mind, state, draw)
        seen = said.prey_observation
        prey = np.stack([m.prey(rows) for m, rows in zip(panel, seen, strict=True)]) if panel else model.prey(seen)
        action = worlds_innermost(join(model.mind.actor(said.observation), prey))
        moment = Moment(state, said, action, move(model.game, heard, action))
        yield moment
        state = moment.after


def batches(model: Model, trial: Trial, prey: Sequence[Model] = ()) -> Iterator[Score]:
    """Yield scores as `(prey, episode)` arrays, some episodes at a time. The prey is by default the model's own."""
    game, panel = model.game, [model.against(other) for other in prey] or [model]
    episodes = range(trial.first, trial.first + trial.episodes)
    np.empty(2**21)  # Once it has freed a large block, glibc stops handing each step's memory back to the kernel.
    size = max(BATCH_ROBOTS // (game.predators * len(panel)), 1)
    for offset in range(0, trial.episodes, size):
        score, (start, draws) = Score(), begin(game, trial, episodes[offset : offset + size], len(panel))
        for step, moment in enumerate(play(model, start, draws, panel)):
            score = score.after(game, step, moment.after.world.position, moment.said.send, trial.discount)
        yield score


def scores(model: Model, trial: Trial, prey: Sequence[Model] = ()) -> Score:
    """Return every episode's score as `(prey, episode)` arrays, for paired comparisons."""
    return Score(*np.concatenate(list(batches(model, trial, prey)), axis=-1))


def evaluate(model: Model, trial: Trial | None = None, prey: Sequence[Model] = ()) -> dict[str, float]:
    """Return the means of `thesis_score`, `return`, `tags` and `messages`, and the number of `episodes` in all."""
    return overall(batches(model, trial or Trial(), prey))
