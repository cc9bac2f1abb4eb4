"""What sharing a recorded trajectory would have cost, beside simpler ways to keep the same tolerance."""

import math
from typing import NamedTuple

import numpy as np

from edi_marl_ros.comm.poses import PoseReceiver, PoseSender

ELLIPSE = 5.991
"""The squared Mahalanobis distance within which a Gaussian in the plane lies 95% of the time."""


class Replay(NamedTuple):
    """The messages sent for one trajectory, and how a teammate fared at each sample after it first heard one."""

    messages: int
    errors: np.ndarray
    """In metres."""
    covered: np.ndarray
    """Whether the truth lay in the 95% ellipse of the teammate's covariance."""


def replay(track: np.ndarray, sender: PoseSender, loss: float = 0.0, seed: int = 0) -> Replay:
    """Pass rows of time, x, y and heading through a sender, a link that loses a share of messages, and a receiver."""
    receiver, draws = PoseReceiver(), np.random.default_rng(seed)
    messages, rows = 0, []
    for time, x, y, heading in track.tolist():
        if data := sender.update(time, x, y, heading):
            messages += 1
            if draws.random() >= loss:
                receiver.receive(data, time)
        if estimate := receiver.estimate(sender.name, time):
            rows.append((math.dist(estimate[:2], (x, y)), estimate.variance))
    errors, variances = np.reshape(rows, (-1, 2)).T
    return Replay(messages, errors, errors**2 <= ELLIPSE * variances)


def on_delta(track: np.ndarray, tolerance: float) -> int:
    """Count the messages of a robot that sends whenever it is `tolerance` metres from the position last sent."""
    messages, sent = 0, (math.inf, math.inf)
    for place in track[:, 1:3].tolist():
        if math.dist(place, sent) > tolerance:
            messages, sent = messages + 1, place
    return messages


def throttled(track: np.ndarray, tolerance: float) -> int:
    """Count the messages at the lowest fixed rate, chosen in hindsight, that keeps a held position within tolerance."""
    times, places = track[:, 0] - track[0, 0], track[:, 1] + 1j * track[:, 2]
    for periods in np.geomspace(1, len(track), 300):
        slots = np.floor(times * periods / (times[-1] * (1 + 1e-9)))
        first = np.diff(slots, prepend=-1) > 0
        if np.abs(places - places[first][np.cumsum(first) - 1]).max() <= tolerance:
            return int(first.sum())
    return len(track)
