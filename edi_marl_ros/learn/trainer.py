"""The training loop, for one seed or a stack of them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import torch
from torch import Tensor

from edi_marl_ros.arrays import constant
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.checks import check_finite, check_task
from edi_marl_ros.game.rules import Game
from edi_marl_ros.game.state import State
from edi_marl_ros.learn.collect import RoundDraws, explore
from edi_marl_ros.learn.critic import critic_inputs
from edi_marl_ros.learn.first_networks import continued, fresh
from edi_marl_ros.learn.maddpg import Maddpg
from edi_marl_ros.learn.pool import Pool
from edi_marl_ros.learn.recipe import Recipe
from edi_marl_ros.learn.replay import Replay, Steps
from edi_marl_ros.learn.replayed import Graphed, compiled
from edi_marl_ros.learn.schedule import Schedule
from edi_marl_ros.learn.stack import Generators, Trained, by_name, prefixed, seed_mean, unstacked
from edi_marl_ros.play.score import DISCOUNT
from edi_marl_ros.play.step import Moment
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.network import Network

CRITIC_HEAD_START = 0.1
"""When training continues from a model, the share of it in which only the new critics learn. The actors' learning rate
then rises over twice that share."""


class Trainer(Schedule):
    """Trains by MADDPG: each round plays an episode in every world, and then updates from the replay buffer.

    `starts` holds a model to continue for each seed, or none to begin with new networks.
    """

    def __init__(
        self, recipe: Recipe, seeds: Sequence[int], device: torch.device, starts: Sequence[Model] = ()
    ) -> None:
        super().__init__(recipe, seeds, device)
        self.continues = bool(starts)
        check_task(recipe.game)
        check_task(recipe.game, lambda numbers: torch.tensor(numbers, dtype=torch.float32, device=device))
        generators = Generators(seeds, "networks", device)
        mind, opponent = continued(recipe, starts, device) if starts else fresh(recipe, generators)
        actor = Trained(mind.actor) if isinstance(mind.actor, Network) else None
        self.mind = replace(mind, actor=actor.frozen) if actor else mind
        self.pool = Pool(recipe.opponents, opponent, recipe.optimiser.worlds) if opponent else None
        self.level = torch.zeros((), device=device)
        self.candidates = [actor.frozen.map(torch.clone) for _ in range(recipe.candidates)] if actor else []
        self.inputs = critic_inputs(recipe, mind.layout)
        draws = RoundDraws.draw(recipe, generators)
        example, start = self._collect(*draws)[0], recipe.game.start(draws.start)
        rival = Trained(opponent) if opponent else None
        shared_reward = recipe.game.rewards(start, start).shape[-1] == 1
        self.learner = Maddpg(recipe, actor, rival, self.inputs, shared_reward, generators)
        self.replay = Replay(recipe.optimiser.replay_rounds, example)
        self._graphed_collect = Graphed(self._collect) if actor else self._collect
        self._graphed_update: Callable[..., None] = Graphed(self._update)
        if recipe.optimiser.compiled and device.type == "cpu":
            self._graphed_update = compiled(self._update, self._batches(generators, 1)[0], self.learner.state.values())

    @property
    def learning(self) -> list[Trained]:
        """The networks that show whether training has diverged."""
        return self.learner.actors or self.learner.critics

    @property
    def state(self) -> dict[str, Tensor]:
        """Every tensor that learning changes, by name. With `turn`, it is all that a run needs to go on."""
        networks = {f"candidates/{number}": by_name(network) for number, network in enumerate(self.candidates)}
        networks |= {"pool": by_name(self.pool.members)} if self.pool else {}
        return self.learner.state | {"replay": self.replay.rows} | prefixed(networks)

    def moments(self, purpose: str) -> list[Moment]:
        """Play one episode in every world, without exploring."""
        draws = RoundDraws.draw(self.recipe, Generators(self.seeds, purpose, self.device))
        return list(explore(self.recipe, self.mind, self.pool, torch.zeros_like(self.level), draws))

    def round(self) -> dict[str, Tensor]:
        """Play, then update. Returns each seed's figures."""
        recipe, optimiser, before = self.recipe, self.recipe.optimiser, self.updates
        generators = Generators(self.seeds, f"round {self.turn}", self.device)
        self._follow_schedule()
        draws = RoundDraws.draw(recipe, generators)
        steps, scalars = self._graphed_collect(*draws)
        if not (steps.reward.sum() + steps.observation.sum() + torch.stack([*scalars.values()]).sum()).isfinite():
            self._blame_the_task(draws)
        self.replay.store(self.turn, steps)
        self.turn += 1

        for batch in self._batches(generators, math.ceil((self.updates - before) / optimiser.actor_every)):
            self._graphed_update(*batch)

        taken = int(max(2 * self.progress - 1, 0) * recipe.candidates - 1e-9)
        for candidate in self.candidates[taken:]:
            assert self.learner.actor
            torch._foreach_copy_(candidate.arrays, self.learner.actor.target.arrays)
        return scalars | self.learner.scalars

    def model(self, seed: int, candidate: int = -1, member: int | None = None) -> Model:
        """Return the `seed`-th seed's team, with the learning opponent or a member of the pool."""
        recipe, learning = self.recipe, self.learner.opponent
        actor = unstacked(self.candidates[candidate], seed) if self.candidates else self.mind.actor
        zeta = self.mind.zeta and unstacked(self.mind.zeta, seed)
        mind = replace(self.mind, actor=actor, trigger=recipe.talking.typical, zeta=zeta)
        opponent = unstacked(learning.target, seed) if learning else None
        if self.pool and member is not None:
            opponent = unstacked(self.pool.members, seed, slice(member, member + 1))
        return Model(recipe.game, mind, opponent, notes=self.notes(seed))

    def _follow_schedule(self) -> None:
        recipe, learner, progress, rate = self.recipe, self.learner, self.progress, self.learning_rate
        ramp = min(max(progress / CRITIC_HEAD_START - 1, 0) / 2, 1) if self.continues else 1
        for critic in learner.critics:
            critic.rate.fill_(rate)
        for actor in learner.actors:
            actor.rate.fill_(ramp * rate)
        learner.lrrl.active.fill_(progress >= recipe.lrrl.after)
        self.level.fill_(self.exploration)
        if self.pool and learner.opponent and recipe.opponent_learns:
            self.pool.refresh(learner.opponent.frozen, progress)

    def _collect(self, *draws: Tensor) -> tuple[Steps, dict[str, Tensor]]:
        game = self.recipe.game
        moments = list(explore(self.recipe, self.mind, self.pool, self.level, RoundDraws(*draws)))
        before, after = State.stack([m.before.state for m in moments], 1), State.stack([m.arrived for m in moments], 1)
        rewards, sends = game.all_rewards(before, after), torch.stack([moment.said.send for moment in moments], 1)
        gains = {**game.metrics(before, after), "messages": sends.sum(-1).float()}
        scalars = _totals(game, gains | {"return": rewards[..., : game.robots].sum(-1)})
        return Steps.of(self.recipe, self.mind, self.inputs, moments, rewards, self.pool), scalars

    def _batches(self, generators: Generators, count: int) -> list[tuple[Tensor, Tensor]]:
        """Draw the transitions and LRRL's noise for some updates of the actors."""
        optimiser, stored = self.recipe.optimiser, self.replay.transitions(max(self.turn, 1))
        indices = generators.below(stored, count, optimiser.actor_every, optimiser.batch)
        noisy = self.recipe.lrrl.kernel in ("uniform", "gaussian")
        noises = generators.normal(count, optimiser.batch * noisy, *self.replay.shapes["observation"])
        return list(zip(*(draws.swapaxes(0, 1).contiguous() for draws in (indices, noises)), strict=True))

    def _update(self, indices: Tensor, noise: Tensor) -> None:
        for number, index in enumerate(indices.unbind(1), 1):
            self.learner.update(*self.replay.sample(index), noise, everything=number == indices.shape[1])

    def _blame_the_task(self, draws: RoundDraws) -> None:
        """Play a round again, to name the method that gave NaN or infinity. The networks were finite."""
        for moment in explore(self.recipe, self.mind, self.pool, self.level, draws):
            check_finite(self.recipe.game, moment.before.state, moment.arrived)
        raise UserError("the rewards or observations are too large to add up")


def _totals(game: Game, gains: dict[str, Tensor]) -> dict[str, Tensor]:
    """Turn figures `(seed, step, world)`, with one step past the end, into each seed's mean over episodes."""
    totals = {}
    for name in dict.fromkeys([game.task.score, *gains]):
        kept, discount = game.task.carry_over.get(name, 1.0), DISCOUNT if name == "return" else 1.0
        weights = tuple((discount**step * kept ** (game.steps - 1 - step),) for step in range(game.steps))
        totals[name] = seed_mean((gains[name][:, :-1] * constant(weights, gains[name])).sum(1))
    return totals
