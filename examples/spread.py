"""Fit a trigger to a team that knows nothing of edi_marl_ros: mpe2's simple_spread, with an assignment controller.

pip install mpe2 scipy; python examples/spread.py
"""

import argparse

import numpy as np
from mpe2 import simple_spread_v4
from pettingzoo import ParallelEnv
from scipy.optimize import linear_sum_assignment

import edi_marl_ros as edi

AGENTS = 4
VELOCITY, POSITION = slice(0, 2), slice(2, 4)
LANDMARKS, TEAMMATES = slice(4, 4 + 2 * AGENTS), slice(4 + 2 * AGENTS, 2 + 4 * AGENTS)


def make_env() -> ParallelEnv:
    """Return the environment as its makers wrote it."""
    return simple_spread_v4.parallel_env(N=AGENTS, continuous_actions=True)


def policy(agent: str, observation: np.ndarray) -> np.ndarray:
    """Share the landmarks out so that the squared distances are least, and steer to one's own."""
    landmarks, team = observation[LANDMARKS].reshape(-1, 2), np.append([0, 0], observation[TEAMMATES]).reshape(-1, 2)
    _, assigned = linear_sum_assignment(((team[:, None] - landmarks) ** 2).sum(-1))
    x, y = 2 * landmarks[assigned[0]] - 0.6 * observation[VELOCITY]
    return np.array([0, -x, x, -y, y], np.float32).clip(0, 1)


def share(agent: str, observation: np.ndarray) -> np.ndarray:
    """A message holds the sender's position."""
    return observation[POSITION]


def patch(agent: str, observation: np.ndarray, believed: dict[str, np.ndarray]) -> np.ndarray:
    """Put the teammates where they are believed to be."""
    observation[TEAMMATES] = (np.array([*believed.values()]) - observation[POSITION]).ravel()
    return observation


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=400_000, help="steps to fit on")
    parser.add_argument("--episodes", type=int, default=100, help="episodes for each point of the curve")
    arguments = parser.parse_args()

    trigger = edi.fit_trigger(make_env, policy, share=share, patch=patch, budget=4, seed=0, steps=arguments.steps)
    print(trigger)
    trigger.save("spread.npz")
    edi.trigger_curve(
        make_env, policy, share=share, patch=patch, trigger=trigger, episodes=arguments.episodes, out="spread.png"
    )
