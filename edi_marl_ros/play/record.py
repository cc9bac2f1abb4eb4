"""One episode as it happened, from the batch or from any base."""

from typing import NamedTuple

import numpy as np

from edi_marl_ros.game.rules import Game
from edi_marl_ros.play.evaluate import Trial, begin, play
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
    moments = list(play(model, *begin(model, trial, range(trial.first, trial.first + 1))))
    worlds = [moments[0].before.world, *(moment.after.world for moment in moments)]
    talks, no_zeta = [moment.said for moment in moments], np.full((1, model.game.predators), np.nan)
    return Record(
        np.concatenate([np.dstack([world.position, world.heading]) for world in worlds]),
        np.concatenate([said.view.team for said in talks]),
        np.concatenate([said.cue.zeta if model.mind.zeta else no_zeta for said in talks]),
        np.concatenate([said.send for said in talks]),
    )
