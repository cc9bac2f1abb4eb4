"""Catching a `patch` that lets the truth through, as far as that can be seen from outside."""

from collections.abc import Mapping
from itertools import permutations
from typing import Any

import numpy as np

from edi_marl_ros.errors import UserError
from edi_marl_ros.sparse.vectors import Patch, flat, patched

STEPS, EVIDENCE, MAX_OBSERVED = 30, 5, 4096
"""For how many steps to look, how many different values prove a leak, and how much of an observation to search."""
ADVICE = "If the agents sense their teammates by themselves, pass senses_teammates=True"


class LeakCheck:
    """During the first steps, calls `patch` as if nobody had spoken, and looks for the truth in what comes back."""

    def __init__(self, patch: Patch) -> None:
        self._patch, self._steps = patch, 0
        self._first: Mapping[Any, np.ndarray] = {}
        self._suspects: dict[tuple[Any, Any], dict[tuple[int, ...], set[float]]] = {}

    def __call__(self, observations: Mapping[Any, Any], vectors: Mapping[Any, np.ndarray]) -> None:
        """Examine one step's true observations and shared vectors."""
        if self._steps == STEPS or len(vectors) < 2:
            return
        if not self._steps and not any(self._responds(agent, observations[agent], vectors) for agent in vectors):
            raise UserError("patch ignores `believed`: it returns the same observations whatever the agents believe")
        self._steps, self._first = self._steps + 1, {**vectors, **self._first}
        seen = {agent: self._seen(agent, observations[agent], self._first)[:MAX_OBSERVED] for agent in vectors}
        for agent, mate in permutations(vectors, 2):
            self._follow(agent, mate, seen[agent], vectors[mate], np.resize(vectors[agent], len(vectors[mate])))
        if not any(self._suspects.values()):
            self._steps = STEPS

    def _responds(self, agent: Any, observation: Any, vectors: Mapping[Any, np.ndarray]) -> bool:
        """Return whether the observation changes when teammates are believed to be close by, or somewhere else."""
        close = {mate: np.resize(vectors[agent], len(vector)) * 0.99 for mate, vector in vectors.items()}
        moved, true = {mate: vector + 1 for mate, vector in vectors.items()}, self._seen(agent, observation, vectors)
        return any((self._seen(agent, observation, probe) != true).any() for probe in (close, moved))

    def _seen(self, agent: Any, observation: Any, vectors: Mapping[Any, np.ndarray]) -> np.ndarray:
        believed = {mate: vector.copy() for mate, vector in vectors.items() if mate != agent}
        return flat(patched(self._patch, agent, observation, believed))

    def _follow(self, agent: Any, mate: Any, seen: np.ndarray, truth: np.ndarray, own: np.ndarray) -> None:
        """Keep the entries that have always equalled a teammate's value, as it is or measured from the agent."""
        same = abs(seen[:, None, None] - [truth, truth - own, own - truth]) <= 1e-6 * (1 + abs(truth))
        if (agent, mate) not in self._suspects:
            self._suspects[agent, mate] = {tuple(place): set() for place in np.argwhere(same).tolist()}
        suspects, moved = self._suspects[agent, mate], abs(truth - self._first[mate]) > 1e-4
        for (entry, form, value), values in list(suspects.items()):
            if not same[entry, form, value]:
                del suspects[entry, form, value]
            elif moved[value] and abs(abs(seen[entry]) - abs(np.append(own, self._first[mate]))).min() > 1e-4:
                values.add(round(seen[entry], 4))  # The agent could not have known this otherwise.
            if len(values) >= EVIDENCE:
                raise UserError(
                    f"patch leaks the truth: entry {entry} of {agent}'s observation follows entry {value} of what "
                    f"{mate} shares, whatever is believed. {ADVICE}"
                )
