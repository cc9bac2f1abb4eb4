"""Transitions, and the buffer that keeps the last rounds of them."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from edi_marl_ros.learn.collect import stale_observation
from edi_marl_ros.learn.critic import situation
from edi_marl_ros.learn.recipe import Recipe
from edi_marl_ros.learn.stack import take
from edi_marl_ros.play.evaluate import Moment

MAX_NUMBERS = 2**27


class Steps(NamedTuple):
    """Played steps, as `(seed, step, world, ...)` or, once sampled, `(seed, sample, ...)`."""

    situation: Tensor
    observation: Tensor
    prey_observation: Tensor
    action: Tensor
    reward: Tensor
    """Each robot's, scaled."""
    learning_prey: Tensor
    """1 where the learning prey played."""
    stale: Tensor
    """The observation under LRRL's stale kernel; empty under any other."""

    @classmethod
    def of(cls, recipe: Recipe, layout: tuple[str, ...], moments: list[Moment], learning_prey: Tensor) -> "Steps":
        """Lay out a round's episodes."""
        described = [situation(recipe, moment.before.world, moment.said) for moment in moments]
        observation = torch.stack([moment.said.observation for moment in moments], 1)
        rewards = recipe.game.rewards(torch.stack([moment.after.world.position for moment in moments], 1))
        stale = observation[..., :0]
        if recipe.lrrl.kernel == "stale":
            stale = torch.stack([stale_observation(layout, moments, step) for step in range(len(moments))], 1)
        return cls(
            torch.stack(described, 1),
            observation,
            torch.stack([moment.said.prey_observation for moment in moments], 1),
            torch.stack([moment.action for moment in moments], 1),
            recipe.optimiser.reward_scale * rewards,
            learning_prey.to(observation)[:, None].expand(*observation.shape[:3], 1),
            stale,
        )


class Replay:
    """Whole episodes side by side. A step's successor is a later row, so each is stored once and none is terminal."""

    def __init__(self, rounds: int, example: Steps) -> None:
        seeds, self.steps, self.worlds = example.action.shape[:3]
        self.shapes = [column.shape[3:] for column in example]
        self.widths = [math.prod(shape) for shape in self.shapes]
        rounds = min(rounds, max(MAX_NUMBERS // (self.steps * self.worlds * sum(self.widths)), 1))
        self.rows = example.action.new_zeros(seeds, rounds, self.steps, self.worlds, sum(self.widths))

    def store(self, turn: int, steps: Steps) -> None:
        """Keep a round in place of the oldest."""
        self.rows[:, turn % self.rows.shape[1]] = torch.cat([column.flatten(3) for column in steps], -1)

    def transitions(self, rounds_played: int) -> int:
        """Return how many transitions there are to sample from."""
        return min(rounds_played, self.rows.shape[1]) * (self.steps - 1) * self.worlds

    def sample(self, index: Tensor) -> tuple[Steps, Steps]:
        """Return the transitions with the given numbers: the steps, and those that followed."""
        row = index + index // ((self.steps - 1) * self.worlds) * self.worlds
        return self._unpack(row), self._unpack(row + self.worlds)

    def _unpack(self, row: Tensor) -> Steps:
        columns = take(self.rows.flatten(1, 3), row).split(self.widths, -1)
        return Steps(*(column.reshape(*row.shape, *shape) for column, shape in zip(columns, self.shapes, strict=True)))
