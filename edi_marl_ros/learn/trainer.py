"""The training loop, for one seed or a stack of them."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace

import torch
from torch import Tensor

from edi_marl_ros.arrays import constant
from edi_marl_ros.errors import UserError
from edi_marl_ros.learn.collect import Luck, explore
from edi_marl_ros.learn.maddpg import Maddpg
from edi_marl_ros.learn.pool import Pool
from edi_marl_ros.learn.recipe import Recipe
from edi_marl_ros.learn.replay import Replay, Steps
from edi_marl_ros.learn.stack import Dice, Graphed, Trained, seed_mean, stacked, unstacked
from edi_marl_ros.motion.particle import ACTIONS
from edi_marl_ros.play.evaluate import Moment
from edi_marl_ros.play.score import DISCOUNT
from edi_marl_ros.team.mind import Mind
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.network import Network
from edi_marl_ros.team.observation import VECTORS, columns
from edi_marl_ros.team.symmetry import Symmetry, order

CRITIC_HEAD_START = 0.1
"""When training continues from a model, the share of it in which only the new critics learn. The actors' learning rate
then rises over twice that share."""


class Trainer:
    """Alternates between playing an episode in every world and updating. `starts` holds one model a seed, or none."""

    def __init__(
        self, recipe: Recipe, seeds: Sequence[int], device: torch.device, starts: Sequence[Model] = ()
    ) -> None:
        self.recipe, self.seeds, self.device, self.continues = recipe, seeds, device, bool(starts)
        self.rounds, self.turn = math.ceil(recipe.updates / recipe.optimiser.round_updates), 0
        dice = Dice(seeds, "networks", device)
        if any(model.game.predators != recipe.game.predators for model in starts):
            raise UserError(f"the model to start from has {starts[0].game.predators} predators; set game.predators")
        mind, prey = _continued(starts, device) if starts else _fresh(recipe, dice)
        actor = Trained(mind.actor)
        self.mind = replace(mind, actor=actor.frozen)
        self.pool = Pool(recipe.opponents, prey, recipe.optimiser.worlds)
        self.level = torch.zeros((), device=device)
        self.candidates = [mind.actor.map(torch.clone) for _ in range(recipe.candidates)]
        example = self._collect(*Luck.draw(recipe, dice))[0]
        self.learner = Maddpg(recipe, actor, Trained(prey), example, dice)
        self.replay = Replay(recipe.optimiser.replay_rounds, example)
        self._graphed_collect, self._graphed_update = Graphed(self._collect), Graphed(self._update)

    @property
    def state(self) -> list[Tensor]:
        """Every tensor that learning changes. With `turn`, it is all that a run needs to go on."""
        networks = [self.pool.members, *self.candidates]
        return [*self.learner.state, self.replay.rows, *(array for network in networks for array in network.arrays)]

    @property
    def updates(self) -> int:
        """Updates made so far."""
        return min(self.turn * self.recipe.optimiser.round_updates, self.recipe.updates)

    def moments(self, purpose: str) -> list[Moment]:
        """Play one episode in every world, without exploring."""
        luck = Luck.draw(self.recipe, Dice(self.seeds, purpose, self.device))
        return list(explore(self.recipe, self.mind, self.pool, torch.zeros_like(self.level), luck))

    def round(self) -> dict[str, Tensor]:
        """Play, then update. Returns each seed's figures."""
        recipe, optimiser, before = self.recipe, self.recipe.optimiser, self.updates
        dice = Dice(self.seeds, f"round {self.turn}", self.device)
        self._schedule(self.turn / self.rounds)
        steps, scalars = self._graphed_collect(*Luck.draw(recipe, dice))
        self.replay.store(self.turn, steps)
        self.turn += 1

        groups = math.ceil((self.updates - before) / optimiser.actor_every)
        indices = dice.below(self.replay.transitions(self.turn), groups, optimiser.actor_every, optimiser.batch)
        noisy = recipe.lrrl.kernel in ("uniform", "gaussian")
        noises = dice.normal(groups, optimiser.batch * noisy, *steps.observation.shape[-2:])
        for group in range(groups):
            self._graphed_update(indices[:, group], noises[:, group])

        taken = int(max(2 * self.turn / self.rounds - 1, 0) * recipe.candidates - 1e-9)
        for candidate in self.candidates[taken:]:
            torch._foreach_copy_(candidate.arrays, self.learner.actor.target.arrays)
        return scalars | self.learner.scalars

    def model(self, seed: int, candidate: int = -1, prey: int | None = None) -> Model:
        """Return the `seed`-th seed's team, with the learning prey or one from the pool."""
        recipe = self.recipe
        zeta = self.mind.zeta and unstacked(self.mind.zeta, seed)
        mind = Mind(unstacked(self.candidates[candidate], seed), self.mind.layout, recipe.talking.typical, zeta)
        notes = {"recipe": asdict(replace(recipe, seed=self.seeds[seed]))}
        if prey is None:
            return Model(recipe.game, mind, unstacked(self.learner.prey.target, seed), notes=notes)
        return Model(recipe.game, mind, unstacked(self.pool.members, seed, slice(prey, prey + 1)), notes=notes)

    def _schedule(self, progress: float) -> None:
        recipe, learner, optimiser = self.recipe, self.learner, self.recipe.optimiser
        rate = optimiser.learning_rate * (1 - (1 - optimiser.final_rate) * progress)
        ramp = min(max(progress / CRITIC_HEAD_START - 1, 0) / 2, 1) if self.continues else 1
        for critic in learner.critics:
            critic.rate.fill_(rate)
        for actor in (learner.actor, learner.prey):
            actor.rate.fill_(ramp * rate)
        learner.lrrl.active.fill_(progress >= recipe.lrrl.after)
        self.level.fill_(max(recipe.exploration.start * (1 - progress), recipe.exploration.floor))
        if recipe.learners in ("both", "prey"):
            self.pool.refresh(learner.prey.frozen, progress)

    def _collect(self, *luck: Tensor) -> tuple[Steps, dict[str, Tensor]]:
        game = self.recipe.game
        moments = list(explore(self.recipe, self.mind, self.pool, self.level, Luck(*luck)))
        rewards = game.rewards(torch.stack([moment.after.world.position for moment in moments[:-1]], -3))
        weights = constant(tuple(DISCOUNT**left for left in reversed(range(game.steps))), rewards)
        sends = torch.stack([moment.said.send for moment in moments[:-1]], -2)
        scalars = {
            "thesis_score": seed_mean((rewards[..., :-1].sum(-1) * weights).sum(-1)),
            "messages": seed_mean(sends.sum((-1, -2)).float()),
        }
        return Steps.of(self.recipe, self.mind.layout, moments, self.pool.learning), scalars

    def _update(self, indices: Tensor, noise: Tensor) -> None:
        for number, index in enumerate(indices.unbind(1), 1):
            self.learner.update(*self.replay.sample(index), noise, everything=number == indices.shape[1])


def _fresh(recipe: Recipe, dice: Dice) -> tuple[Mind, Network]:
    networks, predators = recipe.networks, recipe.game.predators

    def actor(copies: int, names: list[str], widths: tuple[int, ...]) -> Network:
        symmetry = None
        if networks.symmetric:
            vectors = tuple(index for index, name in enumerate(names) if name in VECTORS)[::2]
            symmetry = Symmetry(order(predators), len(names), vectors, anchor=names.index("position"))
        return dice.network(copies, (len(names), *widths, ACTIONS), "softmax", symmetry)

    team = actor(1 if networks.shared else predators, columns(networks.layout, predators), networks.actor)
    # The prey's observation has the shape of a predator's with one more teammate.
    prey = actor(1, columns(("velocity", "position", "teammates"), predators + 1), networks.prey)
    return Mind(team, networks.layout), prey


def _continued(starts: Sequence[Model], device: torch.device) -> tuple[Mind, Network]:
    zetas = [model.mind.zeta for model in starts if model.mind.zeta]
    actor = stacked([model.mind.actor for model in starts], device)
    mind = Mind(actor, starts[0].mind.layout, zeta=stacked(zetas, device) if zetas else None)
    return mind, stacked([model.prey for model in starts], device)
