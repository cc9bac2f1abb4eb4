"""Seeded episodes in batches, in float64."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

import numpy as np

from edi_marl_ros.arrays import Array
from edi_marl_ros.config import SEEDS, Range, Settings
from edi_marl_ros.game import chance
from edi_marl_ros.game.rules import Drivetrain
from edi_marl_ros.play.score import DISCOUNT, Score
from edi_marl_ros.play.step import Draws, State, Talk, join, move, talk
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


def begin(model: Model, trial: Trial, episodes: range) -> tuple[State, list[Draws]]:
    """Return the start of some of a trial's episodes, and each step's randomness."""
    game = model.game
    chances = chance.uniform(trial.seed, "trigger", episodes, game.steps, game.predators).swapaxes(0, 1)
    lost = trial.link.lost(trial.seed, episodes, game.steps, game.predators)
    start = State.at_start(chance.starts(trial.seed, episodes, game.predators + 1), trial.link.delay)
    return start, list(map(Draws, chances, lost))


def play(model: Model, state: State, draws: Sequence[Draws], drivetrain: Drivetrain | None = None) -> Iterator[Moment]:
    """Play one step for each of `draws`."""
    for draw in draws:
        heard, said = talk(model.game, model.mind, state, draw)
        action = join(model.mind.actor(said.observation), model.prey(said.prey_observation))
        moment = Moment(state, said, action, move(model.game, heard, action, drivetrain))
        yield moment
        state = moment.after


def batches(model: Model, trial: Trial, prey: Sequence[Model] = ()) -> Iterator[Score]:
    """Yield the episodes' scores a batch at a time, against each prey in turn; by default the model's own."""
    size, episodes = BATCH_ROBOTS // model.game.predators, range(trial.first, trial.first + trial.episodes)
    for match in [model.against(other) for other in prey] or [model]:
        for offset in range(0, trial.episodes, size):
            score = Score()
            for step, moment in enumerate(play(match, *begin(match, trial, episodes[offset : offset + size]))):
                score = score.after(match.game, step, moment.after.world.position, moment.said.send, trial.discount)
            yield score


def scores(model: Model, trial: Trial, prey: Sequence[Model] = ()) -> Score:
    """Return every episode's score as `(prey, episode)` arrays, for paired comparisons."""
    return Score(*np.concatenate(list(batches(model, trial, prey)), axis=1).reshape(4, -1, trial.episodes))


def evaluate(model: Model, trial: Trial | None = None, prey: Sequence[Model] = ()) -> dict[str, float]:
    """Return the means of `thesis_score`, `return`, `tags` and `messages`, and the number of `episodes` in all."""
    trial = trial or Trial()
    episodes = trial.episodes * max(len(prey), 1)
    total = sum((np.sum(batch, axis=1) for batch in batches(model, trial, prey)), np.zeros(4))
    return Score(*total / episodes).means() | {"episodes": episodes}
