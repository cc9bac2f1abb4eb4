"""Any task through PettingZoo's Parallel API."""

from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from pettingzoo import ParallelEnv

from edi_marl_ros.comm.link import Link
from edi_marl_ros.errors import UserError, unknown
from edi_marl_ros.game.checks import check_finite, check_task
from edi_marl_ros.game.rules import Game
from edi_marl_ros.motion.particle import ACTIONS, STEP
from edi_marl_ros.play.evaluate import Trial, begin
from edi_marl_ros.play.record import recorded
from edi_marl_ros.play.render import frame
from edi_marl_ros.play.step import Moment, move, talk
from edi_marl_ros.settings import SEEDS
from edi_marl_ros.team.mind import Mind
from edi_marl_ros.team.observation import observer

Observations = dict[str, np.ndarray]
Infos = dict[str, dict[str, Any]]


class GameEnv(ParallelEnv):
    """You choose the actions of the team and the opponent. The mind gives the layout, the estimator and the trigger.

    `reset(seed=s)` and the resets after it give the episodes of `evaluate --seed s`. They end by truncation only.
    """

    def __init__(self, game: Game, mind: Mind, link: Link, render_mode: str | None = None) -> None:
        if render_mode not in (None, "rgb_array"):
            raise unknown("render mode", str(render_mode), ["rgb_array"])
        check_task(game)
        self.metadata = {"name": f"edi_{game.name}_v1", "render_modes": ["rgb_array"], "render_fps": round(1 / STEP)}
        self.game, self.mind, self.render_mode = game, mind, render_mode
        self.possible_agents, self.agents = [name for name in game.names if name not in game.scripted], list[str]()
        size, everyone = len(observer(game, mind.layout).axes), len(game.names)
        self.observation_spaces = {
            name: _unbounded(size if name in game.team else 2 + 2 * everyone) for name in self.possible_agents
        }
        self.action_spaces = {name: Box(0.0, 1.0, (ACTIONS,)) for name in self.possible_agents}
        self.state_space = _unbounded(6 * everyone + game.shapes.state.size)
        self._trial, self._seeded = Trial(1, link=link), False

    def observation_space(self, agent: str) -> Box:
        """Return the space of a robot's observation."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Box:
        """Return the space of the five numbers: rest, +x, -x, +y, -y."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observations, Infos]:
        """Begin a seed's first episode, or the next. Until it gets a seed, each reset draws one: copies then differ."""
        if seed is None and self._seeded:
            self._trial = replace(self._trial, first=self._trial.first + 1)
        else:
            self._trial, self._seeded = replace(self._trial, seed=_within_range(seed), first=0), seed is not None
        self._now, self._draws = begin(self.game, self._trial, range(self._trial.first, self._trial.first + 1))
        self._start, self._moments, self.agents = self._now.state, list[Moment](), list(self.possible_agents)
        return self._talk()

    def step(self, actions: dict[str, Any]) -> tuple[Observations, dict[str, float], dict, dict, Infos]:
        """Move every robot. Actions are clipped to [0, 1]. The info of a robot of the team says whether it `sent`."""
        game, names, before = self.game, self.agents, self._now.state
        if not names:
            raise UserError("the episode is over; call reset")
        if wrong := [name for name in names if np.shape(actions.get(name, ())) != (ACTIONS,)]:
            raise UserError(f"each action must be {ACTIONS} finite numbers, and that of {wrong[0]} is not")
        action = np.array([[actions[name] for name in names]], float)
        if not np.isfinite(action).all():
            raise UserError(f"each action must be {ACTIONS} finite numbers")
        if game.scripted:
            action = np.concatenate(
                [action[:, : game.robots], game.scripted_actions(before), action[:, game.robots :]], 1
            )
        arrived, after = move(game, self._heard, action.clip(0, 1), self._draws[len(self._moments)])
        self._moments.append(Moment(self._now, self._said, action, arrived, after))
        self._now, over = after, len(self._moments) == game.steps
        self.agents = [] if over else names
        observations, infos = self._talk()
        rewards = game.all_rewards(before, arrived)[0]
        if not np.isfinite(rewards.sum() + self._said.observation.sum()):
            check_finite(game, before, arrived)
            check_finite(game, after.state, after.state)
        paid = dict(zip(names, rewards.tolist(), strict=True))
        return observations, paid, dict.fromkeys(names, False), dict.fromkeys(names, over), infos

    def state(self) -> np.ndarray:
        """Return every robot's true x, y, velocity, and its heading's cosine and sine, then the task's own state."""
        state = self._now.state
        motion = np.dstack([state.position, state.velocity, np.cos(state.heading), np.sin(state.heading)])
        own = [vars(state)[name].ravel() for name in self.game.shapes.state.columns]
        return np.concatenate([motion.ravel(), *own]).astype(np.float32)

    def render(self) -> np.ndarray | None:
        """Return the picture of this moment, if `render_mode` is `rgb_array`."""
        return frame(recorded(self.game, self._start, self._moments), self.game) if self.render_mode else None

    def _talk(self) -> tuple[Observations, Infos]:
        """Observe. The observation that ends an episode is there to bootstrap from; its messages do not count."""
        game, draws = self.game, self._draws[len(self._moments) % len(self._draws)]
        self._heard, self._said = talk(game, self.mind, self._now, draws)
        rows = [*self._said.observation[0], self._said.opponent_observation[0]]
        sent = dict(zip(game.team, (self._said.send[0] & bool(self.agents)).tolist(), strict=True))
        infos: Infos = {name: {"sent": sent[name]} if name in sent else {} for name in self.possible_agents}
        return {name: row.astype(np.float32) for name, row in zip(self.possible_agents, rows, strict=False)}, infos


def _within_range(seed: int | None) -> int:
    """Return a seed that `Trial` takes: the one given, a hash of a larger one, or a fresh one."""
    if seed is not None and seed <= SEEDS.high:
        return int(seed)
    return int(np.random.SeedSequence(seed).generate_state(1)[0] >> 1)


def _unbounded(size: int) -> Box:
    return Box(-np.inf, np.inf, (size,))
