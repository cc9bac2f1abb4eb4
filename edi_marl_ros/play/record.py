"""One episode as it happened, from the batch or from any base."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edi_marl_ros.game.rules import Game, World
from edi_marl_ros.play.evaluate import Moment, Trial, begin, play
from edi_marl_ros.play.score import Score
from edi_marl_ros.team.model import Model


class Record(NamedTuple):
    """Poses, beliefs, ζ and broadcasts, step by step."""

    pose: np.ndarray
    """`(step + 1, robot, 3)`: the start, then the pose after each step."""
    belief: np.ndarray
    """`(step, receiver, sender, 2)` in ring order, as acted on."""
    zeta: np.ndarray
    """`(step, predator)`; NaN without a ζ-network."""
    send: np.ndarray
    """`(step, predator)`."""

    def score(self, game: Game) -> Score:
        """Score the episode."""
        score = Score()
        for step, send in enumerate(self.send):
            score = score.after(game, step, self.pose[step + 1, :, :2], send)
        return score


def record(model: Model, trial: Trial) -> Record:
    """Play the first episode of a trial."""
    start, draws = begin(model.game, trial, range(trial.first, trial.first + 1))
    return recorded(model.game, start.world, list(play(model, start, draws)))


def recorded(game: Game, start: World, moments: Sequence[Moment]) -> Record:
    """Return what has happened so far in a batch of one episode."""
    worlds, talks = [start, *(moment.after.world for moment in moments)], [moment.said for moment in moments]
    n = game.predators
    return Record(
        np.concatenate([np.dstack([world.position, world.heading]) for world in worlds]),
        np.reshape([said.view.team for said in talks], (-1, n, n, 2)),
        np.reshape([said.cue.zeta if said.cue.network else np.full(n, np.nan) for said in talks], (-1, n)),
        np.array([said.send for said in talks], bool).reshape(-1, n),
    )
