"""Any PettingZoo `ParallelEnv`, in which agents know of their teammates only what messages have told them."""

from pathlib import Path
from typing import Any

import numpy as np
from pettingzoo import ParallelEnv
from pettingzoo.utils.wrappers import BaseParallelWrapper

from edi_marl_ros.comm.belief import stamp
from edi_marl_ros.comm.link import Link, broadcast, nothing_in_flight
from edi_marl_ros.errors import UserError
from edi_marl_ros.sparse.leaks import LeakCheck
from edi_marl_ros.sparse.listeners import Listeners
from edi_marl_ros.sparse.trigger import FittedTrigger, resolve
from edi_marl_ros.sparse.vectors import Patch, Share, checked

ByAgent = dict[Any, Any]


class SparseEnv(BaseParallelWrapper):
    """Replaces what agents observe of their teammates with what they believe. `infos[agent]["sent"]` says who sent.

    Everyone knows everyone's first vector for free. An agent that has finished stays in its teammates' beliefs.

    Args:
        env: The environment to wrap.
        share: `share(agent, observation)` returns the vector that the agent would broadcast, or None for an agent
            outside the team. Where a place is needed, the first two values are taken as x and y.
        patch: `patch(agent, observation, believed)` returns the observation with `{teammate: vector}` in place of the
            truth. It may change the observation that it is given.
        trigger: What `fit_trigger` returns, the path of its file, or a rule such as `"delta:0.2"`.
        link: Loss, delay and range. The default loses nothing.
        estimator: How a vector is taken to move between messages: `hold` (the default), `line`, `velocity:SECONDS`
            or `goal:DISTANCE`. A fitted trigger brings its own.
        heartbeat: Also send after this many silent steps. 0 turns it off.
        senses_teammates: Allow observations to keep a teammate's true values, which is otherwise refused as a leak.
    """

    def __init__(
        self,
        env: ParallelEnv,
        *,
        share: Share,
        patch: Patch,
        trigger: FittedTrigger | Path | str = "always",
        link: Link | None = None,
        estimator: str | None = None,
        heartbeat: int = 0,
        senses_teammates: bool = False,
    ) -> None:
        if not all(hasattr(env, name) for name in ("possible_agents", "reset", "step")) or hasattr(env, "agent_iter"):
            raise UserError(f"SparseEnv wraps a PettingZoo ParallelEnv, as `parallel_env()` returns it, not {env!r}")
        super().__init__(env)
        self.share, self.patch, self.link = share, patch, link or Link()
        self.trigger = resolve(trigger, estimator, heartbeat)
        self._check = None if senses_teammates else LeakCheck(patch)
        self._rng = np.random.default_rng()

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[ByAgent, ByAgent]:
        """Begin an episode. The seed also fixes the link's losses."""
        self.begin(seed, options)
        return self.talk(self.trigger.rule.fires(self.known))

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        """Step the environment, let the agents talk, and patch their observations."""
        rewards, terminations, truncations = self.advance(actions)
        observations, infos = self.talk(self.trigger.rule.fires(self.known))
        return observations, rewards, terminations, truncations, infos

    def begin(self, seed: int | None, options: dict[str, Any] | None = None) -> None:
        """Do the first half of `reset`. It leaves in `known` what the agents' triggers may read."""
        observations, self._infos = self.env.reset(seed=seed, options=options)
        if seed is not None:
            self._rng = np.random.default_rng([seed, 1])  # A stream apart from the one that the environment seeds.
        agents, vectors = self.env.possible_agents, self._shared(observations, {})
        self.listeners = Listeners(agents, vectors, range(len(agents)), self.trigger, self.patch)
        self._step, self._in_flight = 0, nothing_in_flight(self.listeners.belief, self.link.delay)
        self._down = self._rng.random((len(agents), len(agents) - 1)) < self.link.loss
        self._sense(observations, vectors)

    def advance(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent]:
        """Do the first half of `step` likewise, and return the rewards, terminations and truncations."""
        observations, rewards, terminations, truncations, self._infos = self.env.step(actions)
        self._step += 1
        sizes = dict(zip(self.listeners.agents, self.listeners.sizes.tolist(), strict=True))
        vectors = self._shared(observations, sizes)
        for agent, vector in vectors.items():
            if not sizes[agent]:
                self.listeners.join(agent, vector, self._step)
        self._sense(observations, vectors)
        return rewards, terminations, truncations

    def talk(self, send: np.ndarray) -> tuple[ByAgent, ByAgent]:
        """Do the second half: broadcast for the seats in a mask, and return the patched observations and the infos.

        The observations that end an episode are there to bootstrap from, so their messages do not count.
        """
        listeners, infos, send, lost = self.listeners, self._infos, send & self._sharing, self._lost()
        if self._in_flight or send.any():
            stamped = stamp(listeners.truth, self._step)
            listeners.belief, self._in_flight = broadcast(listeners.belief, self._in_flight, send, stamped, lost)
        sent = zip(listeners.agents, (send & bool(self.env.agents)).tolist(), strict=True)
        told = {agent: {**infos.get(agent, {}), "sent": did} for agent, did in sent if agent in listeners.observations}
        return listeners.observe(), {**infos, **told}

    def _shared(self, observations: ByAgent, sizes: dict[Any, int]) -> dict[Any, np.ndarray]:
        shared = {
            agent: self.share(agent, observations[agent]) for agent in self.env.possible_agents if agent in observations
        }
        return {agent: checked(agent, x, sizes.get(agent) or None) for agent, x in shared.items() if x is not None}

    def _sense(self, observations: ByAgent, vectors: dict[Any, np.ndarray]) -> None:
        if self._check:
            self._check(observations, vectors)
        self._sharing = np.array([agent in vectors for agent in self.listeners.agents])
        self.known = self.listeners.sense(vectors, observations, self._step, self._rng.random(len(self._sharing)))

    def _lost(self) -> np.ndarray:
        """Return which messages the link drops at this step."""
        if self.link.loss:
            draws = self._rng.random((2, *self._down.shape, 2))
            draws[0, ..., 0] = ~self._down  # A first step that repeats the channels' state.
            self._down = self.link.outages(draws)[1]
        if self.link.range is None:
            return self._down
        if self.listeners.truth.shape[-1] < 2:
            raise UserError("a link with a range needs shared vectors that begin with x and y")
        return self._down | self.link.out_of_range(self.listeners.truth[:, :2])
