"""The prey that a team trains against: the learning one, its past selves and random wanderers."""

import torch

from edi_marl_ros.learn.recipe import Opponents
from edi_marl_ros.team.network import Network

SLOTS = 32


class Pool:
    """A population dealt to the worlds in turn: first the past prey, then the wanderers, then the learning prey."""

    def __init__(self, settings: Opponents, prey: Network, worlds: int) -> None:
        self.size = max(size for size in range(1, SLOTS + 1) if worlds % size == 0)
        self.past, wanderers = round(settings.past * self.size), round(settings.wanderers * self.size)
        self.members = prey.map(lambda array: array.repeat(1, self.size, 1, 1))
        slot = torch.arange(worlds, device=prey.weights[0].device) % self.size
        self.wandering = (slot >= self.past) & (slot < self.past + wanderers)
        self.learning = slot >= self.past + wanderers

    def refresh(self, prey: Network, progress: float) -> None:
        """Copy the learning prey to the slots not yet frozen. They freeze fastest early on, when it changes most."""
        frozen = int(self.past * progress**0.5)
        for members, array in zip(self.members.arrays, prey.arrays, strict=True):
            members[:, frozen:] = array
