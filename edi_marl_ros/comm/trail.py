"""The arc that a robot is on, fitted to its last poses alone."""

import math
from collections import deque
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

SPANS = (0.15, 0.25, 0.4, 0.7, 1.2, 2.0, 3.0, 5.0, 8.0)
"""Seconds of the past to which arcs are fitted. The longest that still fits is used, since it averages most noise."""
STEADY = 3.0
"""Seconds for which a turn must have been steady before it is expected to go on."""
BRIEF_TURN = 1.0
"""Seconds for which any other turn is expected to go on."""
MISFIT, HEADING_MISFIT = 0.01, 0.03
"""How far poses may lie from their arc beyond their noise: as a share of the tolerance, and in radians."""
SIGNIFICANT = 3.0
"""Standard errors that a speed or a yaw rate must exceed not to count as zero."""
ACCELERATION = 5.0
"""In m/s². A pose that would need more is a jump of the localiser, and no motion."""


class Arc(NamedTuple):
    """A pose and its rates, in the order and units of a `Report`."""

    x: float
    y: float
    heading: float
    forward: float = 0.0
    left: float = 0.0
    yaw_rate: float = 0.0
    turning: float = 0.0


class Trail:
    """The last few seconds of one robot's poses.

    Args:
        tolerance: The distance that matters, in metres. Noise and jumps are judged against it.
    """

    def __init__(self, tolerance: float) -> None:
        self._tolerance = tolerance
        self._poses: deque[tuple[float, float, float, float]] = deque(maxlen=2000)

    def add(self, time: float, x: float, y: float, heading: float) -> None:
        """Take in a pose. The trail begins again if the pose jumps or the clock goes back."""
        poses = self._poses
        if poses and time == poses[-1][0]:
            poses.pop()
        if poses and (time < poses[-1][0] or self._jumps(time, complex(x, y))):
            poses.clear()
        poses.append((time, x, y, heading))
        while len(poses) > 2 and time - poses[0][0] > SPANS[-1]:
            poses.popleft()

    def arc(self) -> Arc:
        """Return the arc at the time of the last pose. It passes near that pose, but need not go through it."""
        if len(self._poses) < 2:
            return Arc(*self._poses[-1][1:])
        rows = np.array(self._poses)
        times, places, headings = rows[:, 0] - rows[-1, 0], rows[:, 1] + 1j * rows[:, 2], np.unwrap(rows[:, 3])
        noise, heading_noise = min(_noise(times, places), self._tolerance / 2), min(_noise(times, headings), 0.1)
        arcs: list[Arc] = []
        for first in dict.fromkeys(np.minimum(np.searchsorted(times, np.negative(SPANS)), len(rows) - 2)):
            recent = times[first:]
            heading, yaw_rate, heading_misfit = _fit(recent, headings[first:], heading_noise)
            turn = yaw_rate * recent
            path = recent * np.sinc(turn / math.tau) * np.exp(1j * (heading + turn / 2))
            place, velocity, misfit = _fit(path, places[first:], noise)
            if arcs and (misfit > MISFIT * self._tolerance or heading_misfit > HEADING_MISFIT):
                break
            turning = math.inf if -recent[0] > 0.9 * STEADY else BRIEF_TURN
            heading = math.remainder(heading, math.tau)
            arcs.append(Arc(place.real, place.imag, heading, velocity.real, velocity.imag, yaw_rate, turning))
        return arcs[-1]

    def _jumps(self, time: float, place: complex) -> bool:
        if len(self._poses) < 2:
            return False
        last, *_, earlier = islice(reversed(self._poses), 4)
        start, gap = complex(*last[1:3]), time - last[0]
        expected = start + (start - complex(*earlier[1:3])) * gap / (last[0] - earlier[0])
        return abs(place - expected) > 2 * self._tolerance + ACCELERATION * gap * (time - earlier[0]) / 2


def _noise(times: np.ndarray, values: np.ndarray) -> float:
    """Estimate the noise's root mean square from how far each value lies from the line between its neighbours."""
    if len(times) < 5:
        return 0.0
    share = (times[1:-1] - times[:-2]) / (times[2:] - times[:-2])
    between = values[:-2] + share * (values[2:] - values[:-2])
    return 1.1 * float(np.median(np.abs(values[1:-1] - between)))


def _fit(path: np.ndarray, values: np.ndarray, noise: float) -> tuple[Any, Any, float]:
    """Fit `values = start + rate * path`. Return the start, the rate, and the misfit that noise does not explain."""
    along, offsets = path - path.mean(), values - values.mean()
    extent = np.linalg.norm(along)
    slope = np.vdot(along, offsets) / extent if extent else 0.0
    rate = slope / extent if abs(slope) > SIGNIFICANT * noise else 0.0
    misfit = np.linalg.norm(offsets - rate * along) / math.sqrt(len(path))
    return values.mean() - rate * path.mean(), rate, float(misfit - noise * (1 + 2 / math.sqrt(len(path))))
