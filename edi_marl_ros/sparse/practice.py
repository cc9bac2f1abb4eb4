"""Improving ζ on the team's own returns, by policy gradients at a fixed cost in messages.

Not every change of action matters, and a message also changes how many will be needed later. So the trigger hesitates
at random near its threshold, and learns from what followed when it did and did not send. The method is PPO (Schulman
and others, arXiv 1707.06347) with generalised advantage estimation (arXiv 1506.02438).
"""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from edi_marl_ros.sparse.perceptron import Perceptron
from edi_marl_ros.sparse.zeta import Zeta

HESITATION = 0.35
"""The scale of the logistic noise on log ζ."""
DISCOUNT, TRACE, CLIP = 0.97, 0.5, 0.3
"""PPO's discount, the λ of its advantages, and how far one round may change the odds of a decision."""
WIDTHS, RATE, PASSES, BATCHES = (32, 16), 0.0015, 2, 4
CRITIC_WIDTHS, CRITIC_RATE, CRITIC_BATCH = (64, 32), 0.002, 128
REMEMBERED = 8
"""The critic learns from this many of the last rounds."""


class Decisions(NamedTuple):
    """What senders saw and did, as `(step, agent, ...)`. Several episodes may follow each other."""

    terms: np.ndarray
    logarithm: np.ndarray
    """log ζ before the noise."""
    sent: np.ndarray
    playing: np.ndarray
    """Who was there to decide."""
    rewards: np.ndarray
    """What each agent earned in the step that followed."""
    left: np.ndarray
    """How many more steps the episode had, `(step,)`."""


class Critic:
    """Predicts the team's coming reward and messages, as a sum over its agents. It sees what all of them see."""

    def __init__(self, played: Decisions, rng: np.random.Generator) -> None:
        self._rng, self._rounds = rng, deque[Decisions](maxlen=REMEMBERED)
        self._network = Perceptron(self._inputs(played)[played.playing], (*CRITIC_WIDTHS, 2), rng)
        self._unit = _traced(self._gains(played), played.left, DISCOUNT).std(0) + 1e-30

    def advantages(self, played: Decisions) -> np.ndarray:
        """Return `(step, 2)`: how much more reward, and how many more messages, followed a step than expected."""
        return self._judged(played, self._inputs(played))[1]

    def learn(self, played: Decisions) -> None:
        """Take in a round, and pass once over those that are remembered."""
        self._rounds.append(played)
        for each in self._rounds:
            inputs = self._inputs(each)
            targets = np.add(*self._judged(each, inputs))
            for batch in np.array_split(self._rng.permutation(len(inputs)), len(inputs) // CRITIC_BATCH + 1):
                miss = self._values(inputs[batch], each.playing[batch]) - targets[batch]
                self._network.descend((miss[:, None] * each.playing[batch, :, None]).reshape(-1, 2), CRITIC_RATE)

    def _judged(self, played: Decisions, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        values = self._values(inputs, played.playing)
        following = np.roll(values, -1, 0) * (played.left[:, None] > 0)
        surprises = self._gains(played) / self._unit + DISCOUNT * following - values
        return values, _traced(surprises, played.left, DISCOUNT * TRACE)

    def _values(self, inputs: np.ndarray, playing: np.ndarray) -> np.ndarray:
        each = self._network(inputs.reshape(-1, inputs.shape[-1])).reshape(*playing.shape, 2)
        return (each * playing[..., None]).mean(1)

    @staticmethod
    def _gains(played: Decisions) -> np.ndarray:
        return np.column_stack([played.rewards.sum(1), played.sent.sum(1)])

    @staticmethod
    def _inputs(played: Decisions) -> np.ndarray:
        """Add each agent's last reward, which tells much of how the task stands."""
        last = np.roll(played.rewards * (played.left[:, None] > 0), 1, 0)
        return np.concatenate([played.terms, last[..., None]], -1, dtype=np.float32)


class Practice:
    """Holds a ζ for the threshold 1, and improves it from each round of its episodes.

    Args:
        zeta: Where to begin.
        played: A first round, which only the critic learns from.
        rng: Draws the first weights and the batches.
    """

    def __init__(self, zeta: Zeta, played: Decisions, rng: np.random.Generator) -> None:
        self.zeta, self._start, self._rng, self._critic = zeta, zeta, rng, Critic(played, rng)
        self._linear, self._deep = (Perceptron(played.terms[played.playing], (*w, 1), rng) for w in ((), WIDTHS))
        self._shift, self._margins = 0.0, np.zeros(2)
        for _ in range(REMEMBERED):
            self._critic.learn(played)

    def learn(self, played: Decisions, budget: float, pace: float) -> None:
        """Learn from a round that `zeta` played, at a pace from 0 to 1, and steer to the messages an episode."""
        probability = eagerness(played.logarithm)
        steps, seats = np.nonzero(played.playing & (abs(probability - 0.5) < 0.48))
        if len(steps) > BATCHES:
            advantages, surprise = self._critic.advantages(played)[steps], (played.sent - probability)[steps, seats]
            # A message is priced at what a lower threshold earns for one, so the gradient leaves their number alone.
            self._margins = 0.9 * self._margins + surprise @ advantages
            profit = advantages @ [1, -max(self._margins[0], 0) / max(self._margins[1], 1e-9)]
            terms, before, sent = (column[steps, seats] for column in (played.terms, played.logarithm, played.sent))
            self._climb(terms, before, sent, (profit - profit.mean()) / (profit.std() + 1e-30), pace)
        self._critic.learn(played)
        messages = played.sent.sum() / (played.left == 0).sum()
        self._shift -= 0.5 * np.log(np.clip(messages / budget, 0.2, 5))
        linear, gains = self._linear.frozen(), self._start.gains
        added = np.append(linear.weights[0], linear.biases[0] + self._shift + gains[-1])
        added[: len(gains) - 1] += gains[:-1]
        self.zeta = replace(self._start, gains=added, correction=self._deep.frozen())

    def _climb(self, terms: np.ndarray, before: np.ndarray, sent: np.ndarray, profit: np.ndarray, pace: float) -> None:
        """Make the decisions that paid more likely, but by no more than `CLIP`."""
        fixed, sign = before - (self._linear(terms) + self._deep(terms))[:, 0], 2.0 * sent - 1
        for _ in range(PASSES):
            for batch in np.array_split(self._rng.permutation(len(terms)), BATCHES):
                now = fixed[batch] + (self._linear(terms[batch]) + self._deep(terms[batch]))[:, 0]
                likelihood = eagerness(sign[batch] * now)
                ratio = likelihood / eagerness((sign * before)[batch])
                free = (ratio - 1) * np.sign(profit[batch]) < CLIP
                slope = -(free * profit[batch] * ratio * sign[batch] * (1 - likelihood))[:, None]
                self._linear.descend(slope, pace * RATE)
                self._deep.descend(slope, pace * RATE)


def eagerness(logarithm: np.ndarray) -> np.ndarray:
    """Return the chance that a hesitant sender with this log ζ sends."""
    return (1 + np.tanh(logarithm / (2 * HESITATION))) / 2


def _traced(values: np.ndarray, left: np.ndarray, factor: float) -> np.ndarray:
    """Add to each step's values those of the rest of its episode, each later one smaller by a factor."""
    sums, reach = values.astype(float), 1
    while reach <= left.max():  # Each pass doubles the steps that a sum covers.
        sums, reach = sums + factor**reach * (left >= reach)[:, None] * np.roll(sums, -reach, 0), 2 * reach
    return sums
