"""The few spellings that let one function serve NumPy and torch alike."""

import sys
from collections.abc import Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import as_strided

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
    robots, twice = x.shape[-2], library(x).concatenate([x, x[..., :-1, :]], -2)
    if not isinstance(x, np.ndarray):
        return twice.unfold(-2, robots, 1).swapaxes(-1, -2)
    *lead, row, column = twice.strides
    return as_strided(twice, (*x.shape[:-1], robots, x.shape[-1]), (*lead, row, row, column), writeable=False)


def rows(x: Array, index: Array) -> Array:
    """Pick rows of `(..., row, feature)` by `(..., pick)`. Leading axes broadcast."""
    if isinstance(x, np.ndarray) and x.shape[:-2] == index.shape[:-1]:  # Whole rows are copied several times faster.
        first = np.arange(0, x[..., 0].size, x.shape[-2]).reshape(*x.shape[:-2], 1)
        return x.reshape(-1, x.shape[-1]).take(first + index, 0)
    along = np.take_along_axis if isinstance(x, np.ndarray) else library(x).take_along_dim
    return along(x, index[..., None], -2)


def smallest(x: Array, count: int) -> Array:
    """Return where the `count` smallest values of the last axis are, smallest first. If too few, the last repeats."""
    order = x.argsort(-1)[..., :count]
    return library(x).concatenate([order, *[order[..., -1:]] * (count - order.shape[-1])], -1)


def nearest(points: Array, position: Array, count: int) -> Array:
    """Return the `count` nearest of `(..., point, 2)` to each of `(..., robot, 2)`, as `(..., robot, count, 2)`.

    The nearest comes first. If there are too few points, the farthest repeats.
    """
    points = points[..., None, :, :]
    return rows(points, smallest(norm(points - position[..., None, :]), count))


def to_numpy(x: Array) -> np.ndarray:
    """Return values as a NumPy array."""
    return np.asarray(x) if library(x) is np else x.detach().cpu().numpy()


def converted(values: np.ndarray, other: Array) -> Array:
    """Return NumPy values as an array of the same kind as `other`."""
    return values if isinstance(other, np.ndarray) else other.new_tensor(values)


def worlds_innermost(x: np.ndarray) -> np.ndarray:
    """Lay `(..., robot, feature)` out so that NumPy's inner loops run over the many worlds. Its shape is the same."""
    *worlds, robot, feature = range(x.ndim)
    return np.ascontiguousarray(x.transpose(robot, feature, *worlds)).transpose(*range(2, x.ndim), 0, 1)


def single(x: Array) -> Array:
    """Round values to float32, as a message's bytes do, but keep their type."""
    return x.astype(np.float32).astype(x.dtype) if library(x) is np else x.float().to(x.dtype)


def stack(parts: Sequence[Array], axis: int = -1) -> Array:
    """Join arrays on a new axis, counted from the end. In NumPy each stays in one piece, to keep `worlds_innermost`."""
    xp = library(parts[0])
    if xp is not np or parts[0].ndim < 2:
        return xp.stack(parts, axis)
    order = [*range(1, parts[0].ndim + 1)]
    order.insert(len(order) + 1 + axis, 0)
    return np.stack(parts).transpose(order)


def keep_freed_memory() -> None:
    """Free one large block. After that, glibc stops handing each step's memory back to the kernel."""
    np.empty(4_000_000)
