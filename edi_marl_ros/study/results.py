"""A study's measurements, looked up by seed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from edi_marl_ros.play.statistics import Estimate, over_seeds
from edi_marl_ros.study.tables import Row, distinct, select

NOT_RUN = "not run"
METHOD = (
    "Teams that are compared play the same opponents from the same starts. Figures are interquartile means "
    "over seeds with 95% percentile-bootstrap intervals, which run narrow with few seeds. Differences pair equal seeds."
)

BySeed = dict[int, float]


@dataclass(frozen=True)
class Results:
    """Rows with a `variant`, a `seed` and a `measure`."""

    rows: Sequence[Row]

    def where(self, **wanted: Any) -> "Results":
        """Keep the rows with the given values."""
        return Results(select(self.rows, **wanted))

    def values(self, key: str) -> list[Any]:
        """Return a column's distinct values."""
        return distinct(self.rows, key)

    def by_seed(self, summary: Callable[[list[Row]], float]) -> BySeed:
        """Reduce each seed's rows to a number."""
        return {seed: summary(select(self.rows, seed=seed)) for seed in self.values("seed")}

    def column(self, key: str = "thesis_score") -> BySeed:
        """Return each seed's mean of a column."""
        return self.by_seed(lambda rows: float(np.mean([row[key] for row in rows])))

    def series(self, x: str, y: str) -> tuple[list[float], np.ndarray]:
        """Return the values of `x` in order, and `y`'s estimates at them as rows of value, low and high."""
        levels = sorted(self.values(x))
        return levels, np.transpose([over_seeds([*self.where(**{x: level}).column(y).values()]) for level in levels])


def difference(first: BySeed, second: BySeed) -> BySeed:
    """Subtract seed by seed, for the seeds that both have."""
    return {seed: first[seed] - second[seed] for seed in first if seed in second}


def estimate(values: BySeed) -> Estimate | str:
    """Summarise over seeds, or say that there are none."""
    return over_seeds([*values.values()]) if values else NOT_RUN
