"""Drive round robots to their goals without a collision. Lengths are real metres."""

import math

import numpy as np

from edi_marl_ros.arrays import norm
from edi_marl_ros.motion.drive import direction

GAP = 0.025
"""No robot drives nearer than this to another's edge."""
BERTH = 0.04
"""The gap that routes aim for."""
LOOKAHEAD, ARRIVED = 0.15, 0.008
BRAKING, TURNING, MAX_YAW_RATE = 1.5, 3.0, 1.5
DETOURS = np.linspace(-math.pi, math.pi, 48, endpoint=False)
DETOUR_COSTS = abs(DETOURS) * np.where(DETOURS > 0, 1.5, 1.0)
"""Robots that meet head-on both keep right."""


def approach(pose: np.ndarray, goal: np.ndarray, radius: np.ndarray, edge: float, speed: float) -> np.ndarray:
    """Return each robot's command, given `(robot, 3)` poses and `(robot, 2)` goals within ±`edge`.

    A robot turns to the free direction nearest its goal's. What keeps it safe is separate from that choice: its speed
    falls with the free distance along the heading that it really has.
    """
    position, heading = pose[:, :2], pose[:, 2]
    offset = goal - position
    distance = norm(offset)
    bearings = np.arctan2(offset[:, 1], offset[:, 0])[:, None] + DETOURS
    wanted = np.minimum(distance, LOOKAHEAD)[:, None]
    shortfall = np.maximum(1 - _free(position, bearings, radius + BERTH / 2, edge) / np.maximum(wanted, ARRIVED), 0)
    errors = (bearings - heading[:, None] + math.pi) % math.tau - math.pi
    # The cost of turning keeps a robot to the side of an obstacle that it has chosen.
    error = errors[np.arange(len(pose)), (DETOUR_COSTS + 0.4 * abs(errors) + 100 * shortfall).argmin(axis=1)]
    room = np.minimum(_free(position, heading[:, None], radius + GAP / 2, edge)[:, 0], distance + ARRIVED)
    forward = np.minimum(BRAKING * room, speed) * np.maximum(np.cos(np.minimum(2 * abs(error), math.pi)), 0)
    command = np.stack([forward, np.clip(TURNING * error, -MAX_YAW_RATE, MAX_YAW_RATE)], -1)
    return command * (distance > ARRIVED)[:, None]


def _free(position: np.ndarray, bearings: np.ndarray, radius: np.ndarray, edge: float) -> np.ndarray:
    """Return how far each robot can go along each of its `(robot, k)` bearings before it meets another or the edge."""
    ray, offset = direction(bearings), position[None] - position[:, None]
    along = ray @ offset.swapaxes(1, 2)
    apart, least = norm(offset)[:, None], (radius[:, None] + radius)[:, None]
    depth = along**2 + least**2 - apart**2
    # A robot that is too near already must clearly move away.
    blocked = np.where(apart < least, along > -0.3 * apart, (along > 0) & (depth > 0))
    robots = np.where(blocked, along - np.sqrt(abs(depth)), np.inf).min(axis=-1)
    walls = ((edge - np.sign(ray) * position[:, None]) / np.maximum(abs(ray), 1e-9)).min(axis=-1)
    return np.maximum(np.minimum(robots, walls), 0)
