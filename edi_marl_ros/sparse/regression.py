"""Fitting a small network to positive amounts, in NumPy."""

from itertools import pairwise

import numpy as np

from edi_marl_ros.team.network import Network

WIDTHS, BATCH, RATE, DECAY, SPARSITY = (64, 32), 256, 0.005, 0.05, 0.2


def regress(inputs: np.ndarray, offset: np.ndarray, labels: np.ndarray, updates: int, seed: int) -> Network:
    """Return a network for which `exp(network(inputs) + offset)` is proportional to the expected labels.

    The loss is Poisson's, which suits labels that are mostly zero, and the optimiser is AdamW. A group lasso shrinks
    the weights of inputs that do not help.

    Args:
        inputs: `(sample, input)`.
        offset: `(sample,)`.
        labels: `(sample, output)`, none negative.
        updates: How many batches to learn from.
        seed: Fixes the first weights and the batches.
    """
    rng, mean, spread = np.random.default_rng(seed), inputs.mean(0, float), inputs.std(0, float)
    scale = np.where(spread > 1e-6 * abs(mean), 1 / (spread + 1e-30), 0).astype(np.float32)
    inputs, offset = (inputs - mean.astype(np.float32)) * scale, offset - np.log(np.exp(offset).mean())
    labels = (labels / labels.mean(0)).astype(np.float32)
    weights = [
        rng.standard_normal((wide, narrow), np.float32) / wide**0.5
        for wide, narrow in pairwise((inputs.shape[1], *WIDTHS, labels.shape[1]))
    ]
    weights[-1] *= 0.1
    biases = [np.zeros_like(weight[0]) for weight in weights]
    moments = [(np.zeros_like(array), np.zeros_like(array)) for array in weights + biases]
    for update in range(1, updates + 1):
        batch = rng.integers(len(inputs), size=BATCH)
        gradients = _gradients(weights, biases, inputs[batch], offset[batch], labels[batch])
        rate = RATE * min(1, 2 - 2 * update / updates) * (1 - 0.99**update) ** 0.5
        for array, gradient, (first, second) in zip(weights + biases, gradients, moments, strict=True):
            first += 0.1 * (gradient + 1e-12 - first)  # The constants keep the moments clear of slow denormals.
            second += 0.01 * (gradient * gradient + 1e-16 - second)
            array -= rate * (first / np.sqrt(second) + DECAY * array)
        weights[0] *= np.maximum(1 - rate * SPARSITY / np.linalg.norm(weights[0], axis=1, keepdims=True), 0.5)
    weights[0] *= scale[:, None]
    biases[0] -= mean @ weights[0]
    return Network(tuple(weights), tuple(biases), output="linear")


def _gradients(
    weights: list[np.ndarray], biases: list[np.ndarray], inputs: np.ndarray, offset: np.ndarray, labels: np.ndarray
) -> list[np.ndarray]:
    """Return the loss's gradient for each weight, then for each bias."""
    layers = [inputs]
    for weight, bias in zip(weights[:-1], biases, strict=False):
        layers.append(np.maximum(layers[-1] @ weight + bias, 0))
    errors = [(np.exp(np.minimum(layers[-1] @ weights[-1] + biases[-1] + offset[:, None], 8)) - labels) / len(labels)]
    for weight, layer in zip(weights[:0:-1], layers[:0:-1], strict=True):
        errors.insert(0, errors[0] @ weight.T * (layer > 0))
    return [layer.T @ error for layer, error in zip(layers, errors, strict=True)] + [error.sum(0) for error in errors]
