"""Three ways to label ζ, the value that the team loses by silence.

Each returns the ζ-network's inputs `(seed, sample, robot, input)` and labels `(seed, sample, robot)` for one
round of episodes.
"""

import random
from collections.abc import Callable
from itertools import combinations

import torch
from torch import Tensor

from edi_marl_ros.game.state import State
from edi_marl_ros.learn.maddpg import TEAM
from edi_marl_ros.learn.recipe import Fit
from edi_marl_ros.learn.stack import Generators
from edi_marl_ros.learn.trainer import Trainer
from edi_marl_ros.play.step import Moment, Snapshot, StepDraws, Talk, act, move, talk
from edi_marl_ros.team.observation import observer
from edi_marl_ros.team.triggers import zeta_inputs

PAIRS = 400
"""Pairs of steps that Algorithm 6 takes from each episode."""


def sender(trainer: Trainer, fit: Fit, moments: list[Moment]) -> tuple[Tensor, Tensor]:
    """Q(true state, beliefs and actions if this robot's message is sent) − Q(true state, those if it is not)."""

    def worth(now: Snapshot, speaker: int | None) -> Tensor:
        _, said, action = _choose(trainer, now, speaker)
        return _team_value(trainer, now.state, said, action)

    return _gains(trainer, moments[1:-1], worth)


def rollout(trainer: Trainer, fit: Fit, moments: list[Moment]) -> tuple[Tensor, Tensor]:
    """The reward that a message gains over the steps until the next one. It needs no Q-function (thesis 8-3-2)."""
    game = trainer.recipe.game
    draws = Generators(trainer.seeds, "rollouts", trainer.device)
    events = draws.uniform(fit.horizon, trainer.recipe.optimiser.worlds, game.shapes.step_draws)

    def worth(now: Snapshot, speaker: int | None) -> Tensor:
        rewards = []
        for step in range(fit.horizon):
            heard, _, action = _choose(trainer, now, None if step else speaker)
            arrived, now = move(game, heard, action, StepDraws(None, None, events[:, step]))
            rewards.append(game.all_rewards(heard.state, arrived)[..., : game.robots].sum(-1))
        return torch.stack(rewards).sum(0)

    return _gains(trainer, moments[1:-1][::3], worth)


def thesis(trainer: Trainer, fit: Fit, moments: list[Moment]) -> tuple[Tensor, Tensor]:
    """Algorithm 6: for steps i < j, Q(x_j, actions at j) − Q(x_j, the team's actions at i), with no age input."""
    pairs, inputs, labels, robots = list(combinations(moments, 2)), [], [], trainer.recipe.game.robots
    for old, new in random.Random(0).sample(pairs, min(PAIRS, len(pairs))):
        outdated = torch.cat([old.action[..., :robots, :], new.action[..., robots:, :]], -2)
        fresh, stale = (_team_value(trainer, new.before.state, new.said, action) for action in (new.action, outdated))
        observation = new.said.observation
        inputs.append(zeta_inputs(observation, old.said.observation, 0 * observation[..., :1]))
        labels.append((fresh - stale)[..., None].expand(observation.shape[:-1]))
    return torch.cat(inputs, 1), torch.cat(labels, 1)


LABELS = {"sender": sender, "rollout": rollout, "thesis": thesis}


def _gains(
    trainer: Trainer, moments: list[Moment], worth: Callable[[Snapshot, int | None], Tensor]
) -> tuple[Tensor, Tensor]:
    """Compare each robot speaking alone with nobody speaking. The inputs are those that its trigger just read."""
    game, labels = trainer.recipe.game, []
    for moment in moments:
        silence = worth(moment.before, None)
        labels.append(torch.stack([worth(moment.before, seat) - silence for seat in range(game.robots)], -1))
    over_a_set = bool(observer(game, trainer.mind.layout).item)
    return torch.cat([moment.said.cue.inputs(over_a_set) for moment in moments], 1), torch.cat(labels, 1)


def _choose(trainer: Trainer, now: Snapshot, speaker: int | None) -> tuple[Snapshot, Talk, Tensor]:
    """Talk and choose actions as if only `speaker` sent, and nothing were lost."""
    game, mind, pool = trainer.recipe.game, trainer.mind, trainer.pool
    send = torch.tensor([seat == speaker for seat in range(game.robots)], device=trainer.device)
    heard, said = talk(game, mind, now, StepDraws(None, send.new_zeros(()), None), send=send)
    heard, action = act(game, mind, heard, said, pool.act if pool else None)
    return heard, said, action


def _team_value(trainer: Trainer, state: State, said: Talk, action: Tensor) -> Tensor:
    situation = trainer.inputs[TEAM].situation(state, said)
    return trainer.learner.value(TEAM, situation, action).mean(-1) * trainer.recipe.game.robots
