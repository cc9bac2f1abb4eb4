"""Any task through PettingZoo's Parallel API."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box
from pettingzoo import ParallelEnv

from edi_marl_ros.errors import UserError, unknown
from edi_marl_ros.motion.particle import ACTIONS, STEP
from edi_marl_ros.play.record import recorded
from edi_marl_ros.play.step import Moment
from edi_marl_ros.play.worlds import Worlds

Observations = dict[str, np.ndarray]
Infos = dict[str, dict[str, Any]]


class GameEnv(ParallelEnv):
    """One world, in which you choose the actions of the team and the opponent. `edi.parallel_env` makes it.

    `reset(seed=s)` and the resets after it give the episodes of `evaluate --seed s`. They end by truncation only.
    """

    def __init__(self, world: Worlds, render_mode: str | None = None) -> None:
        if render_mode not in (None, "rgb_array"):
            raise unknown("render mode", str(render_mode), ["rgb_array"])
        game = world.game
        self.metadata = {"name": f"edi_{game.name}_v1", "render_modes": ["rgb_array"], "render_fps": round(1 / STEP)}
        self.game, self.mind, self.render_mode, self._world = game, world.mind, render_mode, world
        self.possible_agents, self.agents = list(world.sizes), list[str]()
        self.observation_spaces = {name: Box(-np.inf, np.inf, (size,)) for name, size in world.sizes.items()}
        self.action_spaces = {name: Box(0.0, 1.0, (ACTIONS,)) for name in world.sizes}
        self.state_space = Box(-np.inf, np.inf, (6 * len(game.names) + game.shapes.state.size,))

    def observation_space(self, agent: str) -> Box:
        """Return the space of a robot's observation."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Box:
        """Return the space of an action's five numbers: rest, +x, -x, +y, -y."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observations, Infos]:
        """Begin a seed's first episode, or the next. Until it gets a seed, each reset draws one, so copies differ."""
        self._world.reset(seed)
        self._start, self._moments, self.agents = self._world.now.state, list[Moment](), list(self.possible_agents)
        return self._observe()

    def step(self, actions: dict[str, Any]) -> tuple[Observations, dict[str, float], dict, dict, Infos]:
        """Move every robot. Actions are clipped to [0, 1]. The info of a robot of the team says whether it `sent`."""
        if not (names := self.agents):
            raise UserError("the episode is over; call reset")
        if wrong := [name for name in names if np.shape(actions.get(name, ())) != (ACTIONS,)]:
            raise UserError(f"each action must be {ACTIONS} finite numbers, and that of {wrong[0]} is not")
        moment, rewards = self._world.step(np.array([[actions[name] for name in names]], float))
        self._moments.append(moment)
        self.agents = [] if (over := self._world.over) else names
        (observations, infos), paid = self._observe(), dict(zip(names, rewards[0].tolist(), strict=True))
        return observations, paid, dict.fromkeys(names, False), dict.fromkeys(names, over), infos

    def state(self) -> np.ndarray:
        """Return every robot's true x, y, velocity, and its heading's cosine and sine, then the task's own state."""
        state = self._world.now.state
        motion = np.dstack([state.position, state.velocity, np.cos(state.heading), np.sin(state.heading)])
        own = [vars(state)[name].ravel() for name in self.game.shapes.state.columns]
        return np.concatenate([motion.ravel(), *own]).astype(np.float32)

    def render(self) -> np.ndarray | None:
        """Return the picture of this moment, if `render_mode` is `rgb_array`."""
        from edi_marl_ros.play.render import frame  # Matplotlib is slow to import.

        return frame(recorded(self.game, self._start, self._moments), self.game) if self.render_mode else None

    def _observe(self) -> tuple[Observations, Infos]:
        """Return what each player observes, and who has sent. Messages after an episode's last step do not count."""
        said, names = self._world.said, self.possible_agents
        rows = [*said.observation[0].astype(np.float32, "C"), said.opponent_observation[0].astype(np.float32)]
        infos: list[dict[str, Any]] = [{"sent": sent and bool(self.agents)} for sent in said.send[0].tolist()]
        return dict(zip(names, rows, strict=False)), dict(zip(names, [*infos, {}], strict=False))
