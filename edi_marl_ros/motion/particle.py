"""Particle motion (Eq. 3-1 to 3-3): all of environment A, and the waypoint generator of the others."""

from edi_marl_ros.arrays import Array, constant, library, norm, relu, stack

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
    xp, x, y = library(push), push[..., 0], push[..., 1]
    return xp.clip(stack([0 * x, x, -x, y, -y]), 0.0, 1.0)


def contact(position: Array, radii: tuple[float, ...]) -> Array:
    """Return the force with which overlapping robots push each other apart."""
    xp, radius = library(position), constant(radii, position)
    offset = position[..., :, None, :] - position[..., None, :, :]
    distance = norm(offset)
    overlap = (radius[:, None] + radius - distance) / MARGIN
    # Softplus. Its tail is cut where it no longer matters, because denormal numbers are slow.
    depth = xp.log1p(xp.exp(-xp.clip(abs(overlap), None, 40.0))) + relu(overlap)
    strength = STIFFNESS * MARGIN * depth / xp.clip(distance, 1e-12, None)
    return (offset * strength[..., None]).sum(axis=-2)


def particle_step(position: Array, velocity: Array, force: Array, arena: float = ARENA) -> tuple[Array, Array]:
    """Return the positions and velocities of unit masses one step later, within ± `arena`."""
    xp = library(position)
    velocity = (1 - DAMPING) * velocity + STEP * force
    velocity = velocity * (MAX_SPEED / xp.clip(norm(velocity), MAX_SPEED, None))[..., None]
    return xp.clip(position + STEP * velocity, -arena, arena), velocity
