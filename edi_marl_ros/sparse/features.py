"""The ζ-network's inputs: what a sender knows, seen from each teammate's side.

Distances and angles are learnt from far fewer episodes than the coordinates that they come from.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edi_marl_ros.arrays import length
from edi_marl_ros.sparse.knowledge import Knowledge, predict
from edi_marl_ros.sparse.vectors import rows

GENERAL = 13
"""How many of the first inputs describe the sender alone, in a form that may scale ζ directly."""
MAX_OBSERVED, MAX_PLACES, LOOK_AHEAD = 128, 6, 4
TINY = 1e-9


@dataclass(frozen=True)
class Features:
    """What the inputs need to know of an environment."""

    pace: float
    """How far a shared vector typically moves in a step."""
    steps: int
    """The length of the longest episode seen."""
    observed: int
    """How many of an observation's numbers are read."""
    relative: tuple[int, ...] = ()
    """Where the observation holds the x and y of a place that stands still, measured from the agent."""
    absolute: tuple[int, ...] = ()
    """Where it holds such a place in the frame of the shared vector."""

    @classmethod
    def find(cls, episodes: Sequence[tuple[np.ndarray, np.ndarray]]) -> "Features":
        """Look for goals and landmarks in episodes' observations and shared vectors, both `(step, agent, value)`."""
        steps, observed = max(len(x) for x, _ in episodes), min(MAX_OBSERVED, *(x.shape[-1] for x, _ in episodes))
        width = observed + episodes[0][1].shape[-1]
        tables = [np.concatenate([seen[..., :observed], shared], -1) for seen, shared in episodes]
        seen, shared = np.split(np.concatenate(tables).reshape(-1, width), [observed], 1)
        change, motion = np.split(
            np.concatenate([np.diff(x, axis=0) for x in tables]).reshape(-1, width), [observed], 1
        )
        if not (moving := length(motion) > 0).any():
            return cls(1.0, steps, observed)
        moved, changed = _plane(motion[moving])[:, :1], change[moving, :-1] + 1j * change[moving, 1:]
        varies = seen.std(0) > 0.1 * shared[:, 0].std()

        def places(drift: np.ndarray) -> tuple[int, ...]:
            still = abs(moved[:, 0]) @ (abs(drift) < 0.01 * abs(moved)) > 0.7 * abs(moved).sum()
            found: list[int] = []
            for column in np.flatnonzero(still & varies[:-1] & varies[1:]).tolist():
                found += [column] * (column - 1 not in found)
            return tuple(found)

        return cls(float(length(motion[moving]).mean()), steps, observed, places(changed + moved), places(changed))

    def __call__(self, known: Knowledge) -> np.ndarray:
        """Return the inputs as `(..., sender, teammate, input)`."""
        seats, lead = known.belief.last.shape[-2], known.error.shape
        observation = rows(known.observe(), self.observed).reshape(*lead, -1)
        miss, ages = known.truth - known.believed[..., 0, :], np.log1p(known.belief.age(known.step))
        drift = predict(known.estimator, known.belief, known.step + 1) - known.believed
        here, errors, motion = _plane(known.truth)[..., :1], _plane(miss), _plane(known.motion)[..., :1]
        error, drifts = errors[..., :1], _plane(drift)[..., 0]
        apart, closing = _plane(known.believed[..., 1:, :])[..., 0] - here, drifts[..., 1:] - motion
        distance, speed, left = abs(apart), length(known.motion), max(1 - known.step / self.steps, 0)

        closest = _closest(apart, closing)

        own = [
            np.log(known.error + 0.01 * self.pace),
            np.log(known.nearest + 0.5 * self.pace),
            np.log(speed + 0.05 * self.pace),
            (miss * known.motion).sum(-1) / (speed * known.error + TINY),
            ages[..., 0],
            ages[..., 1:].mean(-1),
            left,
            np.log(left + 0.02),
            np.log(1.02 - left),
            np.log(closest.min(-1, where=known.present, initial=1e9) + 0.5 * self.pace),
            np.log(length(known.motion - drift[..., 0, :]) + 0.05 * self.pace),
            np.log(abs(drifts[..., 0]) + 0.05 * self.pace),
            known.age == known.step,
            known.error,
            speed,
        ]
        pair = [distance, np.log(distance + 0.5 * self.pace), abs(apart + error), ages[..., 1:]]
        pair += [closest, _closest(apart + error, drifts[..., 1:] - drifts[..., :1])]
        turn = apart.conj() / (distance + TINY)
        side = np.copysign(1, (closing * turn).imag)
        for vector in (error, errors[..., 1:2] if errors.shape[-1] > 1 else drifts[..., :1], motion, drifts[..., 1:]):
            turned = vector * turn
            pair += [turned.real, turned.imag * side]

        of_sender, of_pair = [_columns(own, lead)], [_columns(pair, apart.shape), np.eye(seats - 1)]
        if columns := np.array(self.relative + self.absolute, int).tolist():
            places = observation[..., columns] + 1j * observation[..., [column + 1 for column in columns]]
            places[..., len(self.relative) :] -= here
            places = np.take_along_axis(places, abs(places).argsort(-1)[..., :MAX_PLACES], -1)
            theirs, mine = abs(places[..., None, :] - apart[..., None]), abs(places)
            of_sender += [mine, abs(places + error), theirs.min(-2), (places.conj() * motion).real / (mine + TINY)]
            of_pair += [theirs, np.sort(theirs, -1)]
        of_sender += [np.broadcast_to(np.eye(seats)[known.seat], (*lead, seats))]
        parts = [np.concatenate(of_sender, -1)[..., None, :], *of_pair]
        parts.append(np.concatenate([miss, known.motion, observation], -1)[..., None, :])
        inputs, start = np.empty((*apart.shape, sum(part.shape[-1] for part in parts)), np.float32), 0
        for part in parts:
            inputs[..., start : (start := start + part.shape[-1])] = part
        return inputs


def _plane(vectors: np.ndarray) -> np.ndarray:
    """Read each two values as one complex number, which is a point of the plane."""
    if vectors.shape[-1] % 2:
        vectors = np.concatenate([vectors, 0 * vectors[..., :1]], -1)
    return np.ascontiguousarray(vectors, float).view(complex)


def _closest(apart: np.ndarray, closing: np.ndarray) -> np.ndarray:
    """Return how near two agents come in the next steps if both keep their course."""
    when = -(apart.conj() * closing).real / (abs(closing) ** 2 + TINY)
    return abs(apart + closing * np.minimum(np.maximum(when, 0), LOOK_AHEAD))


def _columns(values: list, shape: tuple[int, ...]) -> np.ndarray:
    table = np.empty((*shape, len(values)))
    for column, value in enumerate(values):
        table[..., column] = value
    return table
