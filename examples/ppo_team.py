"""Train predators with Stable-Baselines3's PPO, and save them as a model.

python examples/ppo_team.py ppo.npz
edi-marl fit-trigger ppo.npz --out ppo_edi.npz --budget 12
edi-marl demo --model ppo_edi.npz
"""

import sys

import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv

import edi_marl_ros as edi

RIVAL = edi.load("thesis_vanilla")
"""Lends its game and its prey."""


class Seats(VecEnv):
    """Shows PPO each predator as one environment, so that they share a policy."""

    close = set_attr = env_method = env_is_wrapped = None  # PPO's training calls none of these.

    def __init__(self) -> None:
        self.env = env = edi.parallel_env(RIVAL, trigger="always")
        self.team = env.possible_agents[:-1]
        super().__init__(len(self.team), env.observation_space("predator_0"), env.action_space("predator_0"))

    def get_attr(self, name: str, indices: object = None) -> list:
        """Answer for every seat."""
        return [getattr(self.env, name)] * len(self.team)

    def reset(self) -> np.ndarray:
        """Begin an episode."""
        self.seen, _ = self.env.reset(seed=self._seeds[0])
        self._reset_seeds()
        return np.array([self.seen[name] for name in self.team])

    def step_async(self, actions: np.ndarray) -> None:
        """Take the predators' actions."""
        self.actions = actions

    def step_wait(self) -> tuple:
        """Play one step. The time limit is a truncation, so PPO bootstraps from the last observation."""
        actions = dict(zip(self.team, self.actions, strict=True), prey=RIVAL.prey(self.seen["prey"]))
        self.seen, rewards, *_ = self.env.step(actions)
        over, seen = not self.env.agents, np.array([self.seen[name] for name in self.team])
        infos = [{"TimeLimit.truncated": True, "terminal_observation": row} if over else {} for row in seen]
        scaled = 0.1 * np.array([rewards[name] for name in self.team])
        return self.reset() if over else seen, scaled, np.full(len(seen), over), infos


def as_model(ppo: PPO) -> edi.Model:
    """Take the mean of PPO's policy as the predators' shared actor."""
    linears = [*ppo.policy.mlp_extractor.policy_net[::2], ppo.policy.action_net]
    layers = [(layer.weight.detach().numpy(), layer.bias.detach().numpy()) for layer in linears]
    actor = edi.Network.from_layers(layers, activation="tanh", output="clip")
    return edi.Model(RIVAL.game, edi.Mind(actor), RIVAL.prey)


def train(samples: int) -> PPO:
    """Run PPO."""
    settings = {"n_steps": 1024, "batch_size": 256, "gamma": 0.9, "learning_rate": 1e-3, "seed": 0, "device": "cpu"}
    return PPO("MlpPolicy", Seats(), policy_kwargs={"log_std_init": -1}, **settings).learn(samples)


if __name__ == "__main__":
    model = as_model(train(300_000))
    edi.save(model, sys.argv[1])
    print(edi.evaluate(model))
