"""Turning what the user's functions return into rows of numbers, and back."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np

from edi_marl_ros.errors import UserError

Share = Callable[[Any, Any], Any]
"""`share(agent, observation)` returns the vector that the agent would broadcast, or None if it is not in the team."""
Patch = Callable[[Any, Any, dict[Any, np.ndarray]], Any]
"""`patch(agent, observation, believed)` returns the observation with `{teammate: vector}` in place of the truth."""


def flat(value: Any) -> np.ndarray:
    """Return the numbers of an observation, which may nest arrays in dictionaries and tuples, as one vector."""
    if isinstance(value, Mapping):
        value = tuple(value[key] for key in sorted(value))
    if isinstance(value, tuple):
        return np.concatenate([np.empty(0), *map(flat, value)])
    return np.empty(0) if isinstance(value, str) else np.array(value, float).ravel()


def rows(vectors: Sequence[np.ndarray], width: int) -> np.ndarray:
    """Stack vectors, cutting each to `width` or filling it up with zeros."""
    table = np.zeros((len(vectors), width))
    for row, vector in zip(table, vectors, strict=True):
        row[: len(vector)] = vector[:width]
    return table


def checked(agent: Any, shared: Any, size: int | None = None) -> np.ndarray:
    """Return what an agent shares as a vector of finite numbers, of `size` if that is known."""
    try:
        vector = np.array(shared, float).ravel()
    except (TypeError, ValueError):
        vector = np.empty(0)
    if not len(vector) or not np.isfinite(vector).all():
        raise UserError(f"{agent} must share a vector of finite numbers, not {shared!r}")
    if size not in (None, len(vector)):
        raise UserError(f"{agent} shared {size} numbers before, and now {len(vector)}")
    return vector


def patched(patch: Patch, agent: Any, observation: Any, believed: dict[Any, np.ndarray]) -> Any:
    """Call `patch` on a copy of the observation. The result has the observation's shape and types."""
    return _like(observation, patch(agent, copied(observation), believed), agent)


def copied(value: Any) -> Any:
    """Return a deep copy, quickly for arrays and dictionaries of them."""
    if type(value) is dict:
        return {key: copied(part) for key, part in value.items()}
    return value.copy() if isinstance(value, np.ndarray) else deepcopy(value)


def _like(original: Any, new: Any, agent: Any) -> Any:
    if type(original) is type(new) is np.ndarray and (original.shape, original.dtype) == (new.shape, new.dtype):
        return new
    if new is None:
        raise UserError(f"patch returned None for {agent}; it must return the observation")
    if (expected := _form(original)) != (found := _form(new)):
        raise UserError(f"patch changed the shape of {agent}'s observation from {expected} to {found}")
    if isinstance(original, Mapping):
        return {key: _like(part, new[key], agent) for key, part in original.items()}
    if isinstance(original, tuple):
        return tuple(_like(*parts, agent) for parts in zip(original, new, strict=True))
    return np.asarray(new, original.dtype) if isinstance(original, np.ndarray) else new


def _form(value: Any) -> Any:
    if isinstance(value, Mapping):
        return set(value)
    return (len(value),) if isinstance(value, tuple) else np.shape(value)
