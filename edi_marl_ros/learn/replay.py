"""Transitions, and the buffer that keeps the last rounds of them."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from edi_marl_ros.learn.collect import stale_observation
from edi_marl_ros.learn.critic import CriticInputs
from edi_marl_ros.learn.pool import Pool
from edi_marl_ros.learn.recipe import Recipe
from edi_marl_ros.learn.stack import take
from edi_marl_ros.play.step import Moment
from edi_marl_ros.team.mind import Mind

MAX_NUMBERS = 2**27


class Steps(NamedTuple):
    """Played steps, as `(seed, step, world, ...)` or, once sampled, `(seed, sample, ...)`."""

    situation: Tensor
    """What the team's critic is shown."""
    observation: Tensor
    opponent_observation: Tensor
    action: Tensor
    reward: Tensor
    """That of each robot of the team and of the opponent, scaled."""
    learning_opponent: Tensor
    """1 where the learning opponent played."""
    stale: Tensor
    """The observation under LRRL's stale kernel; empty under any other."""
    opponent_situation: Tensor
    """What the opponent's critic is shown; empty if that is `situation`."""

    @classmethod
    def of(
        cls,
        recipe: Recipe,
        mind: Mind,
        inputs: tuple[CriticInputs, CriticInputs],
        moments: list[Moment],
        rewards: Tensor,
        pool: Pool | None,
    ) -> "Steps":
        """Lay out a round's episodes."""

        def situations(critic: CriticInputs) -> Tensor:
            return torch.stack([critic.situation(moment.before.state, moment.said) for moment in moments], 1)

        observation, empty = torch.stack([moment.said.observation for moment in moments], 1), rewards[..., :0]
        stale = observation[..., :0]
        if recipe.lrrl.kernel == "stale":
            stale = torch.stack([stale_observation(recipe.game, mind, moment) for moment in moments], 1)
        return cls(
            situations(inputs[0]),
            observation,
            torch.stack([moment.said.opponent_observation for moment in moments], 1),
            torch.stack([moment.action for moment in moments], 1),
            recipe.optimiser.reward_scale * rewards,
            pool.learning.to(observation)[:, None].expand(*observation.shape[:3], 1) if pool else empty,
            stale,
            situations(inputs[1]) if pool and inputs[1] is not inputs[0] else empty,
        )


class Replay:
    """Whole episodes side by side. A step's successor is a later row, so each is stored once and none is terminal."""

    def __init__(self, rounds: int, example: Steps) -> None:
        seeds, self.steps, self.worlds = example.action.shape[:3]
        self.shapes = {name: column.shape[3:] for name, column in example._asdict().items()}
        self.widths = [math.prod(shape) for shape in self.shapes.values()]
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
        pairs = zip(columns, self.shapes.values(), strict=True)
        return Steps(*(column.reshape(*row.shape, *shape) for column, shape in pairs))
