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
    return from_moments(moments(values))


def moments(values: np.ndarray) -> np.ndarray:
    """Return the count, sum and sum of squares behind `over_episodes`. Those of several batches add up."""
    episodes = np.atleast_2d(values).mean(axis=0)
    return np.array([len(episodes), episodes.sum(), (episodes**2).sum()])


def from_moments(sums: np.ndarray) -> Estimate:
    """Return the mean and its interval. One episode gives an interval of no width."""
    count, total, squares = sums.tolist()
    mean = total / count
    margin = 1.96 * (max(squares / count - mean**2, 0) / max(count - 1, 1)) ** 0.5
    return Estimate(mean, mean - margin, mean + margin)


def interquartile_mean(values: np.ndarray) -> np.ndarray:
    """Return the mean of the middle half along the last axis, as `scipy.stats.trim_mean(values, 0.25)` does."""
    count = values.shape[-1]
    return np.sort(values)[..., count // 4 : count - count // 4].mean(axis=-1)


def over_seeds(values: ArrayLike) -> Estimate:
    """Return the interquartile mean of one value a seed, with a percentile bootstrap interval."""
    seeds = np.asarray(values, float)
    resampled = np.random.default_rng(0).choice(seeds, (RESAMPLES, len(seeds)))
    low, high = np.quantile(interquartile_mean(resampled), [0.025, 0.975])
    return Estimate(float(interquartile_mean(seeds)), float(low), float(high))
