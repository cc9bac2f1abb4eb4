"""A search on returns: evolution strategies for a few of a trigger's numbers, at a fixed cost in messages."""

from collections.abc import Callable

import numpy as np

SPREAD, THRESHOLD_SPREAD, RATE = 0.2, 0.35, 0.3


def search(
    play: Callable[[np.ndarray, int], tuple[np.ndarray, np.ndarray]],
    size: int,
    budget: float,
    generations: int,
    pairs: int,
    seed: int,
) -> np.ndarray:
    """Return the change of some numbers that earns most on a budget of messages.

    Args:
        play: Given changes `(2, pair, size)` and a generation, returns each episode's return and messages as
            `(2, pair)`. A pair must meet the same episode. The last number lowers the logarithm of the threshold, and
            a change of 1 in any other should matter about as much as that.
        size: How many numbers there are.
        budget: Mean messages an episode.
        generations: How many steps to take.
        pairs: Opposite changes tried in each.
        seed: Fixes the changes.
    """
    rng, path = np.random.default_rng(seed), [np.zeros(size)]
    spread, earned, spent = np.append(np.full(size - 1, SPREAD), THRESHOLD_SPREAD), 0.0, 1e-9
    for generation in range(generations):
        noise = rng.standard_normal((pairs, size))
        returns, messages = play(path[-1] + spread * np.array([noise, -noise]), generation)
        gain, cost = returns[0] - returns[1], messages[0] - messages[1]
        earned, spent = earned + gain @ noise[:, -1], spent + cost @ noise[:, -1]
        profit = gain - max(earned / spent, 0) * cost  # A message is priced at what a lower threshold earns for one.
        step = RATE * profit @ noise / pairs / (profit.std() + 1e-12)
        slope = cost @ noise / pairs / (2 * spread)
        usual = spent / (generation + 1) / pairs / (2 * THRESHOLD_SPREAD)
        step[-1] = np.clip((budget - messages.mean() - slope[:-1] @ step[:-1]) / max(usual, 0.1 * budget), -1, 1) / 2
        path.append(path[-1] + step)
    return np.mean(path[-max(generations // 3, 1) :], 0)
