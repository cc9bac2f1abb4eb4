"""How episodes are scored."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from edi_marl_ros.arrays import Array
from edi_marl_ros.game.rewards import tags
from edi_marl_ros.game.rules import Game

DISCOUNT = 0.99


class Score(NamedTuple):
    """One episode's figures, or arrays of them, or their means."""

    thesis_score: Array = 0.0
    """What the thesis calls the return: S ← 0.99 S + the predators' summed reward, which favours the last steps."""
    discounted_return: Array = 0.0
    """The ordinary return, which favours the first steps."""
    tags: Array = 0.0
    messages: Array = 0.0

    def after(self, game: Game, step: int, position: Array, send: Array, discount: float = DISCOUNT) -> "Score":
        """Add a step, counted from 0, in which `send` talked and the robots arrived at `position`."""
        reward = game.rewards(position)[..., :-1].sum(axis=-1)
        return Score(
            DISCOUNT * self.thesis_score + reward,
            self.discounted_return + discount**step * reward,
            self.tags + tags(position).sum(axis=-1),
            self.messages + send.sum(axis=-1),
        )

    def means(self) -> dict[str, float]:
        """Return the means over episodes, under the names that all outputs use."""
        names = ("thesis_score", "return", "tags", "messages")
        return {name: float(np.mean(values)) for name, values in zip(names, self, strict=True)}


def overall(scores: Iterable[Score]) -> dict[str, float]:
    """Return the means of episodes that come one or a batch at a time, and the number of `episodes`."""
    totals, episodes = np.zeros(len(Score._fields)), 0
    for score in scores:
        totals += [np.sum(values) for values in score]
        episodes += np.size(score.tags)
    return Score(*totals / episodes).means() | {"episodes": episodes}
