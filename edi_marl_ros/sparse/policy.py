"""One way to call the kinds of policy that users bring."""

import inspect
import random
import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from edi_marl_ros.errors import UserError, check_known

Step = Callable[[Any, Any, Any], tuple[Any, Any]]
"""Maps an agent, its observation and its memory to its action and its next memory."""


class Actor:
    """Calls a policy, and keeps each agent's memory through an episode. `fit_trigger` lists the kinds of policy."""

    def __init__(self, policy: Any, agents: list[Any]) -> None:
        policies = policy if isinstance(policy, Mapping) else dict.fromkeys(agents, policy)
        check_known("policy for", map(str, agents), [*map(str, policies)])
        self._steps = {agent: _as_step(each) for agent, each in policies.items()}
        self._resets = {id(each): each.reset for each in policies.values() if hasattr(each, "reset")}
        self._memory: dict[Any, Any] = {}

    @property
    def remembers(self) -> bool:
        """Whether the policy keeps a memory of its own, so that it can play only one episode at a time."""
        return bool(self._resets)

    def begin(self, seed: int) -> None:
        """Forget the last episode, and seed the global generators from which a policy may draw."""
        self._memory.clear()
        random.seed(seed)
        np.random.seed(seed)
        if torch := sys.modules.get("torch"):
            torch.default_generator.manual_seed(seed)
        for reset in self._resets.values():
            reset()

    def __call__(self, observations: Mapping[Any, Any]) -> dict[Any, Any]:
        """Return each agent's action."""
        actions = {}
        for agent, seen in observations.items():
            actions[agent], self._memory[agent] = self._steps[agent](agent, seen, self._memory.get(agent))
        return actions


def _as_step(policy: Any) -> Step:
    if hasattr(policy, "predict"):
        return lambda _, seen, memory: policy.predict(seen, state=memory, deterministic=True)
    if callable(policy):
        signature = inspect.signature(getattr(policy, "forward", policy))
        if not {"state", "memory", "hidden"} & set(signature.parameters) and _takes(signature, 2):
            return lambda agent, seen, _: (policy(agent, seen), None)
        if _takes(signature, 3):
            return policy
    raise UserError(
        f"a policy is called as policy(agent, observation), or has a method `predict`; {policy!r} is neither"
    )


def _takes(signature: inspect.Signature, count: int) -> bool:
    try:
        signature.bind(*range(count))
    except TypeError:
        return False
    return True
