"""Particle motion (Eq. 3-1 to 3-3): all of environment A, and the waypoint generator of the others."""

from edi_marl_ros.arrays import Array, constant, library, norm, relu

STEP = 0.25
"""Seconds between two decisions."""
ARENA = 1.0
"""Positions lie within ± this many metres."""
MAX_SPEED = 0.546
DAMPING = 0.25
PREDATOR_GAIN, PREY_GAIN = 3.0, 4.0
PREDATOR_RADIUS, PREY_RADIUS = 0.075, 0.05
STIFFNESS, MARGIN = 200.0, 0.002
ACTIONS = 5


def thrust(action: Array) -> Array:
    """Reduce the five numbers of an action (rest, +x, -x, +y, -y) to a 2-D push."""
    return action[..., 1::2] - action[..., 2::2]


def contact(position: Array) -> Array:
    """Return the force with which overlapping robots push each other apart. The prey is the last robot."""
    xp = library(position)
    radius = constant((PREDATOR_RADIUS,) * (position.shape[-2] - 1) + (PREY_RADIUS,), position)
    offset = position[..., :, None, :] - position[..., None, :, :]
    distance = norm(offset)
    overlap = (radius[:, None] + radius - distance) / MARGIN
    # Softplus. Its tail is cut where it no longer matters, because denormal numbers are slow.
    depth = xp.log1p(xp.exp(-xp.clip(abs(overlap), None, 40.0))) + relu(overlap)
    strength = STIFFNESS * MARGIN * depth / xp.clip(distance, 1e-12, None)
    return (offset * strength[..., None]).sum(axis=-2)


def particle_step(position: Array, velocity: Array, action: Array) -> tuple[Array, Array]:
    """Return every robot's position and velocity one step later. The prey is the last robot."""
    xp = library(position)
    gain = constant(((PREDATOR_GAIN,),) * (position.shape[-2] - 1) + ((PREY_GAIN,),), position)
    velocity = (1 - DAMPING) * velocity + STEP * (gain * thrust(action) + contact(position))
    velocity = velocity * (MAX_SPEED / xp.clip(norm(velocity), MAX_SPEED, None))[..., None]
    return xp.clip(position + STEP * velocity, -ARENA, ARENA), velocity
