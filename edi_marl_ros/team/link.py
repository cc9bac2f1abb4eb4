"""The radio: loss, bursts and delay."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from edi_marl_ros.arrays import Array, library
from edi_marl_ros.game import chance
from edi_marl_ros.settings import Range, Settings, Share


@dataclass(frozen=True)
class Link(Settings):
    """Each sender-receiver pair is a two-state (Gilbert) channel. The default is a perfect link."""

    loss: Share = 0.0
    """The long-run share of steps in which a message is lost."""
    burst: Annotated[float, Range(1, 1000)] = 1.0
    """Mean steps for which the channel keeps its state before it is drawn again. 1 makes losses independent."""
    delay: Annotated[int, Range(0, 20)] = 0
    """Steps between sending and arrival."""

    def outages(self, draws: Array, severity: Array = 1.0) -> Array:
        """Turn uniform draws `(step, ..., 2)` into a mask `(step, ...)` of the moments at which messages are lost."""
        xp = library(draws)
        fresh, redrawn = draws[..., 0] < self.loss * severity, draws[..., 1] * self.burst < 1
        down = [fresh[0]]
        for step in range(1, len(draws)):
            down.append(xp.where(redrawn[step], fresh[step], down[-1]))
        return xp.stack(down)

    def lost(self, seed: int, episodes: range, steps: int, predators: int) -> np.ndarray:
        """Return the outages of seeded episodes as `(step, episode, receiver, teammate)`, teammates in ring order."""
        if not self.loss:
            return np.zeros((steps, len(episodes), predators, predators - 1), bool)
        return self.outages(chance.uniform(seed, "link", episodes, steps, predators, predators - 1, 2).swapaxes(0, 1))
