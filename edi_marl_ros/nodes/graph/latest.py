"""The last value heard on a topic, with its age."""

import math
from collections.abc import Callable
from typing import Generic, TypeVar

from edi_marl_ros.nodes.graph.poses import FRESH

T = TypeVar("T")


class Latest(Generic[T]):
    """A topic's last `value`, and the `time` on the clock `now` at which it came."""

    def __init__(self, value: T, now: Callable[[], float]) -> None:
        self.value, self.time, self._now = value, -math.inf, now

    def put(self, value: T) -> None:
        """Take a new value."""
        self.value = value
        self.time = self._now()  # Second, so that a bridge's driver thread never takes the old value for fresh.

    def fresh(self, seconds: float = FRESH) -> T | None:
        """Return the value if it is younger than this, and otherwise None."""
        return self.value if self._now() - self.time < seconds else None
