"""How training tells of its progress."""

from collections.abc import Callable
from typing import NamedTuple


class Progress(NamedTuple):
    """Where a run stands. The stages are `policies`, `critic`, `zeta` and `practice`."""

    stage: str
    done: int
    total: int
    scalars: dict[str, float]


Report = Callable[[Progress], None]


def quiet(progress: Progress) -> None:
    """Ignore progress."""
