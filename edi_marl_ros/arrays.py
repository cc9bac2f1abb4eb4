"""Array functions that take NumPy arrays and torch tensors alike, so that the simulation is written only once.

NumPy is slow when its inner loop runs over a short axis, such as x and y. So batches are kept in Fortran order, where
that loop runs over the worlds, and the functions here preserve it. The order changes the speed, never the meaning.
"""

import math
import sys
from collections.abc import Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any
"""A NumPy array or a torch tensor, shaped `(..., robot, feature)` unless said otherwise."""
IN_NUMPY = (np.ndarray, np.generic)
FEW = 1000
"""Below this many numbers, `maximum` is quicker than `clip`, which costs more to call and a third as much to run."""
ZERO = np.zeros(())
"""NumPy converts a Python number anew in each call, which is a good part of one robot's time."""


def library(x: Array) -> Any:
    """Return `numpy` or `torch`, whichever `x` belongs to."""
    return np if isinstance(x, IN_NUMPY) else sys.modules["torch"]


def constant(values: tuple[Any, ...], like: Array) -> Array:
    """Return nested tuples as an array of the same kind as `like`. It is made once, so a CUDA graph may use it."""
    xp = library(like)
    return _constant(values, xp, like.dtype, None if xp is np else like.device)


@cache
def _constant(values: tuple[Any, ...], xp: Any, dtype: Any, device: Any) -> Array:
    return np.array(values, dtype) if xp is np else xp.tensor(values, dtype=dtype, device=device)


class Table:
    """A NumPy array that is converted once to each type and device that asks for it. Whole numbers stay whole."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = values
        self._converted: dict[Any, Array] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self.values,)  # A model that comes back from a GPU must not bring its tensors.

    def like(self, x: Array) -> Array:
        """Return the values as an array of the same kind as `x`."""
        in_numpy = isinstance(x, np.ndarray)
        if (key := x.dtype if in_numpy else (x.dtype, x.device)) not in self._converted:
            dtype = x.dtype if self.values.dtype.kind == "f" else None
            if in_numpy:
                self._converted[key] = np.asarray(self.values, dtype)
            else:
                self._converted[key] = library(x).tensor(self.values, dtype=dtype, device=x.device)
        return self._converted[key]


def gather(x: Array, index: Array) -> Array:
    """Reorder the last axis, each row by its own index."""
    if not isinstance(x, np.ndarray):
        return x.gather(-1, index)
    if x.ndim == 1:
        return x[index]
    return x.ravel().take(index + np.arange(0, x.size, x.shape[-1]).reshape(*x.shape[:-1], 1))


def choose(mask: Array, chosen: Array, otherwise: Array) -> Array:
    """Return `where(mask, chosen, otherwise)`. NumPy is slow at it, so it is spared if all are chosen."""
    if isinstance(mask, np.ndarray) and chosen.shape == otherwise.shape and np.count_nonzero(mask) == mask.size:
        return chosen
    return library(otherwise).where(mask, chosen, otherwise)


def least(x: Array) -> Array:
    """Return the minimum over the last axis, as `(..., 1)`."""
    return np.minimum.reduce(x, -1, keepdims=True) if isinstance(x, np.ndarray) else x.amin(-1, keepdim=True)


def cast(mask: Array, like: Array) -> Array:
    """Return a mask as zeros and ones of the same type as `like`."""
    return mask.astype(like.dtype) if isinstance(like, IN_NUMPY) else mask.to(like.dtype)


def affine(x: Array, weight: Array, bias: Array) -> Array:
    """Return `x @ weight + bias`. The one leading axis of `x` stands for all leading axes of the weights."""
    if not isinstance(x, np.ndarray):
        return bias.flatten(0, -3).baddbmm(x, weight.flatten(0, -3))
    product = x.dot(weight) if x.ndim == 1 else x @ weight  # For one robot, `dot` takes half the time.
    product += bias
    return product


def at_least(x: Array, low: float) -> Array:
    """Raise values to a limit."""
    return np.maximum(x, low) if isinstance(x, IN_NUMPY) and x.size < FEW else x.clip(low, math.inf)


def at_most(x: Array, high: float) -> Array:
    """Lower values to a limit."""
    return np.minimum(x, high) if isinstance(x, IN_NUMPY) and x.size < FEW else x.clip(-math.inf, high)


def relu(scratch: Array) -> Array:
    """Return the positive part of an intermediate result, reusing its memory."""
    if not isinstance(scratch, np.ndarray):
        # A slope of 0 gives the same values and gradients, and on a CPU its backward pass is several times faster.
        return library(scratch).nn.functional.leaky_relu_(scratch, 0.0) if scratch.requires_grad else scratch.relu_()
    return scratch.clip(0.0, math.inf, out=scratch) if scratch.size > FEW else np.maximum(scratch, ZERO, out=scratch)


def softmax(x: Array) -> Array:
    """Return the softmax over the last axis."""
    if not isinstance(x, np.ndarray):
        weight = (x - x.amax(-1, keepdim=True)).exp()
        return weight / weight.sum(-1, keepdim=True)
    if x.ndim == 1:  # For one robot, Python's own `max` and `sum` are quicker.
        weight = np.exp(x - max(x.tolist()))
        return weight / sum(weight.tolist())
    columns = np.ascontiguousarray(x.T)
    weight = np.exp(columns - np.maximum.reduce(columns))
    return (weight / np.add.reduce(weight)).T


def norm(vector: Array) -> Array:
    """Return the lengths of 2-D vectors."""
    square = vector * vector
    if square.ndim == 1 and isinstance(square, np.ndarray):
        return np.sqrt(square[0] + square[1])  # Scalars are quicker than arrays without axes.
    return library(vector).sqrt(square[..., 0] + square[..., 1])


def length(vector: Array) -> Array:
    """Return the lengths of vectors of any size."""
    return library(vector).sqrt((vector * vector).sum(axis=-1))


def flatten(x: Array) -> Array:
    """Merge the last two axes, as `reshape` would."""
    if isinstance(x, np.ndarray) and x.ndim > 2:
        return x.swapaxes(-1, -2).reshape(*x.shape[:-2], -1, order="F")
    return x.reshape(*x.shape[:-2], -1)


def ring(x: Array) -> Array:
    """Show each robot the whole team, itself first: `ring(x)[..., i, k, :]` is `x[..., (i + k) % n, :]`."""
    if isinstance(x, np.ndarray):
        return x.T.take(_ring_order(x.shape[-2]), 1).T
    return library(x).concatenate([x, x[..., :-1, :]], -2).unfold(-2, x.shape[-2], 1).swapaxes(-1, -2)


@cache
def _ring_order(robots: int) -> np.ndarray:
    return (np.arange(robots)[:, None] + np.arange(robots)) % robots


def rows(x: Array, index: Array) -> Array:
    """Pick rows of `(..., row, feature)` by `(..., pick)`. Leading axes broadcast."""
    if isinstance(x, np.ndarray) and x.shape[:-2] == index.shape[:-1]:  # One flat index is several times faster.
        within = np.arange(math.prod(x.shape[:-2])).reshape(index.T.shape[1:])
        return x.T.reshape(x.shape[-1], -1).take(within + within.size * index.T, 1).T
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


def single(x: Array) -> Array:
    """Round values to float32, as a message's bytes do, but keep their type."""
    return x.astype(np.float32).astype(x.dtype) if library(x) is np else x.float().to(x.dtype)


def spread(x: Array, shape: tuple[int, ...]) -> Array:
    """Return `broadcast_to(x, shape)`, at no cost if it has that shape."""
    return x if x.shape == shape else library(x).broadcast_to(x, shape)


def in_order(x: Array) -> Array:
    """Return the same values, and in NumPy lay them out in Fortran order."""
    return np.asarray(x, order="F") if isinstance(x, np.ndarray) else x


def join(parts: Sequence[Array], axis: int = -1) -> Array:
    """Concatenate arrays along an axis, counted from the end."""
    if not isinstance(parts[0], np.ndarray):
        return library(parts[0]).concatenate(parts, axis)
    if parts[0].ndim == 1:
        return np.concatenate(parts)
    return np.concatenate([part.T for part in parts], -1 - axis).T


def rolled(x: Array, shift: int, axis: int = -1) -> Array:
    """Return `roll(x, shift, axis)`, which NumPy is slow to work out. The axis is counted from the end."""
    if isinstance(x, np.ndarray):
        return x.T.take(_ring_order(x.shape[axis])[-shift], -1 - axis).T
    return x.roll(shift, axis)


def stack(parts: Sequence[Array], axis: int = -1) -> Array:
    """Join arrays of one shape on a new axis, counted from the end."""
    if (xp := library(parts[0])) is not np:
        return xp.stack(parts, axis)
    joined = np.array([part.T for part in parts]).T
    return joined if axis == -1 else np.asfortranarray(np.moveaxis(joined, -1, axis))


def keep_freed_memory() -> None:
    """Free one large block. After that, glibc stops handing each step's memory back to the kernel."""
    np.empty(4_000_000)
