"""The agents' side of the radio. The wrapper holds every agent's row of it, and a robot only its own."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from edi_marl_ros.arrays import ring
from edi_marl_ros.comm.belief import Belief
from edi_marl_ros.errors import UserError
from edi_marl_ros.sparse.knowledge import Knowledge, predict
from edi_marl_ros.sparse.trigger import FittedTrigger
from edi_marl_ros.sparse.vectors import Patch, flat, patched, rows


class Listeners:
    """What some of a team's agents have heard in one episode.

    Args:
        agents: Every agent that may take part. Its place in this list is its seat.
        starts: The first vector of each teammate that is there at the start. Everyone knows these for free.
        seats: Whose rows are held.
        trigger: Decides who sends.
        patch: Puts beliefs into an observation.
    """

    def __init__(
        self,
        agents: Sequence[Any],
        starts: Mapping[Any, np.ndarray],
        seats: Sequence[int],
        trigger: FittedTrigger,
        patch: Patch,
    ) -> None:
        if len(agents) < 2 or not starts:
            raise UserError("a team needs at least two agents that share a vector")
        self.agents, self.trigger, self._patch, self._seats = list(agents), trigger, patch, np.array(seats)
        self.sizes = np.array([len(starts.get(agent, ())) for agent in agents])
        trigger.check(agents, self.sizes.tolist())
        width = max([*self.sizes, *dict(trigger.team).values()])
        self._order = ring(np.arange(len(agents))[:, None])[self._seats, :, 0]
        values = rows([starts.get(agent, np.empty(0)) for agent in agents], width)
        self.belief = Belief(*(part[self._seats] for part in Belief.at_start(values)))
        self.truth, self._rows = values[self._seats], {agents[seat]: row for row, seat in enumerate(seats)}
        self._patched_with: Belief | None = None

    def join(self, agent: Any, vector: np.ndarray, step: int) -> None:
        """Tell everyone a latecomer's first vector, for free as at the start."""
        seat, width = self.agents.index(agent), self.truth.shape[-1]
        if len(vector) > width:
            raise UserError(f"{agent} joins with {len(vector)} numbers to share, more than anyone at the start")
        self.sizes[seat], self.truth[self._rows[agent], : len(vector)] = len(vector), vector
        news = np.append(rows([vector], width), step)
        self.belief = self.belief.hear(self._order == seat, news).hear(self._order == seat, news)

    def sense(
        self, vectors: Mapping[Any, np.ndarray], observations: Mapping[Any, Any], step: int, chance: np.ndarray
    ) -> Knowledge:
        """Take in the agents' own vectors and observations, and return what their triggers may read."""
        before, self.truth = self.truth, self.truth.copy()
        for agent, vector in vectors.items():
            self.truth[self._rows[agent], : len(vector)] = vector
        self.observations, self._step, self._patched_with = observations, step, None
        observe, present = partial(self._flat, self.belief), self.sizes[self._order[:, 1:]] > 0
        estimator, zeta = self.trigger.estimator, self.trigger.zeta
        motion = self.truth - before
        return Knowledge(step, self._seats, chance, self.truth, motion, self.belief, present, estimator, observe, zeta)

    def believed(self, belief: Belief | None = None) -> dict[Any, dict[Any, np.ndarray]]:
        """Return each listener's `{teammate: vector}`, in the order of seats."""
        table, count = predict(self.trigger.estimator, belief or self.belief, self._step).copy(), len(self.agents)
        team = [(seat, self.agents[seat], size) for seat, size in enumerate(self.sizes.tolist()) if size]
        return {
            self.agents[own]: {mate: row[(seat - own) % count, :size] for seat, mate, size in team if seat != own}
            for own, row in zip(self._seats.tolist(), table, strict=True)
            if self.sizes[own]
        }

    def observe(self, belief: Belief | None = None) -> dict[Any, Any]:
        """Return the team's last observations, patched with all that has been heard. Others' pass as they are."""
        if self._patched_with is not (belief := belief or self.belief):
            believed, self._patched_with = self.believed(belief), belief
            self._patched = {
                agent: patched(self._patch, agent, seen, believed[agent]) if agent in believed else seen
                for agent, seen in self.observations.items()
            }
        return self._patched

    def _flat(self, belief: Belief) -> list[np.ndarray]:
        seen = self.observe(belief)
        return [flat(seen.get(agent, ())) for agent in self._rows]
