"""MADDPG (Algorithm 1) with one centralised critic a side."""

import torch
from torch import Tensor

from edi_marl_ros.learn.critic import critic_inputs, critic_symmetry, values
from edi_marl_ros.learn.lrrl import Lexicographic, regret
from edi_marl_ros.learn.recipe import Recipe
from edi_marl_ros.learn.replay import Steps
from edi_marl_ros.learn.stack import Dice, Trained, seed_mean
from edi_marl_ros.play.step import join

PREDATORS, PREY = 0, 1


class Maddpg:
    """The actors and critics of both sides, and their updates."""

    def __init__(self, recipe: Recipe, actor: Trained, prey: Trained, example: Steps, dice: Dice) -> None:
        self.recipe, self.actor, self.prey = recipe, actor, prey
        networks, size = recipe.networks, critic_inputs(recipe, example.situation, example.action).shape[-1]
        # Predators that share their whole reward share one Q; otherwise the critic has a head for each.
        self.heads = recipe.game.predators if recipe.game.own_share else 1
        self.critics = [
            Trained(dice.network(twins, (size, *widths, heads), "linear", critic_symmetry(recipe, size)))
            for twins, widths, heads in ((1 + networks.twin, networks.critic, self.heads), (1, networks.prey, 1))
        ]
        zeros = example.action.new_zeros(len(example.action))
        self.lrrl = Lexicographic(recipe.lrrl, zeros)
        self.scalars = {name: zeros.clone() for name in ("critic_loss", "k1", "k2")}
        self.scalars["multiplier"] = self.lrrl.multiplier

    @property
    def state(self) -> list[Tensor]:
        """Every tensor that learning changes."""
        return [tensor for part in (self.actor, self.prey, *self.critics) for tensor in part.state] + self.lrrl.state

    def update(self, now: Steps, later: Steps, noise: Tensor, everything: bool) -> None:
        """Update the predators' critic and, if `everything`, the other networks that learn."""
        learners = self.recipe.learners
        predators, prey = self.actor.target(later.observation), self.prey.target(later.prey_observation)
        if learners != "prey":
            # A prey from the pool is part of the world: what it did next is what it would do.
            faced = later.action[..., -1, :].lerp(prey, later.learning_prey)
            self.scalars["critic_loss"].copy_(self._fit_critic(PREDATORS, now, later, join(predators, faced)))
        if everything and learners in ("both", "predators"):
            self._improve_predators(now, noise)
        if everything and learners in ("both", "prey"):
            self._fit_critic(PREY, now, later, join(predators, prey))
            self._improve_prey(now)

    def value(self, side: int, described: Tensor, action: Tensor) -> Tensor:
        """Return a side's Q as `(..., head)`, in units of reward. Only `action` takes a gradient."""
        inputs = critic_inputs(self.recipe, described, action)
        return values(self.critics[side].frozen, inputs).mean(-2) / self.recipe.optimiser.reward_scale

    def _fit_critic(self, side: int, now: Steps, later: Steps, later_action: Tensor) -> Tensor:
        critic, optimiser = self.critics[side], self.recipe.optimiser
        ahead = values(critic.target, critic_inputs(self.recipe, later.situation, later_action)).amin(-2)
        reward = now.reward[..., -1:] if side == PREY else now.reward[..., : self.heads]
        target = reward + optimiser.discount * ahead
        error = values(critic.live, critic_inputs(self.recipe, now.situation, now.action)) - target[..., None, :]
        loss = seed_mean(error.square())
        critic.descend(loss, optimiser.tau)
        return loss.detach()

    def _improve_predators(self, now: Steps, noise: Tensor) -> None:
        actor = self.actor.live
        logits = actor.logits(now.observation)
        action = actor.squash(logits)
        k1 = seed_mean(self._performance(now.situation, join(action, now.action[..., -1, :])))
        loss = -k1
        if self.recipe.lrrl.kernel != "none":
            k2 = regret(action, actor(self.lrrl.disturb(now.observation, now.stale, noise)))
            loss = self.lrrl.loss(k1, k2)
            self.scalars["k2"].copy_(k2.detach())
        self.scalars["k1"].copy_(k1.detach())
        self._descend(self.actor, loss, logits)

    def _performance(self, described: Tensor, action: Tensor) -> Tensor:
        """Return each head's Q, with a gradient only for the actions of the predators that it speaks for."""
        if self.heads == 1:
            return self.value(PREDATORS, described, action)
        own = torch.eye(self.heads, self.heads + 1, dtype=torch.bool, device=action.device)[..., None]
        action = torch.where(own, action[..., None, :, :], action.detach()[..., None, :, :])
        described = described[..., None, :].expand(*action.shape[:-2], -1)
        return self.value(PREDATORS, described, action).diagonal(dim1=-2, dim2=-1)

    def _improve_prey(self, now: Steps) -> None:
        logits = self.prey.live.logits(now.prey_observation)
        action = join(now.action[..., :-1, :], self.prey.live.squash(logits))
        self._descend(self.prey, -seed_mean(self.value(PREY, now.situation, action)), logits)

    def _descend(self, actor: Trained, loss: Tensor, logits: Tensor) -> None:
        optimiser = self.recipe.optimiser
        actor.descend(loss + optimiser.logit_penalty * seed_mean(logits.square()), optimiser.tau)
