"""ζ for a team that is a black box: how much a message would matter, judged from what its sender knows."""

from dataclasses import dataclass, replace

import numpy as np

from edi_marl_ros.sparse.features import Features
from edi_marl_ros.sparse.knowledge import Knowledge
from edi_marl_ros.team.network import Network


@dataclass(frozen=True, eq=False)
class Zeta:
    """A network that predicts what a message does to each teammate's action, and what returns have made of that.

    ζ is 0 when teammates know the truth. Far outside the fitted data it follows send-on-delta instead.
    """

    features: Features
    network: Network
    """Maps a pair's inputs to the logarithm of the effect on the teammate, for one unit of error."""
    limits: np.ndarray
    """The least and the greatest of each input in the fitted data, `(2, input)`."""
    gains: np.ndarray
    """log ζ is the sum of the first `terms` times these, plus the last, plus the correction."""
    fallback: float
    """The error at which an agent sends when it is far outside the data."""
    correction: Network | None = None
    """Maps the `terms` to one number."""

    def __call__(self, known: Knowledge) -> np.ndarray:
        """Return each sender's ζ."""
        return np.exp(self.judge(known)[1])

    def judge(self, known: Knowledge) -> tuple[np.ndarray, np.ndarray]:
        """Return each sender's terms and its log ζ, which is infinite where the networks have no say."""
        low, high = self.limits
        inputs = self.features(known)[..., : len(low)]
        strange = (abs(inputs - (low + high) / 2) > 1.5 * (high - low) + 1e-4).any(-1)
        outside = (strange & known.present).any(-1) | (known.step > self.features.steps)
        terms, wrong = self.terms(inputs, known.present), known.error > 1e-4 * self.features.pace
        inside = np.where(wrong, np.minimum(self.logarithm(terms), 100), -np.inf)
        return terms, np.where(outside, np.where(known.error > self.fallback, np.inf, -np.inf), inside)

    def terms(self, inputs: np.ndarray, present: np.ndarray) -> np.ndarray:
        """Return `(..., sender, term)`: the logarithm of the effect on the team, then the inputs' means over it."""
        inputs = np.minimum(np.maximum(inputs, self.limits[0]), self.limits[1])
        each = self.network(inputs.reshape(-1, inputs.shape[-1])).reshape(*inputs.shape[:-1], -1)
        weights = present[..., None, :].astype(np.float32)
        effects = np.log(weights @ np.exp(np.minimum(each, 50)) + 1e-30) + inputs[..., :1, :1]
        return np.concatenate([effects, weights / np.maximum(weights.sum(-1, keepdims=True), 1) @ inputs], -1)[
            ..., 0, :
        ]

    def logarithm(self, terms: np.ndarray) -> np.ndarray:
        """Return log ζ for `(..., term)`."""
        linear = terms[..., : len(self.gains) - 1] @ self.gains[:-1] + self.gains[-1]
        if self.correction is None:
            return linear
        return linear + self.correction(terms.reshape(-1, terms.shape[-1])).reshape(linear.shape)

    def power(self, exponent: float) -> "Zeta":
        """Return ζ to a positive power."""
        if correction := self.correction:
            (*weights, weight), (*biases, bias) = correction.weights, correction.biases
            correction = replace(correction, weights=(*weights, exponent * weight), biases=(*biases, exponent * bias))
        return replace(self, gains=exponent * self.gains, correction=correction)
