"""Episodes whose actions come from outside, one step at a time. Every environment of the package is built on this."""

from dataclasses import replace

import numpy as np

from edi_marl_ros.arrays import in_order, keep_freed_memory
from edi_marl_ros.comm.link import Link
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.checks import check_finite, check_task
from edi_marl_ros.game.rules import Game
from edi_marl_ros.motion.particle import ACTIONS
from edi_marl_ros.play.evaluate import Trial, begin
from edi_marl_ros.play.step import Moment, move, talk
from edi_marl_ros.settings import SEEDS, Range
from edi_marl_ros.team.mind import Mind
from edi_marl_ros.team.observation import observer

MAX_DRAWS, MAX_PAIRS = 2**27, 2**21
"""The most random numbers in the episodes of all worlds together, and the most pairs of robots in them."""


class Worlds:
    """Some worlds of one game, which begin and end their episodes together.

    Args:
        game: What is played.
        mind: Gives the observation's layout, the estimator and the trigger. Its actor is not used.
        link: The radio.
        count: How many worlds there are.
        dtype: The type of all numbers in the simulation.

    Attributes:
        sizes: The length of each player's observation, by name. The players are the team and then the opponent.
        now: The beginning of the present step.
        said: Who has sent in the present step, and what everyone then observes.
        steps: How many steps of the episode have been played.
    """

    def __init__(self, game: Game, mind: Mind, link: Link, count: int = 1, dtype: type = float) -> None:
        check_task(game)
        draws = game.steps * (game.shapes.step_draws + game.robots * (2 * game.robots if link.loss else 1))
        most = max(min(MAX_DRAWS // draws, MAX_PAIRS // game.robots**2), 1)
        Range(1, most, "more would take several GB").check("worlds", count)
        keep_freed_memory()
        self.game, self.mind, self.count, self.dtype = game, mind.lean(), count, dtype
        self.sizes = dict.fromkeys(game.team, len(observer(game, mind.layout).axes))
        self.sizes |= {game.opponent: 2 + 2 * len(game.names)} if game.opponent else {}
        self._trial, self._seeded, self.steps = Trial(link=link), False, game.steps

    @property
    def over(self) -> bool:
        """Whether the episodes have ended, or have yet to begin."""
        return self.steps == self.game.steps

    def reset(self, seed: int | None = None) -> None:
        """Begin a seed's first episodes, or the next. Until it gets a seed, each reset draws one, so copies differ."""
        if seed is None and self._seeded:
            self._trial = replace(self._trial, first=self._trial.first + self.count)
        else:
            self._trial, self._seeded = replace(self._trial, seed=_within_range(seed), first=0), seed is not None
        episodes = range(self._trial.first, self._trial.first + self.count)
        self.now, self._draws = begin(self.game, self._trial, episodes, dtype=self.dtype)
        self.steps = 0
        self._talk()

    def step(self, action: np.ndarray) -> tuple[Moment, np.ndarray]:
        """Carry out `(world, player, 5)` actions, clipped to [0, 1]. Returns the step and `(world, player)` rewards."""
        game, before, said = self.game, self.now, self.said
        if not _finite(action := in_order(action)):
            raise UserError(f"each action must be {ACTIONS} finite numbers")
        if game.scripted:
            team, opponent = np.split(action, [game.robots], 1)
            action = np.concatenate([team, game.scripted_actions(before.state), opponent], 1)
        arrived, self.now = move(game, self._heard, in_order(action).clip(0.0, 1.0), self._draws[self.steps])
        self.steps += 1
        self._talk()
        rewards = game.all_rewards(before.state, arrived)
        if not (_finite(rewards) and _finite(self.said.observation)):
            check_finite(game, before.state, arrived)
            check_finite(game, self.now.state, self.now.state)
        return Moment(before, said, action, arrived, self.now), rewards

    def _talk(self) -> None:
        """Send and observe. The observation that ends an episode is there for a learner to bootstrap from."""
        self._heard, self.said = talk(self.game, self.mind, self.now, self._draws[self.steps % self.game.steps])


def _finite(values: np.ndarray) -> bool:
    return np.count_nonzero(np.isfinite(values)) == values.size  # For one world, this is quicker than `all`.


def _within_range(seed: int | None) -> int:
    """Return a seed that `Trial` takes: the one given, a hash of a larger one, or a fresh one."""
    if seed is not None and seed <= SEEDS.high:
        return int(seed)
    return int(np.random.SeedSequence(seed).generate_state(1)[0] >> 1)
