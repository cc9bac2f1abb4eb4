"""A league: the team trains against opponents that were each trained to exploit it.

This is fictitious play with the exploiters of Vinyals and others, *Grandmaster level in StarCraft II using multi-agent
reinforcement learning*, 2019.
"""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from edi_marl_ros.learn.recipe import Exploration, Flaws, Opponents, Recipe, Robustness
from edi_marl_ros.learn.trainer import Trainer
from edi_marl_ros.team.model import Model

KEPT = 2 / 3
"""The share of the pool's past slots that earlier exploiters come to hold. The newest has the rest."""
RATE, CRITIC = 0.003, (128, 128)
"""An exploiter's learning rate, and the widths of its critic."""


class LeagueTrainer(Trainer):
    """Pauses at even intervals to train an exploiter against the frozen team, and adds it to the pool."""

    def __init__(self, recipe: Recipe, seeds: Sequence[int], device: torch.device, starts: Sequence[Model]) -> None:
        super().__init__(recipe, seeds, device, starts)
        self.exploited = torch.zeros(len(seeds), device=device)
        """The team's score against the newest exploiter, as that one's training ended."""

    @property
    def state(self) -> dict[str, Tensor]:
        """Every tensor that learning changes, by name."""
        return super().state | {"exploited": self.exploited}

    def round(self) -> dict[str, Tensor]:
        """Add an exploiter if one is due, then play and update. Returns each seed's figures."""
        assert self.recipe.league
        exploiters = self.recipe.league.exploiters
        number = self.turn * exploiters // self.rounds
        if number != (self.turn - 1) * exploiters // self.rounds:
            self._add_exploiter(number)
        return super().round() | {"exploited": self.exploited}

    def _add_exploiter(self, number: int) -> None:
        """Train an exploiter. By turns it starts from the model's own opponent, and from the exploiter before it."""
        assert self.recipe.league
        assert self.pool
        recipe, past = self.recipe, self.pool.past
        settings = replace(
            recipe,
            updates=self.recipe.league.updates,
            league=None,
            learners="prey",
            networks=replace(recipe.networks, prey=CRITIC),
            optimiser=replace(recipe.optimiser, learning_rate=RATE, final_rate=0.2, actor_every=1),
            exploration=Exploration("additive", 0.2, 0.05),
            opponents=Opponents(),
            flaws=Flaws(),
            lrrl=Robustness(),
        )
        starts = [self.model(seed, member=past - 1 if number % 2 else None) for seed in range(len(self.seeds))]
        rival = Trainer(settings, [(seed + 1 + number) % 2**31 for seed in self.seeds], self.device, starts)
        while rival.turn < rival.rounds:
            self.exploited.copy_(rival.round()[recipe.game.task.score])
        assert rival.learner.opponent
        self.pool.fill(rival.learner.opponent.target, int(KEPT * past * number / self.recipe.league.exploiters), past)
