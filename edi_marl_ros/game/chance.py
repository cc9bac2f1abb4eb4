"""Random draws keyed by seed and episode, so that an episode is the same in any batch and on any node."""

import math
import zlib

import numpy as np

from edi_marl_ros.errors import UserError
from edi_marl_ros.motion.particle import ARENA
from edi_marl_ros.settings import SEEDS


def uniform(seed: int, purpose: str, episodes: range, *shape: int) -> np.ndarray:
    """Draw `(episode, *shape)` numbers in [0, 1) from a stream that only this purpose uses."""
    SEEDS.check("seed", seed)
    stream = np.random.PCG64([seed, zlib.crc32(purpose.encode())]).advance(episodes.start * math.prod(shape))
    return np.random.Generator(stream).random((len(episodes), *shape))


def starts(seed: int, episodes: range, robots: int) -> np.ndarray:
    """Draw `(episode, robot, 3)` start poses, uniform in position and heading."""
    return (2 * uniform(seed, "start", episodes, robots, 3) - 1) * (ARENA, ARENA, math.pi)


def clear_start(seed: int, episode: int, robots: int, radius: float) -> np.ndarray:
    """Draw one episode's start for solid robots: as `starts`, but any that touch a wall or another are redrawn."""
    placed: list[np.ndarray] = []
    spares = iter(starts(seed, range(10**9 + 1000 * episode, 10**9 + 1000 * (episode + 1)), 1)[:, 0])
    for pose in starts(seed, range(episode, episode + 1), robots)[0]:
        while abs(pose[:2]).max() > ARENA - radius or any(math.dist(pose[:2], p[:2]) < 2 * radius for p in placed):
            if (pose := next(spares, None)) is None:
                raise UserError(f"{robots} robots of radius {radius} m do not fit in the arena")
        placed.append(pose)
    return np.array(placed)
