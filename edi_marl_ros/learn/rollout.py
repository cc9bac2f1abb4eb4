"""PPO's training episodes, played in NumPy by a team that samples its pushes and its messages."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from edi_marl_ros.arrays import Array, norm, ring, stack
from edi_marl_ros.comm.link import Link
from edi_marl_ros.comm.triggers import Trigger
from edi_marl_ros.game.checks import check_finite
from edi_marl_ros.game.rules import Drivetrain
from edi_marl_ros.learn.recipe import Recipe
from edi_marl_ros.motion.drive import TICK
from edi_marl_ros.motion.particle import action_of
from edi_marl_ros.play.score import Score, add_step, no_score
from edi_marl_ros.play.step import Snapshot, StepDraws, move, talk
from edi_marl_ros.team.mind import Mind
from edi_marl_ros.team.network import SetNetwork

SHARPNESS = 2.0
"""In training, the odds of sending are (ζ / price) to this power."""


class Rollout(NamedTuple):
    """Steps of many worlds, each field `(step, world, robot, ...)`. The last step only serves to value the one before.

    Observations and pushes are in the actor's frame, if it has one.
    """

    before: Array
    """The observation on which a robot decided whether to send."""
    after: Array
    """The one on which it acted."""
    number: Array
    """The trigger's number. For `learned` it is the price of a message."""
    send: Array
    free: Array
    """Whether sending was the trigger's choice, and not the guard's."""
    push: Array
    likelihood: Array
    """The log-likelihoods of the push and of the choice to send, up to a constant."""
    reward: Array
    distance: Array
    """To each teammate in ring order, itself first."""


def roll_out(
    recipe: Recipe, mind: Mind, link: Link, worlds: int, sigma: float, rng: np.random.Generator
) -> tuple[Rollout, Score]:
    """Play the first steps of new episodes on a link. Returns them, and their score."""
    assert recipe.ppo
    assert isinstance(mind.actor, SetNetwork)
    frame, actor = mind.actor.frame, replace(mind.actor, frame=None)
    game, flaws, talking, team = recipe.game, recipe.flaws, recipe.talking, recipe.game.robots

    def uniform(*shape: int) -> np.ndarray:
        return np.moveaxis(rng.random((*shape, worlds), np.float32), -1, 0)

    def normal(*shape: int) -> np.ndarray:
        return np.moveaxis(rng.standard_normal((*shape, worlds), np.float32), -1, 0)

    low, high = talking.between if link.perfect else talking.between_lossy or talking.between
    priced, place = talking.rule == "learned", uniform(1) + np.zeros(team, np.float32)
    number = low * (high / low) ** place if priced else low + (high - low) * place
    lag, slip, blur = ((3 * uniform(1, 1) - 1).clip(0, 1) for _ in range(3))
    loss = link.loss * (2 * uniform(1, 1)).clip(0, 1)
    drivetrain = Drivetrain(flaws.lag * lag, 1 - flaws.slip * slip * uniform(len(game.names), 2))
    state = game.start(uniform(game.shapes.start_draws))
    state = state.replace(**{name: np.asfortranarray(x) for name, x in vars(state).items() if name != "ticks"})
    now, score, steps = Snapshot.at_start(game, state, link), no_score(game), []

    for step in range(min(recipe.ppo.horizon, game.steps) + 1):
        state, measured, threshold = now.state, None, number
        if flaws.pose_noise:
            error, earlier = (flaws.pose_noise * blur * normal(len(game.names), 2) for _ in range(2))
            measured = state.replace(
                position=state.position + error, velocity=state.velocity + (error - earlier) / TICK
            )
        draws = StepDraws(uniform(team), uniform(team, team - 1) < loss, uniform(game.shapes.step_draws))
        if priced:
            threshold = number * ((draws.chance + 1e-7) / (1 - draws.chance)) ** (1 / SHARPNESS)
        heard, said = talk(
            game, replace(mind, trigger=Trigger(talking.rule, threshold, talking.heartbeat)), now, draws, measured
        )
        before, after, noise = said.cue.observation, said.observation, normal(team, 2)
        if frame:
            direction = frame.direction(after)
            before, after = frame.into(before, *frame.direction(before)), frame.into(after, *direction)
        push = actor.logits(after) + sigma * noise
        action = action_of(np.asfortranarray(frame.out_of(push, *direction) if frame else push))
        likelihood = stack([norm(noise) ** 2 / -2, 0 * number])
        if priced:
            likelihood[..., 1] = -np.log1p((number / said.cue.zeta) ** np.where(said.send, SHARPNESS, -SHARPNESS))
        if game.scripted:
            action = np.concatenate([action, game.scripted_actions(state)], -2)
        arrived, now = move(game, heard, action, draws, drivetrain)
        reward, view = game.all_rewards(state, arrived), said.cue.view
        if not np.isfinite(reward.sum() + said.observation.sum()):
            check_finite(game, state, arrived)
        if step < min(recipe.ppo.horizon, game.steps):
            score = add_step(game, score, step, state, arrived, said.send)
        forced = view.lines.must_send(view.crowd) if view.lines else np.zeros_like(said.send)
        forced = forced | (said.cue.age >= (talking.heartbeat or np.inf))
        position = state.position[..., :team, :]
        distance = norm(ring(position) - position[..., None, :])
        steps.append((before, after, number, said.send, ~forced, push, likelihood, reward, distance))
    return Rollout(*(np.array(field, np.float32) for field in zip(*steps, strict=True))), score
