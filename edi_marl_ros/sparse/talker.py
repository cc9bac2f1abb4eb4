"""One agent's trigger and beliefs, for a robot's own loop. It needs only NumPy."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from edi_marl_ros.comm.belief import stamp
from edi_marl_ros.comm.message import Message, address, read
from edi_marl_ros.comm.order import Order
from edi_marl_ros.errors import UserError, check_known
from edi_marl_ros.sparse.listeners import Listeners
from edi_marl_ros.sparse.trigger import FittedTrigger, resolve
from edi_marl_ros.sparse.vectors import Patch, Share, checked, rows


class Talker:
    """One agent of a `SparseEnv`, without the environment.

    Call `reset` as an episode begins. At each step call `sense`, `receive` whatever has arrived, and give `observe()`
    to the policy. `patch` overwrites what an observation says of teammates, so those entries may hold anything.

    Args:
        agent: Its name, as in the environment's `possible_agents`.
        share: `share(agent, observation)` returns the vector that it would broadcast.
        patch: `patch(agent, observation, believed)` returns the observation with `{teammate: vector}` put in.
        trigger: What `fit_trigger` returns, the path of its file, or a rule such as `"delta:0.2"`.
        estimator: As for `SparseEnv`. All teammates must use the same.
        heartbeat: Also send after this many silent steps. 0 turns it off.
    """

    def __init__(
        self,
        agent: str,
        *,
        share: Share,
        patch: Patch,
        trigger: FittedTrigger | Path | str,
        estimator: str | None = None,
        heartbeat: int = 0,
    ) -> None:
        self.agent, self.share, self.patch = agent, share, patch
        self.trigger = resolve(trigger, estimator, heartbeat)
        self._rng, self._step = np.random.default_rng(), -1
        self._listeners: Listeners | None = None

    def reset(self, starts: Mapping[str, Any]) -> None:
        """Begin an episode, given every teammate's first vector and its own, by name."""
        agents = list(dict(self.trigger.team) or starts)
        check_known("agent", starts, agents)
        check_known("agent", [self.agent], starts)
        vectors = {agent: checked(agent, vector) for agent, vector in starts.items()}
        self._seat = agents.index(self.agent)
        self._listeners = Listeners(agents, vectors, [self._seat], self.trigger, self.patch)
        self._orders = {agent: Order(ended=self._step + 1) for agent in starts if agent != self.agent}
        self._step = -1

    def sense(self, observation: Any) -> Message | None:
        """Begin the next step with the agent's own observation. Return the message to broadcast, or None."""
        listeners, agent = self._begun(), self.agent
        vector = checked(agent, self.share(agent, observation), listeners.sizes[self._seat])
        self._step += 1
        known = listeners.sense({agent: vector}, {agent: observation}, self._step, self._rng.random(1))
        if not self.trigger.rule.fires(known)[0]:
            return None
        self._hear(agent, vector, self._step)
        return Message(agent, self._step, tuple(listeners.truth[0].tolist()))

    def receive(self, data: bytes | Sequence[Any] | None) -> None:
        """Take in a teammate's message, its plain tuple or its bytes. One that is damaged or outdated is dropped."""
        senders, width = {address(agent): agent for agent in self._begun().agents}, self._begun().truth.shape[-1]
        if data is None or (message := read(data, senders, width)) is None or message.sender not in self._orders:
            return
        if (step := self._orders[message.sender].admit(message, max(self._step, 0))) is not None:
            self._hear(message.sender, np.array(message.values), step)

    def observe(self) -> Any:
        """Return the observation last given to `sense`, patched with all that has been heard."""
        if self._step < 0:
            raise UserError("call sense before observe")
        return self._begun().observe()[self.agent]

    def _hear(self, sender: str, vector: np.ndarray, step: int) -> None:
        listeners = self._begun()
        count, stamped = len(listeners.agents), stamp(rows([vector], listeners.truth.shape[-1]), step)
        place = (listeners.agents.index(sender) - self._seat) % count
        listeners.belief = listeners.belief.hear(np.arange(count) == place, stamped)

    def _begun(self) -> Listeners:
        if self._listeners is None:
            raise UserError("call reset with the team's first vectors before the first step")
        return self._listeners
