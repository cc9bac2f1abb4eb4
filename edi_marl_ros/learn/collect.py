"""Playing training episodes: with exploration, stale beliefs and flawed robots."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from edi_marl_ros.comm.belief import Belief
from edi_marl_ros.comm.link import Link
from edi_marl_ros.comm.triggers import Trigger
from edi_marl_ros.game.rules import Drivetrain, Game
from edi_marl_ros.learn.pool import Pool
from edi_marl_ros.learn.recipe import Recipe
from edi_marl_ros.learn.stack import Generators
from edi_marl_ros.motion.drive import TICK
from edi_marl_ros.motion.particle import ACTIONS
from edi_marl_ros.play.step import Moment, Snapshot, StepDraws, act, move, talk
from edi_marl_ros.team.mind import Mind

WANDER_STEPS = 6
"""Steps for which a wanderer keeps its course."""


class RoundDraws(NamedTuple):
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
    task: Tensor

    @classmethod
    def draw(cls, recipe: Recipe, generators: Generators) -> "RoundDraws":
        """Draw for one step more than an episode, since the last state is not terminal."""
        game, uniform, normal = recipe.game, generators.uniform, generators.normal
        worlds, steps, team, everyone = recipe.optimiser.worlds, game.steps + 1, game.robots, len(game.names)
        return cls(
            start=uniform(worlds, game.shapes.start_draws),
            talk=uniform(worlds, 1),
            flaws=uniform(4, worlds, 1, 1),
            grip=uniform(worlds, everyone, 2),
            chance=uniform(steps, worlds, team),
            link=uniform(steps, worlds, team, team - 1, 2),
            pose=normal(steps, 2, worlds, everyone, 2),
            noise=(uniform if recipe.exploration.kind == "epsilon" else normal)(steps, worlds, everyone, ACTIONS),
            explore=uniform(steps, worlds, everyone, 1),
            wander=normal(steps // WANDER_STEPS + 1, worlds, ACTIONS),
            task=uniform(steps, worlds, game.shapes.step_draws),
        )


def explore(recipe: Recipe, mind: Mind, pool: Pool | None, level: Tensor, draws: RoundDraws) -> Iterator[Moment]:
    """Play one episode in every world, and one step past its end. `level` is the exploration's ε or σ."""
    game, flaws, (low, high) = recipe.game, recipe.flaws, recipe.talking.between
    mind = replace(
        mind, trigger=Trigger(recipe.talking.rule, low + (high - low) * draws.talk, recipe.talking.heartbeat)
    )
    lag, slip, blur, loss = (3 * draws.flaws - 1).clip(0, 1).unbind(1)
    drivetrain = Drivetrain(flaws.lag * lag, 1 - flaws.slip * slip * draws.grip)
    lost = Link(flaws.loss).outages(draws.link.swapaxes(0, 1), loss)
    jitter = flaws.pose_noise * blur[:, None, None] * draws.pose
    courses = (2 * draws.wander).softmax(-1)

    now = Snapshot.at_start(game, game.start(draws.start), Link(flaws.loss))
    for step in range(game.steps + 1):
        state, (error, earlier_error) = now.state, jitter[:, step].unbind(1)
        velocity = state.velocity + (error - earlier_error) / TICK
        drawn = StepDraws(draws.chance[:, step], lost[step], draws.task[:, step])
        heard, said = talk(game, mind, now, drawn, state.replace(position=state.position + error, velocity=velocity))
        opponent = partial(_opponents, pool, courses[:, step // WANDER_STEPS]) if pool else None
        heard, action = act(game, mind, heard, said, opponent)
        if recipe.exploration.kind == "epsilon":
            action = torch.where(draws.explore[:, step] < level, draws.noise[:, step], action)
        else:
            action = (action + level * draws.noise[:, step]).clip(0, 1)
        moment = Moment(now, said, action, *move(game, heard, action, drawn, drivetrain))
        yield moment
        now = moment.after


def stale_observation(game: Game, mind: Mind, moment: Moment) -> Tensor:
    """Return what the team would observe had each teammate's last message been lost, and nothing showed it.

    Only the values believed of teammates change. What a robot has told them, and the messages' ages, do not.
    """
    view, earlier = moment.said.view, moment.after.belief.before
    stale = mind.view(game, view.senses, Belief(earlier, earlier), moment.before.step, view.seat).believed
    return mind.observe(game, view._replace(believed=torch.cat([view.believed[..., :1, :], stale[..., 1:, :]], -2)))


def _opponents(pool: Pool, course: Tensor, observation: Tensor) -> Tensor:
    return torch.where(pool.wandering[:, None], course, pool.act(observation))
