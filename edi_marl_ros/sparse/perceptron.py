"""Training small networks in NumPy, so that a fit needs no torch."""

from itertools import pairwise

import numpy as np

from edi_marl_ros.team.network import Network

DECAY = 0.05


class Perceptron:
    """A network of rectified layers, trained by AdamW (Loshchilov and Hutter, 2019). Its first outputs are 0.

    Args:
        sample: Typical inputs `(sample, input)`, by which all later ones are standardised.
        widths: The width of each layer, the outputs last.
        rng: Draws the first weights.
    """

    def __init__(self, sample: np.ndarray, widths: tuple[int, ...], rng: np.random.Generator) -> None:
        mean, spread = sample.mean(0, float), sample.std(0, float)
        self._mean = mean.astype(np.float32)
        self._scale = np.where(spread > 1e-6 * abs(mean) + 1e-20, 1 / (spread + 1e-30), 0).astype(np.float32)
        shapes = pairwise((sample.shape[1], *widths))
        self.weights = [rng.standard_normal(shape, np.float32) / shape[0] ** 0.5 for shape in shapes]
        self.weights[-1] *= 0
        self._biases = [np.zeros_like(weight[0]) for weight in self.weights]
        self._moments = [(np.zeros_like(array), np.zeros_like(array)) for array in self.weights + self._biases]
        self._updates = 0

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """Return `(sample, output)`, and keep the layers for `descend`."""
        self._layers = [(inputs - self._mean) * self._scale]
        for weight, bias in zip(self.weights[:-1], self._biases, strict=False):
            self._layers.append(np.maximum(self._layers[-1] @ weight + bias, 0))
        return self._layers[-1] @ self.weights[-1] + self._biases[-1]

    def descend(self, slope: np.ndarray, rate: float) -> None:
        """Take one step, given the slope of the loss at each of the last call's outputs."""
        slopes = [slope.astype(np.float32) / len(slope)]
        for weight, layer in zip(self.weights[:0:-1], self._layers[:0:-1], strict=True):
            slopes.insert(0, slopes[0] @ weight.T * (layer > 0))
        gradients = [layer.T @ at for layer, at in zip(self._layers, slopes, strict=True)] + [
            at.sum(0) for at in slopes
        ]
        self._updates += 1
        rate = float(rate * (1 - 0.99**self._updates) ** 0.5)
        for array, gradient, (first, second) in zip(self.weights + self._biases, gradients, self._moments, strict=True):
            first += 0.1 * (gradient + 1e-12 - first)  # The constants keep the moments clear of slow denormals.
            second += 0.01 * (gradient * gradient + 1e-16 - second)
            array -= rate * (first / np.sqrt(second) + DECAY * array)

    def frozen(self) -> Network:
        """Return a copy that takes the inputs as they come."""
        weights, biases = [weight.copy() for weight in self.weights], [bias.copy() for bias in self._biases]
        weights[0] *= self._scale[:, None]
        biases[0] -= self._mean @ weights[0]
        return Network(tuple(weights), tuple(biases), output="linear")
