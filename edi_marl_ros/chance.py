"""Random draws keyed by seed and episode, so that an episode is the same in any batch and on any node."""

import math
import zlib

import numpy as np

from edi_marl_ros.settings import SEEDS


def uniform(seed: int, purpose: str, episodes: range, *shape: int) -> np.ndarray:
    """Draw `(episode, *shape)` numbers in [0, 1) from a stream that only this purpose uses."""
    SEEDS.check("seed", seed)
    stream = np.random.PCG64([seed, zlib.crc32(purpose.encode())]).advance(episodes.start * math.prod(shape))
    return np.random.Generator(stream).random((len(episodes), *shape))
