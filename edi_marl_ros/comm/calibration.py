"""Searching by bisection for the trigger's number that meets a budget of messages, or keeps a score."""

from collections.abc import Callable

import numpy as np

Dial = Callable[[float], float]
"""Maps eagerness to a trigger's number. Eagerness, from 0 to 1, is roughly the share of steps that send."""

HALVINGS = 10


def threshold_dial(values: np.ndarray) -> Dial:
    """Return the dial of a rule that sends above a threshold, given a sample of what it compares."""
    far = 10 * np.ptp(values) + 1  # The ends must be sure to mean silence and sending every step.
    return lambda eager: np.quantile(values, 1 - eager) + far * (int(eager == 0) - int(eager == 1))


def period_dial(robot_steps: int) -> Dial:
    """Return the dial of `periodic`, for episodes in which the team could send this often."""
    return lambda eager: 1 / max(eager, 1 / (robot_steps + 1))


def most_eager(acceptable: Callable[[float], bool]) -> float:
    """Return the highest acceptable eagerness, as for a budget. It is 0 if none is."""
    return _bisect(acceptable, good=0.0, bad=1.0)


def least_eager(acceptable: Callable[[float], bool]) -> float:
    """Return the lowest acceptable eagerness, as for a score to keep. It is 1 if none is."""
    return _bisect(acceptable, good=1.0, bad=0.0)


def _bisect(acceptable: Callable[[float], bool], good: float, bad: float) -> float:
    """Return the acceptable eagerness nearest to `bad`. Halving its cube root gives finer steps near silence."""
    if acceptable(bad):
        return bad
    for _ in range(HALVINGS):
        middle = (good + bad) / 2
        good, bad = (middle, bad) if acceptable(middle**3) else (good, middle)
    return good**3
