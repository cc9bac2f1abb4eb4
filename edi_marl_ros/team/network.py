"""Multi-layer perceptrons as plain arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from edi_marl_ros.arrays import Array, affine, library, relu, softmax
from edi_marl_ros.team.symmetry import Symmetry

Activation = Literal["relu", "tanh"]
Output = Literal["softmax", "clip", "linear"]


@dataclass(frozen=True, eq=False)
class Network:
    """Several perceptrons of one shape, evaluated in one matrix product.

    Weights are `(..., copy, inputs, outputs)` and biases `(..., copy, 1, outputs)`; leading axes, such as seeds, match
    the input's. Rows are dealt to the copies in turn. So `(world, robot, inputs)` meets one copy a robot or one for
    all, and `(world, inputs)` meets a whole population of prey.
    """

    weights: tuple[Array, ...]
    biases: tuple[Array, ...]
    activation: Activation = "relu"
    output: Output = "softmax"
    symmetry: Symmetry | None = None
    """If set, a linear output ignores the arena's symmetries and an action follows them."""

    @classmethod
    def from_layers(
        cls, *copies: Sequence[tuple[Array, Array]], activation: Activation = "relu", output: Output = "softmax"
    ) -> "Network":
        """Build from each copy's `(weight, bias)` pairs. Weights are `(outputs, inputs)`, as in `torch.nn.Linear`."""
        layers = list(zip(*copies, strict=True))
        weights = tuple(np.stack([np.asarray(weight, float).T for weight, _ in layer]) for layer in layers)
        biases = tuple(np.stack([np.asarray(bias, float)[None] for _, bias in layer]) for layer in layers)
        return cls(weights, biases, activation, output)

    @property
    def arrays(self) -> tuple[Array, ...]:
        """All weights and biases."""
        return self.weights + self.biases

    @property
    def copies(self) -> int:
        """How many perceptrons there are."""
        return int(self.weights[0].shape[-3])

    def map(self, change: Callable[[Array], Array]) -> "Network":
        """Return the network with `change` applied to every array."""
        return replace(self, weights=tuple(map(change, self.weights)), biases=tuple(map(change, self.biases)))

    def of(self, seat: int) -> "Network":
        """Return the one perceptron that serves a seat, for inputs that are single vectors."""
        copy = seat % self.copies
        return replace(
            self, weights=tuple(w[copy] for w in self.weights), biases=tuple(b[copy, 0] for b in self.biases)
        )

    def __call__(self, x: Array) -> Array:
        """Evaluate the network."""
        return self.squash(self.logits(x))

    def logits(self, x: Array) -> Array:
        """Evaluate all but the output function."""
        if self.symmetry is None:
            return self._deal(x)
        sector = self.symmetry.sector(x)
        y = self._deal(self.symmetry.fold(x, sector))
        return y if self.output == "linear" else self.symmetry.unfold(y, sector)

    def squash(self, logits: Array) -> Array:
        """Apply the output function."""
        if self.output == "softmax":
            return softmax(logits)
        return library(logits).clip(logits, 0.0, 1.0) if self.output == "clip" else logits

    def _deal(self, x: Array) -> Array:
        if self.weights[0].ndim == 2:
            return self._layers(x)
        lead = self.weights[0].shape[:-2]
        dealt = x.reshape(*lead[:-1], -1, self.copies, x.shape[-1]).swapaxes(-2, -3)
        y = self._layers(dealt.reshape(-1, *dealt.shape[-2:]))
        return y.reshape(*lead, *y.shape[-2:]).swapaxes(-2, -3).reshape(*x.shape[:-1], -1)

    def _layers(self, x: Array) -> Array:
        activate = relu if self.activation == "relu" else library(x).tanh
        x = affine(x, self.weights[0], self.biases[0])
        for weight, bias in zip(self.weights[1:], self.biases[1:], strict=True):
            x = affine(activate(x), weight, bias)
        return x
