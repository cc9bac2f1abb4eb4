"""Three agents cover three landmarks with the published weights of Agarwal, Kumar and Sycara (arXiv 1906.01202).

EDI_MARL_TRANSFER names a checkout of github.com/sumitsk/marl_transfer. Only `models/ss/na3_uc.pt` is read; the
particles and the graph network are rewritten here in NumPy. Each agent runs the whole network on what it believes.
"""

import os
from functools import cache
from pathlib import Path

import numpy as np
from floor import Floor, distances
from gymnasium.spaces import Discrete
from scipy.optimize import linear_sum_assignment

PUSHES = 5.0 * np.array([(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)])


class Pretrained(Floor):
    """All lose the mean distance to the landmarks under the best assignment, until each is within 0.1 of its own."""

    count, steps, shared, estimator = 3, 50, 4, "velocity:0.1"
    actions = Discrete(len(PUSHES))

    def begin(self, rng: np.random.Generator) -> None:
        """Scatter agents and landmarks."""
        self.position, self.landmarks = rng.uniform(-1, 1, (2, self.count, 2))
        self.velocity = np.zeros_like(self.position)

    def move(self, actions: np.ndarray) -> tuple[np.ndarray, bool]:
        """Push damped particles, which repel each other when they overlap."""
        apart = distances(self.position, self.position) + np.eye(self.count)
        repulsion = 0.1 * np.logaddexp(0, (0.1 - apart) / 0.001) / apart
        force = PUSHES[actions] + (repulsion[..., None] * (self.position[:, None] - self.position)).sum(1)
        self.velocity = 0.75 * self.velocity + 0.1 * force
        self.position = self.position + 0.1 * self.velocity
        gaps = distances(self.position, self.landmarks)
        left = gaps[linear_sum_assignment(gaps)]
        return np.full(self.count, -left.mean()), bool((left < 0.1).all())

    def own(self) -> np.ndarray:
        """Return position, velocity and the way to each landmark."""
        ways = (self.landmarks - self.position[:, None]).reshape(self.count, -1)
        return np.hstack([self.position, self.velocity, ways])


@cache
def weights() -> dict[str, np.ndarray]:
    """Return the layers as `(input, output)`, with each attention's consecutive matrices multiplied out."""
    import torch

    path = Path(os.environ["EDI_MARL_TRANSFER"], "models/ss/na3_uc.pt")
    stored = torch.load(path, map_location="cpu", weights_only=True)["models"][0]
    layers = {
        name.replace(".0", ""): value.numpy().T if "weight" in name else value.numpy() for name, value in stored.items()
    }
    for kind in ("", "entity_"):
        query, key, value, out = (layers[f"{kind}messages.W_{part}"][0] for part in ("query", "key", "val", "out"))
        layers[f"{kind}own"], heard = np.split(layers[f"{kind}update.weight"], 2)
        layers[f"{kind}match"], layers[f"{kind}heard"] = query @ key.T / len(key) ** 0.5, value @ out @ heard
    return {name: np.ascontiguousarray(layer) for name, layer in layers.items()}


def policy(agent: int, observation: np.ndarray) -> int:
    """Return the most likely of the five pushes."""
    team, landmarks = (
        Pretrained.team(observation),
        observation[4 : 4 + 2 * Pretrained.count].reshape(-1, 2) + observation[:2],
    )
    hidden = _dense("encoder", team[:, [2, 3, 0, 1]].astype(np.float32))
    places = _dense("entity_encoder", (landmarks - team[:, None, :2]).astype(np.float32))
    hidden = _attend("entity_", hidden, places)
    for _ in range(2):
        hidden = _attend("", hidden, hidden)
    features = _dense("policy_head", _attend("", hidden[agent : agent + 1], hidden))
    return int((features @ weights()["dist.linear.weight"] + weights()["dist.linear.bias"]).argmax())


def _dense(name: str, x: np.ndarray) -> np.ndarray:
    return np.maximum(x @ weights()[f"{name}.weight"] + weights()[f"{name}.bias"], 0)


def _attend(kind: str, hidden: np.ndarray, others: np.ndarray) -> np.ndarray:
    layers = weights()
    match = (hidden @ layers[f"{kind}match"])[:, None] @ others.swapaxes(-1, -2)
    attention = np.exp(np.maximum(match - match.max(-1, keepdims=True), -40))
    heard = (attention @ others)[:, 0] / attention.sum(-1)
    return np.maximum(hidden @ layers[f"{kind}own"] + heard @ layers[f"{kind}heard"] + layers[f"{kind}update.bias"], 0)
