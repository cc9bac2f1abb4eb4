"""A team whose best trigger is known: each agent must guess the next one's x, and nobody needs its restless y."""

from typing import ClassVar

import numpy as np
from gymnasium.spaces import Box, Discrete
from pettingzoo import ParallelEnv

NAMES = ["ann", "bob", "cy"]


class Guessing(ParallelEnv):
    """An observation is the agent's own x and y, and then the next agent's. `discrete` asks only for the sign of x."""

    metadata: ClassVar = {"name": "guessing", "render_modes": []}
    render_mode = None

    def __init__(self, steps=10, discrete=False, leaves=None):
        self.possible_agents, self.steps, self.discrete, self.leaves = NAMES[:], steps, discrete, leaves or {}
        self.observations, self.actions = Box(-np.inf, np.inf, (4,)), Discrete(2) if discrete else Box(-9, 9, (1,))
        self.rng = np.random.default_rng()

    def observation_space(self, agent):
        return self.observations

    def action_space(self, agent):
        return self.actions

    def reset(self, seed=None, options=None):
        self.rng = self.rng if seed is None else np.random.default_rng(seed)
        self.agents, self.time, self.place = NAMES[:], 0, self.rng.normal(0, 0.1, (3, 2))
        return self.observe(), {agent: {"kept": 1} for agent in NAMES}

    def step(self, actions):
        wanted = {agent: self.place[(NAMES.index(agent) + 1) % 3, 0] for agent in self.agents}
        miss = {
            agent: actions[agent] != (x > 0) if self.discrete else actions[agent][0] - x for agent, x in wanted.items()
        }
        self.place, self.time = self.place + self.rng.normal(0, (0.1, 0.4), (3, 2)), self.time + 1
        observations, left = self.observe(), {agent: self.leaves.get(agent) == self.time for agent in wanted}
        self.agents = [agent for agent in wanted if not left[agent] and self.time < self.steps]
        rewards, over = {agent: -(float(miss[agent]) ** 2) for agent in wanted}, self.time == self.steps
        return observations, rewards, left, dict.fromkeys(wanted, over), {agent: {} for agent in wanted}

    def observe(self):
        table = np.hstack([self.place, self.place[[1, 2, 0]]]).astype(np.float32)
        return {agent: table[NAMES.index(agent)] for agent in self.agents}


def policy(agent, observation):
    return observation[2:3]


def share(agent, observation):
    return observation[:2]


def patch(agent, observation, believed):
    return np.append(observation[:2], believed[NAMES[(NAMES.index(agent) + 1) % 3]])


RADIO = {"share": share, "patch": patch}


def episode(env, seed=0, act=policy):
    """Return each step's observations and infos, and the team's return."""
    steps, total = [env.reset(seed=seed)], 0
    while env.agents:
        observations, rewards, _, _, infos = env.step({agent: act(agent, steps[-1][0][agent]) for agent in env.agents})
        steps.append((observations, infos))
        total += sum(rewards.values())
    return steps, total


def sent(steps):
    return np.array([[infos.get(agent, {}).get("sent", False) for agent in NAMES] for _, infos in steps])
