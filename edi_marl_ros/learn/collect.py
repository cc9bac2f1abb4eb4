"""Playing training episodes: with exploration, stale beliefs and flawed robots."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from edi_marl_ros.arrays import constant, ring
from edi_marl_ros.game.rules import Drivetrain
from edi_marl_ros.learn.pool import Pool
from edi_marl_ros.learn.recipe import Recipe
from edi_marl_ros.learn.stack import Dice
from edi_marl_ros.motion.drive import TICK
from edi_marl_ros.motion.particle import ACTIONS, ARENA
from edi_marl_ros.play.evaluate import Moment
from edi_marl_ros.play.step import Draws, State, join, move, talk
from edi_marl_ros.team.link import Link
from edi_marl_ros.team.mind import Mind
from edi_marl_ros.team.observation import observe
from edi_marl_ros.team.triggers import Trigger

WANDER_STEPS = 6
"""Steps for which a wanderer keeps its course."""
STALEST = 16
"""The oldest teammate position that the stale kernel shows, in steps."""


class Luck(NamedTuple):
    """All randomness of one round, drawn beforehand: `(seed, world, ...)` or `(seed, step, world, ...)`."""

    start: Tensor
    talk: Tensor
    flaws: Tensor
    grip: Tensor
    chance: Tensor
    link: Tensor
    pose: Tensor
    noise: Tensor
    explore: Tensor
    wander: Tensor

    @classmethod
    def draw(cls, recipe: Recipe, dice: Dice) -> "Luck":
        """Draw for one step more than an episode, since the last state is not terminal."""
        worlds, steps, n = recipe.optimiser.worlds, recipe.game.steps + 1, recipe.game.predators
        noise = dice.uniform if recipe.exploration.kind == "epsilon" else dice.normal
        return cls(
            start=dice.uniform(worlds, n + 1, 3),
            talk=dice.uniform(worlds, 1),
            flaws=dice.uniform(4, worlds, 1, 1),
            grip=dice.uniform(worlds, n + 1, 2),
            chance=dice.uniform(steps, worlds, n),
            link=dice.uniform(steps, worlds, n, n - 1, 2),
            pose=dice.normal(steps, 2, worlds, n + 1, 2),
            noise=noise(steps, worlds, n + 1, ACTIONS),
            explore=dice.uniform(steps, worlds, n + 1, 1),
            wander=dice.normal(steps // WANDER_STEPS + 1, worlds, ACTIONS),
        )


def explore(recipe: Recipe, mind: Mind, pool: Pool, level: Tensor, luck: Luck) -> Iterator[Moment]:
    """Play one episode in every world, and one step past its end. `level` is the exploration's ε or σ."""
    game, flaws, (low, high) = recipe.game, recipe.flaws, recipe.talking.between
    mind = replace(mind, trigger=Trigger(recipe.talking.rule, low + (high - low) * luck.talk))
    lag, slip, blur, loss = (3 * luck.flaws - 1).clip(0, 1).unbind(1)
    drivetrain = Drivetrain(flaws.lag * lag, 1 - flaws.slip * slip * luck.grip)
    lost = Link(flaws.loss).outages(luck.link.swapaxes(0, 1), loss)
    jitter = flaws.pose_noise * blur[:, None, None] * luck.pose
    courses = (2 * luck.wander).softmax(-1)

    state = State.at_start((2 * luck.start - 1) * constant((ARENA, ARENA, math.pi), luck.start))
    for step in range(game.steps + 1):
        world, (now, tick_ago) = state.world, jitter[:, step].unbind(1)
        measured = world._replace(position=world.position + now, velocity=world.velocity + (now - tick_ago) / TICK)
        heard, said = talk(game, mind, state, Draws(luck.chance[:, step], lost[step]), measured)
        prey = torch.where(
            pool.wandering[:, None], courses[:, step // WANDER_STEPS], pool.members(said.prey_observation)
        )
        action = join(mind.actor(said.observation), prey)
        if recipe.exploration.kind == "epsilon":
            action = torch.where(luck.explore[:, step] < level, luck.noise[:, step], action)
        else:
            action = (action + level * luck.noise[:, step]).clip(0, 1)
        moment = Moment(state, said, action, move(game, heard, action, drivetrain))
        yield moment
        state = moment.after


def stale_observation(layout: tuple[str, ...], moments: list[Moment], step: int) -> Tensor:
    """Return what the predators would observe at a step had the team last spoken at a multiple of `STALEST`."""
    view, age = moments[step].said.view, step % STALEST
    then = moments[step - age].before.world.position[..., :-1, :]
    return observe(layout, view._replace(team=ring(then), age=torch.full_like(view.age, age)))
