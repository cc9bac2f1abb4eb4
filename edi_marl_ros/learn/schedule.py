"""What MADDPG's and PPO's training loops share: how far a run has come, and what follows from that."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch

from edi_marl_ros import config
from edi_marl_ros.learn.recipe import Recipe


class Schedule:
    """Counts a run's rounds, each of which plays episodes and then updates.

    Args:
        recipe: The game, the networks and the settings.
        seeds: One team is trained for each, all in one stacked computation.
        device: Where the updates run.
    """

    def __init__(self, recipe: Recipe, seeds: Sequence[int], device: torch.device) -> None:
        self.recipe, self.seeds, self.device = recipe, seeds, device
        self.rounds = math.ceil(recipe.updates / recipe.optimiser.round_updates)
        self.turn = 0
        """Rounds finished so far."""

    @property
    def updates(self) -> int:
        """Updates made so far."""
        return min(self.turn * self.recipe.optimiser.round_updates, self.recipe.updates)

    @property
    def progress(self) -> float:
        """The share of the rounds that is finished."""
        return self.turn / self.rounds

    @property
    def learning_rate(self) -> float:
        """The learning rate, which falls in a straight line."""
        optimiser = self.recipe.optimiser
        return optimiser.learning_rate * (1 - (1 - optimiser.final_rate) * self.progress)

    @property
    def exploration(self) -> float:
        """The exploration's ε or σ, which falls to its floor."""
        return max(self.recipe.exploration.start * (1 - self.progress), self.recipe.exploration.floor)

    def notes(self, seed: int) -> dict[str, Any]:
        """Return the notes of the `seed`-th seed's model, which hold the recipe that repeats it."""
        return {"recipe": config.plain(replace(self.recipe.spelt_out(), seed=self.seeds[seed]))}
