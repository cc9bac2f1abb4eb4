"""Train predators with Stable-Baselines3's PPO, and save them as a model.

python examples/ppo_team.py ppo.npz
edi-marl fit-trigger ppo.npz --out ppo_edi.npz --budget 12
edi-marl demo --model ppo_edi.npz
"""

import sys

from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

import edi_marl_ros as edi

RIVAL = edi.load("thesis_vanilla")
"""Lends its game and its prey."""


def as_model(ppo: PPO) -> edi.Model:
    """Take the mean of PPO's policy as the predators' shared actor."""
    linears = [*ppo.policy.mlp_extractor.policy_net[::2], ppo.policy.action_net]
    layers = [(layer.weight.detach().numpy(), layer.bias.detach().numpy()) for layer in linears]
    actor = edi.Network.from_layers(layers, activation="tanh", output="clip")
    return edi.Model(RIVAL.game, edi.Mind(actor), RIVAL.prey)


def train(samples: int) -> PPO:
    """Run PPO. Each predator of each world is one of its environments, so they all share a policy."""
    env = edi.vector_env(RIVAL, worlds=16, prey=RIVAL, trigger="always").for_stable_baselines()
    settings = {"n_steps": 64, "batch_size": 256, "gamma": 0.9, "learning_rate": 1e-3, "seed": 0, "device": "cpu"}
    scaled = VecNormalize(env, norm_obs=False, gamma=0.9)
    return PPO("MlpPolicy", scaled, policy_kwargs={"log_std_init": -1}, **settings).learn(samples)


if __name__ == "__main__":
    model = as_model(train(300_000))
    edi.save(model, sys.argv[1])
    print(edi.evaluate(model))
