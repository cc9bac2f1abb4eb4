"""The game through PettingZoo's Parallel API."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from gymnasium.spaces import Box
from pettingzoo import ParallelEnv

from edi_marl_ros.errors import UserError, unknown
from edi_marl_ros.game.rules import PREY, Game
from edi_marl_ros.motion.particle import ACTIONS, STEP
from edi_marl_ros.play.evaluate import Moment, Trial, begin
from edi_marl_ros.play.record import recorded
from edi_marl_ros.play.render import frame
from edi_marl_ros.play.step import move, talk
from edi_marl_ros.team.link import Link
from edi_marl_ros.team.mind import Mind
from edi_marl_ros.team.observation import columns

Observations = dict[str, np.ndarray]
Infos = dict[str, dict[str, Any]]


class TagEnv(ParallelEnv):
    """You choose the actions; the mind gives the observation layout and the trigger, and its actor is not used.

    `reset(seed=s)` and the resets after it give the episodes of `evaluate --seed s`. They end by truncation only.
    """

    metadata: ClassVar = {"name": "edi_tag_v1", "render_modes": ["rgb_array"], "render_fps": round(1 / STEP)}

    def __init__(self, game: Game, mind: Mind, link: Link, render_mode: str | None = None) -> None:
        if render_mode not in (None, "rgb_array"):
            raise unknown("render mode", str(render_mode), ["rgb_array"])
        self.game, self.mind, self.render_mode = game, mind, render_mode
        self.possible_agents, self.agents = game.names, list[str]()
        sizes = [len(columns(mind.layout, game.predators))] * game.predators + [4 + 2 * game.predators]
        self.observation_spaces = {name: _unbounded(size) for name, size in zip(game.names, sizes, strict=True)}
        self.action_spaces = {name: Box(0.0, 1.0, (ACTIONS,)) for name in game.names}
        self.state_space = _unbounded(6 * len(game.names))
        self._trial = Trial(1, int(np.random.default_rng().integers(2**31)), link, first=-1)

    def observation_space(self, agent: str) -> Box:
        """Return the space of a robot's observation."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Box:
        """Return the space of the five numbers: rest, +x, -x, +y, -y."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observations, Infos]:
        """Begin the next episode, or a seed's first."""
        trial = self._trial
        self._trial = replace(trial, first=trial.first + 1) if seed is None else replace(trial, seed=seed, first=0)
        self._state, self._draws = begin(self.game, self._trial, range(self._trial.first, self._trial.first + 1))
        self._start, self._moments, self.agents = self._state.world, list[Moment](), list(self.possible_agents)
        return self._talk()

    def step(self, actions: dict[str, Any]) -> tuple[Observations, dict[str, float], dict, dict, Infos]:
        """Move every robot. Actions are clipped to [0, 1]. A predator's info says whether it `sent`."""
        game, names = self.game, self.agents
        if not names:
            raise UserError("the episode is over; call reset")
        action = np.array([[actions[name] for name in names]], float)
        if action.shape != (1, len(names), ACTIONS) or not np.isfinite(action).all():
            raise UserError(f"each action must be {ACTIONS} finite numbers")
        after = move(game, self._heard, action.clip(0, 1))
        self._moments.append(Moment(self._state, self._said, action, after))
        self._state, over = after, len(self._moments) == game.steps
        self.agents = [] if over else names
        observations, infos = self._talk()
        rewards = dict(zip(names, game.rewards(after.world.position)[0].tolist(), strict=True))
        return observations, rewards, dict.fromkeys(names, False), dict.fromkeys(names, over), infos

    def state(self) -> np.ndarray:
        """Return every robot's true x, y, velocity, and its heading's cosine and sine."""
        position, velocity, heading, _ = self._state.world
        return np.dstack([position, velocity, np.cos(heading), np.sin(heading)]).ravel().astype(np.float32)

    def render(self) -> np.ndarray | None:
        """Return the picture of this moment, if `render_mode` is `rgb_array`."""
        return frame(recorded(self.game, self._start, self._moments), self.game) if self.render_mode else None

    def _talk(self) -> tuple[Observations, Infos]:
        """Observe. The observation that ends an episode is there to bootstrap from; its messages do not count."""
        game, draws = self.game, self._draws[len(self._moments) % len(self._draws)]
        self._heard, self._said = talk(game, self.mind, self._state, draws)
        rows = [*self._said.observation[0], self._said.prey_observation[0]]
        sent = self._said.send[0] & bool(self.agents)
        infos: Infos = {name: {"sent": bool(send)} for name, send in zip(game.names, sent, strict=False)} | {PREY: {}}
        return {name: row.astype(np.float32) for name, row in zip(game.names, rows, strict=True)}, infos


def _unbounded(size: int) -> Box:
    return Box(-np.inf, np.inf, (size,))
