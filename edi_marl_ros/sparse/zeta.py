"""ζ for a team that is a black box: how much a message would matter, judged from what its sender knows."""

from dataclasses import dataclass

import numpy as np

from edi_marl_ros.sparse.features import GENERAL, Features
from edi_marl_ros.sparse.knowledge import Knowledge
from edi_marl_ros.team.network import Network


@dataclass(frozen=True, eq=False)
class Zeta:
    """A network that predicts what a message does to each teammate, and gains that weigh it against general inputs.

    ζ is 0 when teammates know the truth. Far outside the fitted data it follows send-on-delta instead.
    """

    features: Features
    network: Network
    """Gives the logarithm of each predicted effect, for one unit of error."""
    limits: np.ndarray
    """The least and the greatest of each input in the fitted data, `(2, input)`."""
    gains: np.ndarray
    """log ζ is the sum of the `terms` times these, plus the last."""
    fallback: float
    """The error at which an agent sends when it is far outside the data."""

    def __call__(self, known: Knowledge) -> np.ndarray:
        """Return each sender's ζ."""
        inputs, (low, high) = self.features(known), self.limits
        strange = (abs(inputs - (low + high) / 2) > 1.5 * (high - low) + 1e-4).any(-1)
        outside = (strange & known.present).any(-1) | (known.step > self.features.steps)
        logarithm = (self.terms(inputs, known.present) * self.gains[..., :-1]).sum(-1) + self.gains[..., -1]
        inside = np.where(known.error > 1e-4 * self.features.pace, np.exp(np.minimum(logarithm, 100)), 0)
        return np.where(outside, np.where(known.error > self.fallback, np.inf, 0), inside)

    def terms(self, inputs: np.ndarray, present: np.ndarray) -> np.ndarray:
        """Return the logarithm of each effect on the whole team, then the general inputs, as `(..., sender, term)`."""
        inputs = np.minimum(np.maximum(inputs, self.limits[0]), self.limits[1])
        each = self.network(inputs.reshape(-1, inputs.shape[-1])).reshape(*inputs.shape[:-1], -1)
        effects = (np.exp(np.minimum(each, 50)) * present[..., None]).sum(-2)
        return np.concatenate([np.log(effects + 1e-30) + inputs[..., 0, :1], inputs[..., 0, :GENERAL]], -1)
