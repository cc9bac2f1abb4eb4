"""The opponents that a team trains against: the learning one, its past selves and random wanderers."""

import torch
from torch import Tensor

from edi_marl_ros.learn.recipe import Opponents
from edi_marl_ros.team.network import Network

SLOTS = 32


class Pool:
    """A population dealt to the worlds in turn: first the past opponents, then the wanderers, then the learning one."""

    def __init__(self, settings: Opponents, opponent: Network, worlds: int) -> None:
        most = min(worlds, SLOTS)
        self.size = next((size for size in range(most, most // 2 - 1, -1) if size and worlds % size == 0), most)
        """A size that deals evenly, if a large enough one does."""
        self.past, wanderers = round(settings.past * self.size), round(settings.wanderers * self.size)
        self.members = opponent.map(lambda array: array.repeat(1, self.size, 1, 1))
        slot = torch.arange(worlds, device=opponent.weights[0].device) % self.size
        self.wandering = (slot >= self.past) & (slot < self.past + wanderers)
        self.learning = slot >= self.past + wanderers

    def act(self, observation: Tensor) -> Tensor:
        """Return the actions for `(seed, world, feature)` observations, each from its world's member."""
        worlds = observation.shape[1]
        if spare := -worlds % self.size:
            observation = torch.cat([observation, observation[:, :spare]], 1)
        return self.members(observation)[:, :worlds]

    def refresh(self, opponent: Network, progress: float) -> None:
        """Copy the learning opponent to the slots not yet frozen. They freeze fastest early on, as it changes most."""
        self.fill(opponent, int(self.past * progress**0.5), self.size)

    def fill(self, opponent: Network, first: int, end: int) -> None:
        """Copy an opponent to the slots from `first` up to `end`."""
        for members, array in zip(self.members.arrays, opponent.arrays, strict=True):
            members[:, first:end] = array
