"""A Gymnasium vector environment as Stable-Baselines3 wants it."""

from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv
from stable_baselines3.common.vec_env import VecEnv


class BaselinesEnv(VecEnv):
    """The `VecEnv` that `for_stable_baselines` returns. Its rows share one simulation, and so all their attributes."""

    def __init__(self, env: VectorEnv) -> None:
        self.env = env
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)

    def reset(self) -> np.ndarray:
        """Begin new episodes, which are those of the seed if `seed` was called since the last reset."""
        observations, _ = self.env.reset(seed=self._seeds[0])
        self._reset_seeds()
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        """Take the actions that `step_wait` carries out."""
        self._actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        """Play one step. An episode's end is a time limit, so a learner bootstraps from its last observation."""
        observations, rewards, _, truncated, news = self.env.step(self._actions)
        infos = [{"sent": sent} for sent in news["sent"].tolist()]
        for info, last in zip(infos, news.get("final_obs", ()), strict=False):
            info |= {"TimeLimit.truncated": True, "terminal_observation": last}
        return observations, rewards, truncated, infos

    def close(self) -> None:
        """Close the environment."""
        self.env.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        """Return an attribute, once for each row asked for."""
        return self._for_each(getattr(self.env, attr_name), indices)

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        """Set an attribute, for all rows."""
        setattr(self.env, attr_name, value)

    def env_method(self, method_name: str, *arguments: Any, indices: Any = None, **named: Any) -> list[Any]:
        """Call a method once, and return its result for each row asked for."""
        return self._for_each(getattr(self.env, method_name)(*arguments, **named), indices)

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        """Say that no row has a wrapper of its own."""
        return self._for_each(False, indices)

    def _for_each(self, value: Any, indices: Any) -> list[Any]:
        return [value for _ in self._get_indices(indices)]
