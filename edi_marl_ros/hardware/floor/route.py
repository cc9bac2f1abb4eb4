"""Steer robots round each other to their goals, in real metres. Keeping them apart is the guard's job."""

import math

import numpy as np

from edi_marl_ros.arrays import norm
from edi_marl_ros.motion.drive import direction

BERTH = 0.04
"""The gap between two robots that routes aim for."""
LOOKAHEAD, ARRIVED = 0.15, 0.008
"""Metres ahead that must be free, and from its goal at which a robot stops."""
BRAKING, TURNING, MAX_YAW_RATE = 1.5, 3.0, 1.5
"""The speed for each metre to go, the yaw rate for each radian to turn, and the most rad/s."""
DETOURS = np.linspace(-math.pi, math.pi, 48, endpoint=False)
DETOUR_COSTS = abs(DETOURS) * np.where(DETOURS > 0, 1.5, 1.0)
"""Robots that meet head-on both keep right."""


def approach(pose: np.ndarray, goal: np.ndarray, radius: np.ndarray, edge: float, speed: float) -> np.ndarray:
    """Return each robot's command, given `(..., robot, 3)` poses and `(..., robot, 2)` goals within ±`edge`.

    A robot turns to the free direction nearest its goal's, and drives the faster the better its aim.
    """
    position, offset = pose[..., :2], goal - pose[..., :2]
    distance = norm(offset)[..., None]
    bearings = np.arctan2(offset[..., 1:], offset[..., :1]) + DETOURS
    shortfall = (1 - _free(position, bearings, radius + BERTH / 2, edge) / distance.clip(ARRIVED, LOOKAHEAD)).clip(0)
    errors = (bearings - pose[..., 2:] + math.pi) % math.tau - math.pi
    # The cost of turning keeps a robot to the side of an obstacle that it has chosen.
    cost = DETOUR_COSTS + 0.4 * abs(errors) + 100 * shortfall
    error = np.take_along_axis(errors, cost.argmin(axis=-1)[..., None], -1)
    forward = np.minimum(BRAKING * (distance + ARRIVED), speed) * np.cos(np.minimum(2 * abs(error), math.pi / 2))
    return np.concatenate([forward, np.clip(TURNING * error, -MAX_YAW_RATE, MAX_YAW_RATE)], -1) * (distance > ARRIVED)


def _free(position: np.ndarray, bearings: np.ndarray, radius: np.ndarray, edge: float) -> np.ndarray:
    """Return how far each robot can go along each of `(..., robot, k)` bearings until it meets another or the edge."""
    ray, offset = direction(bearings), position[..., None, :, :] - position[..., None, :]
    along = ray @ offset.swapaxes(-1, -2)
    apart, least = norm(offset)[..., None, :], (radius[:, None] + radius)[:, None]
    depth = along**2 + least**2 - apart**2
    # A robot that is too near already must clearly move away.
    blocked = np.where(apart < least, along > -0.3 * apart, (along > 0) & (depth > 0))
    robots = np.where(blocked, along - np.sqrt(abs(depth)), np.inf).min(axis=-1)
    walls = ((edge - np.sign(ray) * position[..., None, :]) / np.maximum(abs(ray), 1e-9)).min(axis=-1)
    return np.maximum(np.minimum(robots, walls), 0)
