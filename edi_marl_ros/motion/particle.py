"""Particle motion (Eq. 3-1 to 3-3): all of environment A, and the waypoint generator of the others."""

from functools import lru_cache

import numpy as np

from edi_marl_ros.arrays import Array, Table, at_least, at_most, library, norm, relu, ring, stack

STEP = 0.25
"""Seconds between two decisions."""
ARENA = 1.0
"""Positions lie within ± this many metres, unless a task says otherwise."""
MAX_SPEED = 0.546
DAMPING = 0.25
STIFFNESS, MARGIN = 200.0, 0.002
ACTIONS = 5


def thrust(action: Array) -> Array:
    """Reduce the five numbers of an action (rest, +x, -x, +y, -y) to a 2-D push."""
    return action[..., 1::2] - action[..., 2::2]


def action_of(push: Array) -> Array:
    """Return the five numbers of an action that gives a 2-D push, each part of which is cut to ±1."""
    x, y = push[..., 0], push[..., 1]
    return stack([0 * x, x, -x, y, -y]).clip(0.0, 1.0)


def contact(position: Array, radii: tuple[float, ...]) -> Array:
    """Return the force with which overlapping robots push each other apart."""
    xp, offset = library(position), position[..., None, :] - ring(position)[..., 1:, :]
    distance = norm(offset)
    overlap = (_touching(radii).like(position) - distance) / MARGIN
    # Softplus. Its tail is cut where it no longer matters, because denormal numbers are slow.
    depth = xp.log1p(xp.exp(-at_most(abs(overlap), 40.0))) + relu(overlap)
    strength = STIFFNESS * MARGIN * depth / at_least(distance, 1e-12)
    return (offset * strength[..., None]).sum(axis=-2)


@lru_cache(64)
def _touching(radii: tuple[float, ...]) -> Table:
    """Return the distance at which each robot touches each other, in `ring` order."""
    around = ring(np.array(radii)[:, None])[..., 0]
    return Table(around[:, :1] + around[:, 1:])


def particle_step(position: Array, velocity: Array, force: Array, arena: float = ARENA) -> tuple[Array, Array]:
    """Return the positions and velocities of unit masses one step later, within ± `arena`."""
    velocity = (1 - DAMPING) * velocity + STEP * force
    velocity = velocity * (MAX_SPEED / at_least(norm(velocity), MAX_SPEED))[..., None]
    return (position + STEP * velocity).clip(-arena, arena), velocity
