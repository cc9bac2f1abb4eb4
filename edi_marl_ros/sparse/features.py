"""The ζ-network's inputs: what a sender knows, seen from each teammate's side.

Distances and angles are learnt from far fewer episodes than the coordinates that they come from.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edi_marl_ros.arrays import length
from edi_marl_ros.comm.belief import Belief, stamp
from edi_marl_ros.sparse.knowledge import Knowledge, predict
from edi_marl_ros.sparse.pairing import MAX_PLACES, TINY, pairing
from edi_marl_ros.sparse.vectors import rows

MAX_OBSERVED = 128
"""How many of an observation's first numbers are read."""
LOOK_AHEAD = 4
"""The steps over which a near miss is looked for."""
AHEAD = np.array([0, 3, 8])
"""The steps after which a sender's estimated position is compared with its goal."""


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
        """Return the inputs as `(..., sender, teammate, input)`.

        A stored network reads as many of the first inputs as it was fitted with, so new ones go at the end.
        """
        seats, lead, pace = known.belief.last.shape[-2], known.error.shape, self.pace
        observation = rows(known.observe(), self.observed).reshape(*lead, -1)
        miss, ages = known.truth - known.believed[..., 0, :], np.log1p(known.belief.age(known.step))
        drift = predict(known.estimator, known.belief, known.step + 1) - known.believed
        here, errors, motion = _plane(known.truth)[..., :1], _plane(miss), _plane(known.motion)[..., :1]
        error, drifts = errors[..., :1], _plane(drift)[..., 0]
        apart, closing = _plane(known.believed[..., 1:, :])[..., 0] - here, drifts[..., 1:] - motion
        distance, speed, left = abs(apart), length(known.motion), max(1 - known.step / self.steps, 0)
        closest, closest_believed = _closest(
            np.array([apart, apart + error]), np.array([closing, drifts[..., 1:] - drifts[..., :1]])
        )
        turn = apart.conj() / (distance + TINY)
        side = np.copysign(1, (closing * turn).imag)

        def towards_teammate(*vectors: np.ndarray) -> list[np.ndarray]:
            """Split vectors into their parts along and across the line to each teammate."""
            return [
                part for vector in vectors for turned in [vector * turn] for part in (turned.real, turned.imag * side)
            ]

        table = _Table(apart.shape)
        table.of_sender(
            np.log(known.error + 0.01 * pace),
            np.log(known.nearest + 0.5 * pace),
            np.log(speed + 0.05 * pace),
            (miss * known.motion).sum(-1) / (speed * known.error + TINY),
            ages[..., 0],
            ages[..., 1:].mean(-1),
            left,
            math.log(left + 0.02),
            math.log(1.02 - left),
            np.log(closest.min(-1, where=known.present, initial=1e9) + 0.5 * pace),
            np.log(length(known.motion - drift[..., 0, :]) + 0.05 * pace),
            np.log(abs(drifts[..., 0]) + 0.05 * pace),
            known.age == known.step,
            known.error,
            speed,
        )
        places = self._places(observation, here)
        theirs, mine = abs(places[..., None, :] - apart[..., None]), abs(places)
        table.rows_of_sender(mine, abs(places + error), theirs.min(-2), (places.conj() * motion).real / (mine + TINY))
        table.rows_of_sender(np.eye(seats)[known.seat])
        table.of_pair(distance, np.log(distance + 0.5 * pace), abs(apart + error), ages[..., 1:])
        second = errors[..., 1:2] if errors.shape[-1] > 1 else drifts[..., :1]
        table.of_pair(closest, closest_believed, *towards_teammate(error, second, motion, drifts[..., 1:]))
        table.rows_of_pair(np.eye(seats - 1), theirs, np.sort(theirs, -1))
        table.rows_of_sender(miss, known.motion, observation)

        # A message also sets the course on which the estimator will carry the sender.
        told = Belief(stamp(known.truth, known.step), known.belief.last[..., 0, :])
        course = _plane(predict(known.estimator, told, known.step + 1) - known.truth)[..., :1]
        table.rows_of_sender(np.log(abs(np.concatenate([error, course, course - motion, motion], -1)) + 0.05 * pace))
        table.of_pair(abs(drifts[..., 1:]), known.belief.last[..., 1:, -1] == 0, *towards_teammate(course))
        goal = places[..., :1]
        if seats <= places.shape[-1]:
            of_sender, of_pair, (goal, ways) = pairing(places, apart, error, motion)
            table.of_sender(*of_sender)
            table.of_pair(*of_pair, *towards_teammate(ways))
        if goal.size:
            table.of_pair(*towards_teammate(goal))
            moves = np.concatenate([error, course, drifts[..., :1], motion], -1) * goal.conj() / (abs(goal) + TINY)
            told_ahead, untold_ahead = abs(goal - course * AHEAD), abs(goal + error - drifts[..., :1] * AHEAD)
            table.rows_of_sender(moves.real, abs(moves.imag), np.log(told_ahead + pace), np.log(untold_ahead + pace))
        return table.filled()

    def _places(self, observation: np.ndarray, here: np.ndarray) -> np.ndarray:
        """Return the nearest goals and landmarks, nearest first and measured from the agent."""
        columns = np.array(self.relative + self.absolute, int)
        places = observation[..., columns] + 1j * observation[..., columns + 1]
        places[..., len(self.relative) :] -= here
        return np.take_along_axis(places, abs(places).argsort(-1)[..., :MAX_PLACES], -1)


class _Table:
    """Gathers inputs of senders and of pairs into one `(..., sender, teammate, input)` array."""

    def __init__(self, pairs: tuple[int, ...]) -> None:
        self._pairs, self._blocks = pairs, list[np.ndarray]()

    def of_sender(self, *columns: np.ndarray | float) -> None:
        self.rows_of_sender(_side_by_side(columns, self._pairs[:-1]))

    def of_pair(self, *columns: np.ndarray) -> None:
        self.rows_of_pair(_side_by_side(columns, self._pairs))

    def rows_of_sender(self, *blocks: np.ndarray) -> None:
        self._blocks += [block[..., None, :] for block in blocks]

    def rows_of_pair(self, *blocks: np.ndarray) -> None:
        self._blocks += blocks

    def filled(self) -> np.ndarray:
        inputs, start = np.empty((*self._pairs, sum(block.shape[-1] for block in self._blocks)), np.float32), 0
        for block in self._blocks:
            inputs[..., start : (start := start + block.shape[-1])] = block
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


def _side_by_side(values: Sequence, shape: tuple[int, ...]) -> np.ndarray:
    table = np.empty((*shape, len(values)))
    for column, value in enumerate(values):
        table[..., column] = value
    return table
