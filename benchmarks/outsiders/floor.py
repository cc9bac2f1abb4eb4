"""A small PettingZoo environment for the controllers that come without one."""

from typing import Any, ClassVar

import numpy as np
from gymnasium.spaces import Box, Space
from pettingzoo import ParallelEnv


class Floor(ParallelEnv):
    """Agents on a plane. Each observes a row of its own, and then every agent's shared values in the order of seats.

    A subclass sets the class attributes, and gives `begin`, `move` and `own`. A row begins with the shared values.
    """

    metadata: ClassVar = {"name": "floor"}
    count: int
    steps: int
    shared: int
    actions: Space = Box(-1, 1, (2,))

    def __init__(self) -> None:
        self.possible_agents = list(range(self.count))

    def begin(self, rng: np.random.Generator) -> None:
        """Place the agents."""
        raise NotImplementedError

    def move(self, actions: np.ndarray) -> tuple[np.ndarray, bool]:
        """Return each agent's reward, and whether the task is done."""
        raise NotImplementedError

    def own(self) -> np.ndarray:
        """Return what each agent senses by itself."""
        raise NotImplementedError

    def action_space(self, agent: int) -> Space:
        """Return the space that all agents have."""
        return self.actions

    def reset(self, seed: int | None = None, options: dict | None = None) -> tuple[dict, dict]:
        """Begin an episode."""
        self.begin(np.random.default_rng(seed))
        self.agents, self.time = self.possible_agents[:], 0
        return self._observe(), {}

    def step(self, actions: dict[int, Any]) -> tuple[dict, dict, dict, dict, dict]:
        """Move all agents."""
        rewards, done = self.move(np.array([actions[agent] for agent in self.agents]))
        self.time += 1
        ends = [dict.fromkeys(self.agents, end) for end in (done, self.time == self.steps)]
        if done or self.time == self.steps:
            self.agents = []
        return self._observe(), dict(enumerate(rewards)), *ends, {}

    @classmethod
    def share(cls, agent: int, observation: np.ndarray) -> np.ndarray:
        """Return what the agent would broadcast."""
        return observation[: cls.shared]

    @classmethod
    def patch(cls, agent: int, observation: np.ndarray, believed: dict[int, np.ndarray]) -> np.ndarray:
        """Put beliefs in place of the truth."""
        team = cls.team(observation)
        for teammate, vector in believed.items():
            team[teammate] = vector
        return observation

    @classmethod
    def team(cls, observation: np.ndarray) -> np.ndarray:
        """Return a view of every agent's shared values."""
        return observation[-cls.count * cls.shared :].reshape(cls.count, cls.shared)

    def _observe(self) -> dict[int, np.ndarray]:
        own = self.own()
        return dict(enumerate(np.hstack([own, np.tile(own[:, : self.shared].ravel(), (self.count, 1))])))


def distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return the distance from each point to each of the others."""
    return np.sqrt(((points[:, None] - others) ** 2).sum(-1))
