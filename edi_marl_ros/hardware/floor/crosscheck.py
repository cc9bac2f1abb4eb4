"""Checks that a robot's pose moves as its wheels were commanded, and finds how late it does."""

import math
from collections import deque

import numpy as np

from edi_marl_ros.hardware.floor.place import Place
from edi_marl_ros.nodes.graph.match import LATENCY
from edi_marl_ros.nodes.graph.messages import STILL, Command
from edi_marl_ros.nodes.graph.poses import FRESH, JITTER, OVERSPEED

LAGS = np.arange(41) / 20
"""The latencies that are tried, in seconds."""
EDGES = np.linspace(-2, 0, 9)
"""Seconds from now, between which the pose's motion is compared with the commands. The later half judges it."""
ARM = 0.03
"""Metres that a turn of one radian counts for."""
SLACK, SLIP = 0.02, 0.4
"""The motion may differ from the commands by these metres, and this share of the way commanded."""
FROZEN = 0.2
"""Seconds beyond the latency for which a pose may stay the very same, if driven faster than `CRAWL` m/s."""
CRAWL = 0.01
GAP = 3
"""A wait for a pose that is this many times the usual one counts as a gap."""
PERIOD = 0.1
"""Seconds between two comparisons."""
ASTRAY = "its pose does not follow its wheels"


class CrossCheck:
    """Compares one robot's places with its commands. Lengths are real metres.

    `speed` is its limit in m/s, and `latency` the most seconds from a command to the pose that shows it.
    """

    def __init__(self, speed: float, latency: float = LATENCY) -> None:
        self._limit, self._latency = OVERSPEED * speed, latency
        self._totals: deque[np.ndarray] = deque()
        """The time, then the way ahead, to the left and round so far: as seen, and as commanded."""
        self._place, self._command, self._blind = Place(), STILL, False
        self._moved = self._compared = -math.inf
        self._leap = self._fault = ""
        self._driving = 0.0
        """The seconds for which it may have driven since `_place`, by the time that its pose first leapt."""

    @property
    def trouble(self) -> str:
        """What is wrong. It holds until `forget`, unless a pose that has leapt comes back."""
        return self._leap or self._fault

    def forget(self) -> None:
        """Begin afresh, wherever the robot is next seen."""
        self._totals.clear()
        self._leap = self._fault = ""

    def add(self, place: Place, command: Command, now: float) -> None:
        """Take in where the robot is seen, which is NaN if it is not, and what its wheels do from now on."""
        blind, self._blind = self._blind, True
        if not math.isfinite(sum(place)):
            return
        if not self._totals:
            self._totals.append(np.array([now, 0, 0, 0, 0, 0, 0]))
            self._place, self._moved = place, now
        seconds, step = now - self._totals[-1][0], self._place.to(place)
        # Poses that were held up come in a burst, so the one before may be older than it seems.
        if not self._leap:
            self._driving = min(seconds + 0.1, 1.0)
        # A leap stops the wheels within the latency, so no further waiting can explain it.
        driving = min(seconds + 0.1, self._driving + self._latency, 1.0)
        if abs(step.point) > self._limit * driving + JITTER:
            self._leap = self._leap or f"its pose leapt by {abs(step.point):.2f} m"
            return
        # Nobody knows what the wheels did in a gap between poses, so any motion may be right.
        blind |= seconds > min(FRESH, GAP * (now - self._totals[0][0]) / len(self._totals))
        speed, yaw_rate = self._command
        if blind or place != self._place or math.hypot(speed, ARM * yaw_rate) < CRAWL:
            self._moved = now
        seen = (*Place(heading=-step.heading / 2).then(step)[:2], ARM * step.heading)
        asked = seen if blind else (speed * seconds, 0.0, ARM * yaw_rate * seconds)
        self._totals.append(self._totals[-1] + (seconds, *seen, *asked))
        self._place, self._command, self._leap, self._blind = place, command, "", False
        while self._totals[0][0] < now + EDGES[0] - LAGS[-1] and len(self._totals) > 2:
            self._totals.popleft()
        if now - self._moved > self._latency + FROZEN:
            self._fault = self._fault or ASTRAY
        if now >= self._compared + PERIOD:
            self._compared = now
            self._compare(now)

    def _compare(self, now: float) -> None:
        """Find the latency at which the commands best explain the motion. A late pose first looks like a stuck one."""
        times, *totals = np.transpose(self._totals)
        seen = np.diff([np.interp(now + EDGES, times, total) for total in totals[:3]])[:, None]
        asked = np.diff([np.interp(now + EDGES - LAGS[:, None], times, total) for total in totals[3:]])
        error, way, prompt = np.linalg.norm(seen - asked, axis=0), np.linalg.norm(asked, axis=0), self._latency >= LAGS
        misfit = error.sum(axis=1)
        best, least = misfit.argmin(), misfit[prompt].min()
        moved = np.linalg.norm(seen, axis=0).sum()
        if LAGS[best] > self._latency + 0.06 and least > SLACK / 2 and misfit[best] < min(least, moved) / 3:
            if self._fault in ("", ASTRAY):
                self._fault = f"its poses come {LAGS[best]:.2f} s late, but the fleet's latency is {self._latency} s"
        elif (error - SLIP * way)[prompt, len(EDGES) // 2 :].sum(axis=1).min() > SLACK:
            self._fault = self._fault or ASTRAY
