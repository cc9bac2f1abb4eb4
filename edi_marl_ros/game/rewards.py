"""Tag's rewards. Each maps positions `(..., robot, 2)`, prey last, to the predators' rewards `(..., predator)`."""

import math
from collections.abc import Callable

from edi_marl_ros.arrays import Array, at_most, cast, constant, least, library, norm, relu, rolled
from edi_marl_ros.plugins import Registry

PREDATOR_RADIUS, PREY_RADIUS = 0.075, 0.05
TAG_DISTANCE = PREDATOR_RADIUS + PREY_RADIUS

reward: Registry[Callable[[Array], Array]] = Registry("reward")


def distances(position: Array) -> Array:
    """Return each predator's distance to the prey."""
    return norm(position[..., :-1, :] - position[..., -1:, :])


def tags(position: Array) -> Array:
    """Return 1 for each predator that touches the prey."""
    return cast(distances(position) < TAG_DISTANCE, position)


def formation_errors(predators: Array) -> Array:
    """Return how far each predator, turned about the centre by 2π/N, is from the next one."""
    angle = math.tau / predators.shape[-2]
    turned = math.cos(angle) * predators + constant((-math.sin(angle), math.sin(angle)), predators) * rolled(
        predators, 1
    )
    return norm(turned - rolled(predators, -1, -2))


@reward
def chase(position: Array) -> Array:
    """Stay near the prey and tag it: the game before the thesis added mirroring (Figure 3-3).

    A predator's own tags count N times, so that the team's mean is 5 a tag.
    """
    distance = distances(position)
    return 5.0 * distance.shape[-1] * cast(distance < TAG_DISTANCE, position) - least(distance)


@reward
def mirror(position: Array) -> Array:
    """Chase while keeping N-fold symmetry about the centre. The mean over two predators is Algorithm 2."""
    error = formation_errors(position[..., :-1, :])
    return chase(position) - (error + rolled(error, 1)) / 2


def prey_reward(position: Array) -> Array:
    """Keep away from the predators and from the walls. Returns `(..., 1)`."""
    xp = library(position)
    distance, edge = distances(position), abs(position[..., -1, :])
    wall = xp.where(edge < 1.0, 100.0 * relu(edge - 0.8), at_most(xp.exp(3.0 * edge), 40.0))
    tagged = cast(distance < TAG_DISTANCE, position).sum(axis=-1, keepdims=True)
    return 0.2 * least(distance) - 10.0 * tagged - wall.sum(axis=-1, keepdims=True)
