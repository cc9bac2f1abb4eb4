"""The few spellings that let one function serve NumPy and torch alike."""

import sys
from functools import cache
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any
"""A NumPy array or a torch tensor, shaped `(..., robot, feature)` unless said otherwise."""


def library(x: Array) -> Any:
    """Return `numpy` or `torch`, whichever `x` belongs to."""
    return np if isinstance(x, (np.ndarray, np.generic)) else sys.modules["torch"]


def constant(values: tuple[Any, ...], like: Array) -> Array:
    """Return nested tuples as an array of the same kind as `like`. It is made once, so a CUDA graph may use it."""
    xp = library(like)
    return _constant(values, xp, like.dtype, None if xp is np else like.device)


@cache
def _constant(values: tuple[Any, ...], xp: Any, dtype: Any, device: Any) -> Array:
    return np.array(values, dtype) if xp is np else xp.tensor(values, dtype=dtype, device=device)


class Table:
    """A NumPy array that is copied once to each torch device that asks for it. Whole numbers stay whole."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = values
        self._tensors: dict[Any, Array] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self.values,)  # A model that comes back from a GPU must not bring its tensors.

    def like(self, x: Array) -> Array:
        """Return the values in the library of `x`."""
        if isinstance(x, np.ndarray):
            return self.values
        if (key := (x.dtype, x.device)) not in self._tensors:
            dtype = x.dtype if self.values.dtype.kind == "f" else None
            self._tensors[key] = library(x).tensor(self.values, dtype=dtype, device=x.device)
        return self._tensors[key]


def gather(x: Array, index: Array) -> Array:
    """Reorder the last axis, each row by its own index."""
    if isinstance(x, np.ndarray):
        return x[index] if x.ndim == 1 else np.take_along_axis(x, index, -1)
    return x.gather(-1, index)


def cast(mask: Array, like: Array) -> Array:
    """Return a mask as zeros and ones of the same type as `like`."""
    return mask.astype(like.dtype) if library(like) is np else mask.to(like.dtype)


def affine(x: Array, weight: Array, bias: Array) -> Array:
    """Return `x @ weight + bias`. The one leading axis of `x` stands for all leading axes of the weights."""
    if isinstance(x, np.ndarray):
        return x @ weight + bias
    return bias.flatten(0, -3).baddbmm(x, weight.flatten(0, -3))


def relu(scratch: Array) -> Array:
    """Return the positive part of an intermediate result, reusing its memory."""
    return np.maximum(scratch, 0.0, out=scratch) if isinstance(scratch, np.ndarray) else scratch.relu_()


def softmax(x: Array) -> Array:
    """Return the softmax over the last axis."""
    xp = library(x)
    weight = xp.exp(x - xp.amax(x, axis=-1, keepdims=True))
    return weight / weight.sum(axis=-1, keepdims=True)


def norm(vector: Array) -> Array:
    """Return the lengths of 2-D vectors."""
    square = vector * vector
    return library(vector).sqrt(square[..., 0] + square[..., 1])


def length(vector: Array) -> Array:
    """Return the lengths of vectors of any size."""
    return library(vector).sqrt((vector * vector).sum(axis=-1))


def flatten(x: Array) -> Array:
    """Merge the last two axes."""
    return x.reshape(*x.shape[:-2], -1)


def ring(x: Array) -> Array:
    """Show each robot the whole team, itself first: `ring(x)[..., i, k, :]` is `x[..., (i + k) % n, :]`."""
    xp = library(x)
    return xp.stack([xp.roll(x, -k, -2) for k in range(x.shape[-2])], -2)


def worlds_innermost(x: np.ndarray) -> np.ndarray:
    """Lay `(..., robot, feature)` out so that NumPy's inner loops run over the many worlds. Its shape is the same."""
    return np.moveaxis(np.ascontiguousarray(np.moveaxis(x, (-2, -1), (0, 1))), (0, 1), (-2, -1))
