"""Three ways to label ζ, the value that the team loses by silence.

Each returns the ζ-network's inputs `(seed, sample, predator, input)` and labels `(seed, sample, predator)` for one
round of episodes.
"""

import random
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

import torch
from torch import Tensor

from edi_marl_ros.learn.critic import situation
from edi_marl_ros.learn.maddpg import PREDATORS
from edi_marl_ros.learn.recipe import Fit
from edi_marl_ros.learn.trainer import Trainer
from edi_marl_ros.play.evaluate import Moment
from edi_marl_ros.play.step import Draws, State, Talk, join, move, talk
from edi_marl_ros.team.triggers import Trigger, zeta_inputs

PAIRS = 400
"""Pairs of steps that Algorithm 6 takes from each episode."""


def sender(trainer: Trainer, fit: Fit, moments: list[Moment]) -> tuple[Tensor, Tensor]:
    """Q(true state, beliefs and actions if this robot's position is sent) − Q(true state, those if it is not)."""

    def worth(state: State, speaker: int | None) -> Tensor:
        _, said, action = _step(trainer, state, speaker)
        return _team_value(trainer, situation(trainer.recipe, state.world, said), action)

    return _gains(trainer, moments[1:-1], worth)


def rollout(trainer: Trainer, fit: Fit, moments: list[Moment]) -> tuple[Tensor, Tensor]:
    """The reward that a message gains over the steps until the next one. It needs no Q-function (thesis 8-3-2)."""
    game = trainer.recipe.game

    def worth(state: State, speaker: int | None) -> Tensor:
        rewards = []
        for step in range(fit.horizon):
            state, _, action = _step(trainer, state, None if step else speaker)
            state = move(game, state, action)
            rewards.append(game.rewards(state.world.position)[..., :-1].sum(-1))
        return torch.stack(rewards).sum(0)

    return _gains(trainer, moments[1:-1][::3], worth)


def thesis(trainer: Trainer, fit: Fit, moments: list[Moment]) -> tuple[Tensor, Tensor]:
    """Algorithm 6: for steps i < j, Q(x_j, actions at j) − Q(x_j, the predators' actions at i), with no age input."""
    pairs, inputs, labels = list(combinations(moments, 2)), [], []
    for old, new in random.Random(0).sample(pairs, min(PAIRS, len(pairs))):
        described, outdated = situation(trainer.recipe, new.before.world, new.said), old.action[..., :-1, :]
        fresh = _team_value(trainer, described, new.action)
        loss = fresh - _team_value(trainer, described, join(outdated, new.action[..., -1, :]))
        observation = new.said.observation
        inputs.append(zeta_inputs(observation, old.said.observation, 0 * observation[..., :1]))
        labels.append(loss[..., None].expand(observation.shape[:-1]))
    return torch.cat(inputs, 1), torch.cat(labels, 1)


LABELS = {"sender": sender, "rollout": rollout, "thesis": thesis}


def _gains(
    trainer: Trainer, moments: list[Moment], worth: Callable[[State, int | None], Tensor]
) -> tuple[Tensor, Tensor]:
    """Compare each predator speaking alone with nobody speaking. The inputs are those that its trigger just read."""
    seats, labels = range(trainer.recipe.game.predators), []
    for moment in moments:
        silence = worth(moment.before, None)
        labels.append(torch.stack([worth(moment.before, seat) - silence for seat in seats], -1))
    return torch.cat([moment.said.cue.inputs for moment in moments], 1), torch.cat(labels, 1)


def _step(trainer: Trainer, state: State, speaker: int | None) -> tuple[State, Talk, Tensor]:
    """Talk and choose actions as if only `speaker` sent."""
    chance = torch.ones_like(state.world.heading[..., :-1])
    if speaker is not None:
        chance[..., speaker] = 0
    mind, lost = replace(trainer.mind, trigger=Trigger("random", 0.5)), chance[..., None] < 0
    state, said = talk(trainer.recipe.game, mind, state, Draws(chance, lost))
    return state, said, join(mind.actor(said.observation), trainer.pool.members(said.prey_observation))


def _team_value(trainer: Trainer, described: Tensor, action: Tensor) -> Tensor:
    return trainer.learner.value(PREDATORS, described, action).mean(-1) * trainer.recipe.game.predators
