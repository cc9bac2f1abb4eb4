"""Lexicographically robust reinforcement learning (Algorithm 9)."""

import math

import torch
from torch import Tensor

from edi_marl_ros.learn.recipe import Robustness
from edi_marl_ros.learn.stack import seed_mean

WINDOW = 25


class Lexicographic:
    """Weighs robustness K2 against performance K1, which must stay within a tolerance of its best.

    The best is the highest running mean of K1 so far. Against the mean itself, a slow decline would never bind.
    """

    def __init__(self, settings: Robustness, zeros: Tensor) -> None:
        self.settings = settings
        self.multiplier, self.recent, self.best = zeros.clone(), zeros.clone(), zeros - math.inf
        self.active = zeros.bool()

    @property
    def state(self) -> dict[str, Tensor]:
        """Every tensor that learning changes, by name."""
        return {"multiplier": self.multiplier, "recent": self.recent, "best": self.best}

    def disturb(self, observation: Tensor, stale: Tensor, noise: Tensor) -> Tensor:
        """Apply the noise kernel, given the observation with stale teammates and standard normal noise."""
        if self.settings.kernel == "stale":
            return stale
        spread = torch.erf(noise / math.sqrt(2)) if self.settings.kernel == "uniform" else noise
        return observation + self.settings.size * spread

    def loss(self, k1: Tensor, k2: Tensor) -> Tensor:
        """Return each seed's actor loss, and update λ (Eq. 5-2).

        Once λ exceeds 0, the loss is divided by its growth, so that λ shifts the balance and not the step's size.
        """
        settings = self.settings
        weight = settings.beta1 + self.multiplier * settings.beta2
        loss = (settings.beta2 * k2 * self.active - weight * k1) / weight.clamp(min=1.0)
        k1 = k1.detach()
        self.recent.copy_(torch.where(self.best.isinf(), k1, self.recent.lerp(k1, 1 / WINDOW)))
        self.best.copy_(torch.where(self.active, self.best.maximum(self.recent), self.recent))
        self.multiplier.add_(settings.eta * self.active * (self.best - settings.tolerance - k1)).clamp_(min=0.0)
        return loss


def regret(action: Tensor, disturbed_action: Tensor) -> Tensor:
    """Return K2: half the mean squared change in action that the kernel causes."""
    return 0.5 * seed_mean((action - disturbed_action).square())
