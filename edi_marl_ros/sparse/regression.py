"""Fitting a small network to positive amounts that are mostly zero."""

import numpy as np

from edi_marl_ros.sparse.perceptron import Perceptron
from edi_marl_ros.team.network import Network

WIDTHS, BATCH, RATE, SPARSITY = (64, 32), 256, 0.005, 0.2


def regress(inputs: np.ndarray, offset: np.ndarray, labels: np.ndarray, updates: int, seed: int) -> Network:
    """Return a network for which `exp(network(inputs) + offset)` is proportional to the expected labels.

    The loss is Poisson's. A group lasso (Yuan and Lin, 2006) shrinks the weights of inputs that do not help.

    Args:
        inputs: `(sample, input)`.
        offset: `(sample,)`.
        labels: `(sample,)`, none negative.
        updates: How many batches to learn from.
        seed: Fixes the first weights and the batches.
    """
    rng, offset, labels = np.random.default_rng(seed), offset - np.log(np.exp(offset).mean()), labels / labels.mean()
    network = Perceptron(inputs, (*WIDTHS, 1), rng)
    for update in range(1, updates + 1):
        batch, rate = rng.integers(len(inputs), size=BATCH), RATE * min(1, 2 - 2 * update / updates)
        expected = np.exp(np.minimum(network(inputs[batch]) + offset[batch, None], 8))
        network.descend(expected - labels[batch, None], rate)
        first = network.weights[0]
        first *= np.maximum(1 - rate * SPARSITY / (np.linalg.norm(first, axis=1, keepdims=True) + 1e-12), 0.5)
    return network.frozen()
