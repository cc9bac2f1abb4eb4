"""Improving a fitted ζ-network on its own episodes, by policy gradients at a fixed cost in messages.

A critic's label assumes that some other rule sends afterwards. Here the trigger hesitates at random near its threshold,
and learns from what followed when it did and did not send.
"""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from edi_marl_ros.arrays import Array
from edi_marl_ros.comm.triggers import Trigger
from edi_marl_ros.game.rules import Game
from edi_marl_ros.learn import ppo
from edi_marl_ros.learn.collect import RoundDraws, explore
from edi_marl_ros.learn.maddpg import TEAM
from edi_marl_ros.learn.progress import Progress, Report
from edi_marl_ros.learn.stack import Generators, Trained, stacked, unstacked
from edi_marl_ros.learn.trainer import Trainer
from edi_marl_ros.play.step import Moment
from edi_marl_ros.team.mind import Decision, Mind
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.network import Network, SetNetwork
from edi_marl_ros.team.triggers import Cue
from edi_marl_ros.team.view import View

HESITATION, TRACE, RATE, CRITIC_RATE, HEAD_START = 0.2, 0.8, 0.0003, 0.001, 0.05
"""The noise as a share of the threshold, the λ of advantage estimation, two learning rates, and the share of rounds in
which only the critics learn."""
BATCHES, BATCH = 8, 1024


@dataclass(frozen=True, eq=False)
class _Hesitant(Mind):
    """A mind whose threshold has logistic noise of the scale `noise`."""

    threshold: float = 0.0
    noise: float = 1.0
    heartbeat: int = 0

    def decide(self, game: Game, view: View, last_observation: Array | None, step: Array, chance: Array) -> Decision:
        trigger = Trigger("learned", self.threshold + self.noise * chance.logit(), self.heartbeat)
        return Mind.decide(replace(self, trigger=trigger), game, view, last_observation, step, chance)

    def surprise(self, cue: Cue) -> Tensor:
        """Return whether ζ exceeded the noisy threshold, less the probability of that."""
        probability = ((cue.zeta - self.threshold) / self.noise).sigmoid()
        return (cue.chance < probability).float() - probability


def reinforce(
    trainer: Trainer, model: Model, budget: float, rounds: int, report: Report
) -> tuple[Network, list[Moment]]:
    """Return an improved ζ-network and its last round of episodes.

    Args:
        trainer: The frozen trainer, of one seed, that fitted the model's ζ-network.
        model: Its `threshold` should roughly meet the budget.
        budget: Messages an episode, above 0.
        rounds: How often to play an episode in every world.
        report: Told of each round.
    """
    assert model.mind.zeta
    recipe, device, over_a_set = trainer.recipe, trainer.device, isinstance(model.mind.zeta, SetNetwork)
    policy, generators = Trained(stacked([model.mind.zeta], device)), Generators(trainer.seeds, "practice", device)
    of_messages = trainer.inputs[TEAM].network(generators, 1, (64, 64), 1)
    critics = [Trained(trainer.learner.critics[TEAM].frozen), Trained(of_messages)]
    plain, moments = replace(trainer.mind, zeta=policy.frozen), trainer.moments("scale")
    usual = float(policy.frozen(moments[len(moments) // 2].said.cue.inputs(over_a_set)).std())
    noise = HESITATION * max(min(model.threshold, 3 * usual), 0.1 * usual, 1e-9)
    mind = _Hesitant(**vars(plain), threshold=model.threshold, noise=noise, heartbeat=model.mind.trigger.heartbeat)
    margins = torch.zeros(2, device=device)
    for done in range(rounds):
        draws = RoundDraws.draw(recipe, generators)
        moments = list(explore(recipe, mind, trainer.pool, torch.zeros_like(trainer.level), draws))
        sent = torch.stack([moment.said.send for moment in moments], 1).float()
        advantages = _advantages(trainer, critics, moments, sent, generators)

        # The price of a message is what a lower threshold earns for one, so the gradient leaves their number alone.
        surprise = torch.stack([mind.surprise(moment.said.cue) for moment in moments[1:]], 1)
        margins = 0.9 * margins + (advantages * surprise.sum(-1)).flatten(1).mean(1)
        profit = advantages[0] - (margins[0] / margins[1].clamp(min=1e-9)).clamp(min=0) * advantages[1]
        if done >= HEAD_START * rounds and (close := surprise.abs().amax(-1) > 0.02).any():
            seen = torch.stack([moment.said.cue.inputs(over_a_set) for moment in moments[1:]], 1)
            weight = (profit[..., None] * surprise)[close] / (profit.std() + 1e-9)
            policy.rate.fill_(RATE * min(2 - 2 * done / rounds, 1))
            policy.descend(-(weight * policy.live(seen[close][None])[..., 0]).mean() / noise, tau=0.1)
        messages = float(sent[:, :-1].sum()) / recipe.optimiser.worlds
        mind = replace(mind, threshold=mind.threshold + 2 * mind.noise * min(messages / budget - 1, 0.5))
        report(Progress("practice", done + 1, rounds, {"messages": messages}))
    return unstacked(policy.target, 0), moments


def _advantages(
    trainer: Trainer, critics: list[Trained], moments: list[Moment], sent: Tensor, generators: Generators
) -> Tensor:
    """Return how much more reward, and how many more messages, followed each decision than expected; train on that."""
    game, optimiser, inputs = trainer.recipe.game, trainer.recipe.optimiser, trainer.inputs[TEAM]
    situation = torch.stack([inputs.situation(moment.before.state, moment.said) for moment in moments], 1)
    action = torch.stack([moment.action for moment in moments], 1)
    rewards = [game.all_rewards(m.before.state, m.arrived)[..., : game.robots].mean(-1) for m in moments[:-1]]
    gains = torch.stack([optimiser.reward_scale * torch.stack(rewards, 1), sent[:, 1:].mean(-1)])

    def value(critic: Network, situation: Tensor, action: Tensor) -> Tensor:
        return inputs.values(critic, situation, action).mean((-2, -1))

    values = torch.stack([value(critic.frozen, situation, action) for critic in critics])
    pairs = zip(gains, values, strict=True)
    advantages = torch.stack([ppo.advantages(gain, expected, optimiser.discount, TRACE) for gain, expected in pairs])
    targets, shown = (values[:, :, :-1] + advantages).flatten(2), [x[:, :-1].flatten(1, 2) for x in (situation, action)]
    for batch in generators.below(targets.shape[-1], BATCHES, BATCH)[0]:
        for critic, target in zip(critics, targets, strict=True):
            critic.rate.fill_(CRITIC_RATE)
            critic.descend(
                (value(critic.live, *(x[:, batch] for x in shown)) - target[:, batch]).square().mean(), tau=1
            )
    return advantages
