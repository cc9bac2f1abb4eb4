"""What a centralised critic is shown."""

import torch
from torch import Tensor

from edi_marl_ros.arrays import flatten, norm, ring
from edi_marl_ros.game.rewards import formation_errors
from edi_marl_ros.game.rules import World
from edi_marl_ros.learn.recipe import Recipe
from edi_marl_ros.motion.drive import direction
from edi_marl_ros.motion.particle import thrust
from edi_marl_ros.play.step import Talk
from edi_marl_ros.team.network import Network
from edi_marl_ros.team.observation import bearing, staleness
from edi_marl_ros.team.symmetry import Symmetry, order


def situation(recipe: Recipe, world: World, said: Talk) -> Tensor:
    """Describe a step to the critics, actions aside."""
    if recipe.networks.critic_inputs == "observations":
        return torch.cat([flatten(said.observation), said.prey_observation], -1)
    predators = world.position[..., :-1, :]
    offset = world.position[..., -1:, :] - predators
    # How wrong each predator is about its two neighbours; more would grow with the square of the team.
    error = said.view.team - ring(predators)
    neighbours = [error[..., 1, :]] + ([error[..., -1, :]] if recipe.game.predators > 2 else [])
    headings = [direction(world.heading)] if recipe.game.environment == "diffdrive" else []
    vectors = [world.position, world.velocity, *headings, offset, bearing(offset), *neighbours]
    numbers = [norm(offset), formation_errors(predators), staleness(said.view.age[..., 0])]
    return torch.cat([*map(flatten, vectors), *numbers], -1)


def critic_inputs(recipe: Recipe, described: Tensor, action: Tensor) -> Tensor:
    """Join a situation and all robots' actions."""
    return torch.cat([flatten(thrust(action) if recipe.networks.critic_inputs == "state" else action), described], -1)


def critic_symmetry(recipe: Recipe, size: int) -> Symmetry | None:
    """Return the symmetry of `critic_inputs`, anchored at the prey."""
    networks, predators = recipe.networks, recipe.game.predators
    if not networks.symmetric or networks.critic_inputs != "state":
        return None
    vectors = tuple(range(0, size - 3 * predators, 2))
    return Symmetry(order(predators), size, vectors, anchor=2 * (predators + 1) + 2 * predators)


def values(critic: Network, inputs: Tensor) -> Tensor:
    """Return every twin's Q for the same inputs, as `(..., twin, head)`."""
    return critic(inputs[..., None, :].expand(*inputs.shape[:-1], critic.copies, -1))
