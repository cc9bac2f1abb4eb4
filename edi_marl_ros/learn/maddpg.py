"""MADDPG (Lowe and others, 2017; Algorithm 1 of the thesis), with one centralised critic a side."""

import torch
from torch import Tensor

from edi_marl_ros.learn.critic import CriticInputs, Surroundings
from edi_marl_ros.learn.lrrl import Lexicographic, regret
from edi_marl_ros.learn.recipe import Recipe
from edi_marl_ros.learn.replay import Steps
from edi_marl_ros.learn.stack import Generators, Trained, prefixed, seed_mean

TEAM, OPPONENT = 0, 1


class Maddpg:
    """The actors and critics of the team and its opponent, and their updates.

    `actor` is None for a team whose policy is code, and `opponent` in a game that has none.
    """

    def __init__(
        self,
        recipe: Recipe,
        actor: Trained | None,
        opponent: Trained | None,
        inputs: tuple[CriticInputs, CriticInputs],
        shared_reward: bool,
        generators: Generators,
    ) -> None:
        self.recipe, self.actor, self.opponent, self.inputs = recipe, actor, opponent, inputs
        self.robots, networks = recipe.game.robots, recipe.networks
        self.local = isinstance(inputs[TEAM], Surroundings)
        # Robots that share their whole reward and their critic's inputs share one Q; otherwise each has its own.
        self.heads = 1 if shared_reward and not self.local else self.robots
        self.critics = [Trained(inputs[TEAM].network(generators, 1 + networks.twin, networks.critic, self.heads))]
        if opponent:
            self.critics.append(Trained(inputs[OPPONENT].network(generators, 1, networks.prey, 1)))
        zeros = self.critics[TEAM].rate.new_zeros(len(generators))
        self.lrrl = Lexicographic(recipe.lrrl, zeros)
        self.scalars = {name: zeros.clone() for name in ("critic_loss", "k1", "k2")}
        self.scalars["multiplier"] = self.lrrl.multiplier

    @property
    def actors(self) -> list[Trained]:
        """The actors that there are."""
        return [actor for actor in (self.actor, self.opponent) if actor]

    @property
    def state(self) -> dict[str, Tensor]:
        """Every tensor that learning changes, by name."""
        parts = {"actor": self.actor, "opponent": self.opponent, "lrrl": self.lrrl}
        parts |= dict(zip(("critic", "opponent_critic"), self.critics, strict=False))
        return prefixed({name: part.state for name, part in parts.items() if part})

    def update(self, now: Steps, later: Steps, noise: Tensor, everything: bool) -> None:
        """Update the team's critic and, if `everything`, the other networks that learn."""
        learners = self.recipe.learners
        # What code, a script or an opponent from the pool did next is what it would do.
        faced = self._with_team(later.action, self.actor.target(later.observation)) if self.actor else later.action
        if self.opponent:
            fled = self.opponent.target(later.opponent_observation)
            faced = _with_opponent(faced, later.action[..., -1, :].lerp(fled, later.learning_opponent))
        if learners != "prey":
            self.scalars["critic_loss"].copy_(self._fit_critic(TEAM, now, later, faced))
        if everything and self.actor and self.recipe.team_learns:
            self._improve_team(self.actor, now, noise)
        if everything and self.opponent and self.recipe.opponent_learns:
            self._fit_critic(OPPONENT, now, later, _with_opponent(faced, fled))
            self._improve_opponent(self.opponent, now)

    def value(self, side: int, situation: Tensor, action: Tensor) -> Tensor:
        """Return a side's Q as `(..., head)`, in units of reward. Only `action` takes a gradient."""
        values = self.inputs[side].values(self.critics[side].frozen, situation, action)
        return values.mean(-2) / self.recipe.optimiser.reward_scale

    def _fit_critic(self, side: int, now: Steps, later: Steps, later_action: Tensor) -> Tensor:
        critic, values, optimiser = self.critics[side], self.inputs[side].values, self.recipe.optimiser
        ahead = values(critic.target, self._situation(side, later), later_action).amin(-2)
        reward = now.reward[..., -1:] if side == OPPONENT else now.reward[..., : self.heads]
        target = reward + optimiser.discount * ahead
        error = values(critic.live, self._situation(side, now), now.action) - target[..., None, :]
        loss = seed_mean(error.square())
        critic.descend(loss, optimiser.tau)
        return loss.detach()

    def _improve_team(self, actor: Trained, now: Steps, noise: Tensor) -> None:
        logits = actor.live.logits(now.observation)
        action = actor.live.squash(logits)
        k1 = seed_mean(self._performance(now.situation, self._with_team(now.action, action)))
        loss = -k1
        if self.recipe.lrrl.kernel != "none":
            k2 = regret(action, actor.live(self.lrrl.disturb(now.observation, now.stale, noise)))
            loss = self.lrrl.loss(k1, k2)
            self.scalars["k2"].copy_(k2.detach())
        self.scalars["k1"].copy_(k1.detach())
        self._descend(actor, loss, logits)

    def _performance(self, situation: Tensor, action: Tensor) -> Tensor:
        """Return each head's Q. In a critic of the whole state, a robot's head has a gradient only for its action."""
        if self.heads == 1 or self.local:
            return self.value(TEAM, situation, action)
        own = torch.eye(self.heads, action.shape[-2], dtype=torch.bool, device=action.device)[..., None]
        action = torch.where(own, action[..., None, :, :], action.detach()[..., None, :, :])
        situation = situation[..., None, :].expand(*action.shape[:-2], -1)
        return self.value(TEAM, situation, action).diagonal(dim1=-2, dim2=-1)

    def _improve_opponent(self, opponent: Trained, now: Steps) -> None:
        logits = opponent.live.logits(now.opponent_observation)
        action = _with_opponent(now.action, opponent.live.squash(logits))
        self._descend(opponent, -seed_mean(self.value(OPPONENT, self._situation(OPPONENT, now), action)), logits)

    def _descend(self, actor: Trained, loss: Tensor, logits: Tensor) -> None:
        optimiser = self.recipe.optimiser
        actor.descend(loss + optimiser.logit_penalty * seed_mean(logits.square()), optimiser.tau)

    def _situation(self, side: int, steps: Steps) -> Tensor:
        return steps.opponent_situation if side == OPPONENT and self.local else steps.situation

    def _with_team(self, action: Tensor, team: Tensor) -> Tensor:
        return torch.cat([team, action[..., self.robots :, :]], -2)


def _with_opponent(action: Tensor, opponent: Tensor) -> Tensor:
    return torch.cat([action[..., :-1, :], opponent[..., None, :]], -2)
