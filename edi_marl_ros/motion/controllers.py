"""Low-level controllers. Each turns a pose and a waypoint into `(speed, yaw rate)` for one tick."""

import cmath
import math
from functools import cache

from edi_marl_ros.arrays import Array, at_least, cast, constant, library, norm, stack
from edi_marl_ros.motion.body import Wheels
from edi_marl_ros.motion.drive import TICK, TICKS

MPC_YAW_RATES = (0.0, *(side * rate for rate in (0.5, 1.25, 2.25, 3.5, 5.0, 7.0, 9.0) for side in (1, -1)))
MPC_TURN_COST = 2e-7
"""Square metres of miss that a yaw rate of 1 rad/s is worth."""
AGILE_YAW_RATE, AGILE_AIM = 12.0, 0.8
"""The fastest turn in rad/s, and the angle to the waypoint beyond which it turns on the spot."""


def simple(position: Array, heading: Array, waypoint: Array, tick: int, wheels: Wheels) -> Array:
    """Algorithm 3 of the thesis: turn towards the waypoint, and drive the faster the better the aim."""
    xp = library(position)
    offset = waypoint - position
    error = xp.arctan2(offset[..., 1], offset[..., 0]) - heading
    error = error - math.tau * xp.floor(error / math.tau + 0.5)
    aim, distance = abs(error), norm(offset)
    far = 3 + 1 * (aim >= 0.001) + (aim >= math.pi / 4) + (aim >= math.pi / 2)
    case = xp.where(distance < 0.05, (1 + (aim >= 0.01)) * (distance >= 0.005), far)
    # Arrived; near and aimed; near; then far, from well aimed to facing away.
    speed = constant((0.0, 0.2, 0.0, 0.585, 0.45, 0.3, 0.0), position)[case]
    yaw_rate = constant((0.0, 0.0, 0.5, 0.0, 2.0, 3.0, 4.0), position)[case]
    return stack([speed, yaw_rate * xp.sign(error)])


def mpc(position: Array, heading: Array, waypoint: Array, tick: int, wheels: Wheels) -> Array:
    """Model-predictive control: of the arcs that the wheels allow, follow the one that ends nearest the waypoint.

    The horizon is the rest of the step, and the plan is made anew at each tick. An arc's end is linear in its speed,
    so each yaw rate's best speed, forwards or backwards, has a closed form.
    """
    xp = library(position)
    ahead, left, limit, yaw_rate = constant(_arcs(TICKS - tick, wheels), position)
    offset, cos, sin = waypoint - position, xp.cos(heading)[..., None], xp.sin(heading)[..., None]
    x, y = cos * offset[..., :1] + sin * offset[..., 1:], cos * offset[..., 1:] - sin * offset[..., :1]
    speed = ((x * ahead + y * left) / (ahead**2 + left**2)).clip(-limit, limit)
    cost = (x - speed * ahead) ** 2 + (y - speed * left) ** 2 + MPC_TURN_COST * yaw_rate**2
    best = yaw_rate[cost.argmin(axis=-1)]
    return stack([(speed * cast(yaw_rate == best[..., None], speed)).sum(axis=-1), best])


def agile(position: Array, heading: Array, waypoint: Array, tick: int, wheels: Wheels) -> Array:
    """Turn the nearer end towards the waypoint as fast as it may, and drive there with the speed that is left."""
    xp, offset = library(position), waypoint - position
    cos, sin = xp.cos(heading), xp.sin(heading)
    ahead, left = cos * offset[..., 0] + sin * offset[..., 1], cos * offset[..., 1] - sin * offset[..., 0]
    error = xp.arctan2(xp.where(ahead < 0, -left, left), abs(ahead))
    yaw_rate = (error / TICK).clip(-AGILE_YAW_RATE, AGILE_YAW_RATE)
    most = at_least(wheels.top_speed - abs(yaw_rate) * wheels.half_track, 0.0) * (abs(error) < AGILE_AIM)
    return stack([(ahead / TICK).clip(-most, most), yaw_rate])


@cache
def _arcs(ticks: int, wheels: Wheels) -> tuple[tuple[float, ...], ...]:
    """Tabulate, for each yaw rate, where 1 m/s ends in the robot's frame and how much speed the wheels have left."""
    rates = tuple(rate for rate in MPC_YAW_RATES if abs(rate) * wheels.half_track <= wheels.top_speed)
    ends = [TICK * sum(cmath.exp(1j * rate * TICK * k) for k in range(ticks)) for rate in rates]
    limits = tuple(wheels.top_speed - abs(rate) * wheels.half_track for rate in rates)
    return tuple(end.real for end in ends), tuple(end.imag for end in ends), limits, rates


CONTROLLERS = {"simple": simple, "mpc": mpc, "agile": agile}
