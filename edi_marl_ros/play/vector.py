"""Many worlds of any task through Gymnasium's vector API, which TorchRL and CleanRL read."""

from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from edi_marl_ros.errors import UserError
from edi_marl_ros.motion.particle import ACTIONS
from edi_marl_ros.play.step import Opponent
from edi_marl_ros.play.worlds import Worlds

if TYPE_CHECKING:
    from edi_marl_ros.play.baselines import BaselinesEnv

Infos = dict[str, Any]


class GameVectorEnv(VectorEnv):
    """Shows each robot of each world as one environment, so that all share a policy. `edi.vector_env` makes it.

    Row `seat * worlds + world` of every array belongs to the robot `agents[seat]` in that world. All episodes end
    together, by truncation, and the next ones begin in the same step.

    Args:
        worlds: What is played.
        opponent: Plays the opponent. Without it, an opponent gets the last rows, and zeros pad shorter observations.

    Attributes:
        agents: The names of the robots that have rows.
    """

    autoreset_mode = AutoresetMode.SAME_STEP

    def __init__(self, worlds: Worlds, opponent: Opponent | None = None) -> None:
        self.game, self._worlds, self._opponent = worlds.game, worlds, opponent
        self.agents = self.game.team if opponent else list(worlds.sizes)
        self.num_envs, self.metadata = len(self.agents) * worlds.count, {"autoreset_mode": self.autoreset_mode}
        self._size, self._just_begun = max(worlds.sizes[name] for name in self.agents), False
        self.single_observation_space = Box(-np.inf, np.inf, (self._size,))
        self.single_action_space = Box(0.0, 1.0, (ACTIONS,))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: int | None = None, options: Infos | None = None) -> tuple[np.ndarray, Infos]:
        """Begin the first episodes of `evaluate --seed`, or the next. Returns `(row, feature)` observations."""
        if seed is not None or not self._just_begun:  # TorchRL resets at an episode's end, but keeps what `step` gave.
            self._worlds.reset(seed)
        self._just_begun = False
        return self._observations(), self._infos()

    def step(self, actions: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Infos]:
        """Carry out `(row, 5)` actions, clipped to [0, 1]. `infos["sent"]` says who sent before observing.

        When the episodes end, the observations are the first of the next, and `infos["final_obs"]` holds the last.
        """
        worlds = self._worlds
        given: np.ndarray = np.asarray(actions, worlds.dtype)
        if worlds.over:
            raise UserError("call reset before step")
        if given.shape != self.action_space.shape:
            raise UserError(f"actions must have the shape {self.action_space.shape}, not {given.shape}")
        action = given.reshape(-1, worlds.count, ACTIONS)
        if self._opponent:
            action = np.concatenate([action, [self._opponent(worlds.said.opponent_observation)]], dtype=worlds.dtype)
        rewards = worlds.step(action.swapaxes(0, 1))[1].T.ravel()[: self.num_envs]
        truncated, final = np.full(self.num_envs, worlds.over), Infos()
        self._just_begun = worlds.over
        if worlds.over:
            final = {"final_obs": self._observations(), "_final_obs": truncated.copy()}
            worlds.reset()
        return self._observations(), rewards, np.zeros(self.num_envs, bool), truncated, self._infos() | final

    def for_stable_baselines(self) -> "BaselinesEnv":
        """Return these environments as a `VecEnv` of Stable-Baselines3, which does not read Gymnasium's."""
        from edi_marl_ros.play.baselines import BaselinesEnv

        return BaselinesEnv(self)

    def _observations(self) -> np.ndarray:
        said, team = self._worlds.said, self.game.robots
        columns = np.zeros((self._size, len(self.agents), self._worlds.count), np.float32)
        columns[: said.observation.shape[-1], :team] = said.observation.T
        if len(self.agents) > team:
            columns[: said.opponent_observation.shape[-1], team] = said.opponent_observation.T
        return columns.reshape(self._size, -1).T

    def _infos(self) -> Infos:
        sent, send = np.zeros(self.num_envs, bool), self._worlds.said.send
        sent[: send.size] = send.T.ravel()
        return {"sent": sent, "_sent": np.ones(self.num_envs, bool)}
