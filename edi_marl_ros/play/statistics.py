"""Estimates with 95% intervals: over episodes for one model, over seeds for a recipe."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 4000


class Estimate(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    def __format__(self, digits: str) -> str:
        digits = digits or ".1f"
        return f"{self.value:{digits}} [{self.low:{digits}}, {self.high:{digits}}]"


def over_episodes(values: np.ndarray) -> Estimate:
    """Return the mean of `(prey, episode)` values. Every prey meets the same starts, so an episode is the unit."""
    episodes = np.atleast_2d(values).mean(axis=0)
    mean, margin = float(episodes.mean()), 1.96 * float(episodes.std()) / max(len(episodes) - 1, 1) ** 0.5
    return Estimate(mean, mean - margin, mean + margin)


def over_seeds(values: ArrayLike) -> Estimate:
    """Return the interquartile mean of one value a seed, with a percentile bootstrap interval."""
    from scipy.stats import trim_mean  # Studies have SciPy, and `curve` must do without.

    seeds = np.asarray(values, float)
    resampled = np.random.default_rng(0).choice(seeds, (RESAMPLES, len(seeds)))
    low, high = np.quantile(trim_mean(resampled, 0.25, axis=-1), [0.025, 0.975])
    return Estimate(float(trim_mean(seeds, 0.25)), float(low), float(high))
