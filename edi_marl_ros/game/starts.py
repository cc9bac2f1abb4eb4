"""Seeded starts of episodes."""

import math

import numpy as np

from edi_marl_ros import chance
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.rules import Game
from edi_marl_ros.game.state import State
from edi_marl_ros.motion.particle import ARENA

SPARES = 1000
"""How many other places an episode's robots may try."""


def start(game: Game, seed: int, episode: int) -> State:
    """Return the start of one episode, as `evaluate` plays it."""
    return game.start(chance.uniform(seed, "start", range(episode, episode + 1), game.shapes.start_draws)[0])


def step_draws(game: Game, seed: int, episodes: range) -> np.ndarray:
    """Return the numbers for `Game.advance`, as `(step, episode, draw)`."""
    return chance.uniform(seed, "advance", episodes, game.steps, game.shapes.step_draws).swapaxes(0, 1)


def anywhere(seed: int, episodes: range, robots: int, arena: float = ARENA) -> np.ndarray:
    """Draw `(episode, robot, 3)` poses, uniform in position and heading."""
    return (2 * chance.uniform(seed, "start", episodes, robots, 3) - 1) * (arena, arena, math.pi)


def cleared(poses: np.ndarray, seed: int, episode: int, radius: float, arena: float = ARENA) -> np.ndarray:
    """Return `(robot, 3)` start poses for solid robots: any that touch a wall or an earlier one are drawn again."""
    placed: list[np.ndarray] = []
    spares = iter(anywhere(seed, range(10**9 + SPARES * episode, 10**9 + SPARES * (episode + 1)), 1, arena)[:, 0])
    for pose in poses:
        while abs(pose[:2]).max() > arena - radius or any(math.dist(pose[:2], p[:2]) < 2 * radius for p in placed):
            if (pose := next(spares, None)) is None:
                raise UserError(f"{len(poses)} robots of radius {radius} m do not fit in the arena")
        placed.append(pose)
    return np.array(placed)


def clear_start(seed: int, episode: int, robots: int, radius: float, arena: float = ARENA) -> np.ndarray:
    """Draw `(robot, 3)` poses anywhere, clear of the walls and of each other."""
    return cleared(anywhere(seed, range(episode, episode + 1), robots, arena)[0], seed, episode, radius, arena)
