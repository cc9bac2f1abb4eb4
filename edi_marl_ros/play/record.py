"""The record of one episode, whether `evaluate`, the ROS nodes or real robots played it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edi_marl_ros.game.rules import Game
from edi_marl_ros.game.state import State
from edi_marl_ros.play.evaluate import Trial, begin, play
from edi_marl_ros.play.score import Score, add_step, no_score
from edi_marl_ros.play.step import Moment
from edi_marl_ros.team.model import Model


class Record(NamedTuple):
    """Poses, beliefs, ζ, broadcasts, the task's state and the score, step by step."""

    pose: np.ndarray
    """`(step + 1, robot, 3)`: the start, then the pose after each step."""
    belief: np.ndarray
    """`(step, receiver, sender, 2)` in ring order: where each robot believed its team to be when it acted."""
    zeta: np.ndarray
    """`(step, robot)` for the team; NaN without a ζ-network."""
    send: np.ndarray
    """`(step, robot)`: whether each robot of the team sent."""
    fields: dict[str, np.ndarray]
    """The task's own state by name, each `(step + 1, ...)`."""
    scores: dict[str, np.ndarray]
    """The figures so far by name, each `(step + 1,)`."""

    @property
    def score(self) -> dict[str, float]:
        """The figures at the end of the episode."""
        return {name: float(values[-1]) for name, values in self.scores.items()}


def record(model: Model, trial: Trial) -> Record:
    """Play the first episode of a trial."""
    start, draws = begin(model.game, trial, range(trial.first, trial.first + 1))
    return recorded(model.game, start.state, list(play(model, start, draws)))


def recorded(game: Game, start: State, moments: Sequence[Moment]) -> Record:
    """Return what has happened so far in a batch of one episode."""
    states, talks, n = [start, *(m.after.state for m in moments)], [m.said for m in moments], game.robots
    scores = [no_score(game)]
    for step, moment in enumerate(moments):
        scores.append(add_step(game, scores[-1], step, moment.before.state, moment.arrived, moment.said.send))
    return Record(
        np.concatenate([np.dstack([state.position, state.heading]) for state in states]),
        np.reshape([said.view.team for said in talks], (-1, n, n, 2)),
        np.reshape([said.cue.zeta if said.cue.network else np.full(n, np.nan) for said in talks], (-1, n)),
        np.array([said.send for said in talks], bool).reshape(-1, n),
        {name: np.concatenate([vars(state)[name] for state in states]) for name in game.shapes.state.columns},
        by_step(scores),
    )


def by_step(scores: Sequence[Score]) -> dict[str, np.ndarray]:
    """Lay one episode's running scores out as `Record.scores`."""
    return {name: np.hstack([score[name] for score in scores]) for name in scores[0]}
