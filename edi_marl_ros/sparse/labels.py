"""What a message would have changed, found by calling the policy again on an episode that has been played."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import flatten

from edi_marl_ros.arrays import ring
from edi_marl_ros.sparse.env import SparseEnv
from edi_marl_ros.sparse.features import Features
from edi_marl_ros.sparse.knowledge import Knowledge
from edi_marl_ros.sparse.policy import Actor
from edi_marl_ros.sparse.vectors import copied, patched

PAIRS = 12
"""About how many pairs of sender and teammate are labelled at a step."""


class Samples(NamedTuple):
    """Moments at which a sender's teammates were wrong about it, as `(sample, teammate, ...)`."""

    inputs: np.ndarray
    effects: np.ndarray
    """The squared change of the teammate's action."""
    present: np.ndarray


class Moment(NamedTuple):
    """One step of an episode."""

    known: Knowledge
    inputs: np.ndarray
    true: dict[Any, Any]
    """The observations as the environment gave them."""
    seen: dict[Any, Any]
    """Those that the policy was given."""
    silent: dict[Any, dict[Any, np.ndarray]]
    """What was believed before this step's messages."""
    heard: dict[Any, dict[Any, np.ndarray]]

    @classmethod
    def of(cls, env: SparseEnv, features: Features, seen: dict[Any, Any]) -> "Moment":
        """Keep what the wrapper holds now."""
        known, believed = env.known, env.listeners.believed
        kept = copied(env.listeners.observations), copied(seen)
        return cls(known, features(known), *kept, believed(known.belief), believed())


def label(env: SparseEnv, actor: Actor, seed: int, features: Features, moments: list[Moment]) -> Samples:
    """Replay the policy once as it was, and once for each of a few senders with its every decision reversed.

    A replay is a whole episode of calls in the first order, so it suits a policy that remembers or draws at random.
    """
    agents, rng, steps = env.possible_agents, np.random.default_rng(seed), moments[:-1]
    order = ring(np.arange(len(agents))[:, None])[:, 1:, 0]
    senders = rng.permutation(np.flatnonzero(env.listeners.sizes))[: max(PAIRS // order.shape[1], 1)]

    def replay(sender: int | None) -> list[dict[Any, Any]]:
        actor.begin(seed)
        chosen = (actor(copied(m.seen) if sender is None else _reversed(env, m, sender)) for m in steps)
        return [{agent: flatten(env.action_space(agent), action) for agent, action in step.items()} for step in chosen]

    actual, change = replay(None), np.zeros((len(steps), len(agents), len(agents)))
    for sender in senders:
        for step, other in enumerate(replay(sender)):
            for agent, action in other.items():
                change[step, sender, agents.index(agent)] = np.linalg.norm(action * 1.0 - actual[step][agent])
    effects = np.take_along_axis(change, order[None], -1)[:, senders] ** 2
    playing = np.array([[agents[sender] in moment.seen for sender in senders] for moment in steps])
    wrong = np.array([moment.known.error[senders] > 1e-4 * features.pace for moment in steps])
    keep = playing & wrong & (rng.random(wrong.shape) < PAIRS / order.shape[1])
    inputs = np.array([moment.inputs[senders] for moment in steps])
    return Samples(inputs[keep], effects[keep], np.array([moment.known.present[senders] for moment in steps])[keep])


def _reversed(env: SparseEnv, moment: Moment, seat: int) -> dict[Any, Any]:
    """Return the observations with a sender's message taken from those who heard it, and given to the others."""
    sender, seen = env.possible_agents[seat], {}
    for agent, observation in moment.seen.items():
        if sender in (heard := moment.heard.get(agent, {})):
            truth = moment.known.truth[seat, : len(heard[sender])]
            other = moment.silent[agent][sender] if (heard[sender] == truth).all() else truth
            believed = {mate: vector.copy() for mate, vector in (heard | {sender: other}).items()}
            seen[agent] = patched(env.patch, agent, moment.true[agent], believed)
        else:
            seen[agent] = copied(observation)
    return seen
