"""Telling the user about datagrams that a radio has dropped."""

import time
from collections import Counter
from collections.abc import Callable

GAP = 10.0
"""The fewest seconds between two reports."""


class DropReport:
    """Passes the counts in `dropped` to `say` when they have changed, but at most once in `GAP`."""

    def __init__(self, dropped: Counter[str], say: Callable[[str], None]) -> None:
        self._dropped, self._say, self._told, self._due = dropped, say, 0, 0.0

    def update(self) -> None:
        """Report, if that is due."""
        if time.monotonic() >= self._due and self._dropped.total() != self._told:
            self._told, self._due = self._dropped.total(), time.monotonic() + GAP
            self._say("datagrams dropped so far: " + ", ".join(f"{n} {why}" for why, n in self._dropped.items()))
