"""What an agent knows when it decides whether to send."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from edi_marl_ros.arrays import length
from edi_marl_ros.comm.belief import FIELD_RULES, Belief, Estimator
from edi_marl_ros.comm.fields import Field, Schema
from edi_marl_ros.comm.triggers import Sender, trigger
from edi_marl_ros.errors import UserError


@dataclass
class Knowledge:
    """All that a trigger may read, as `(..., agent, ...)`. An agent's rows hold nothing that it has not seen or heard.

    Wherever a place is needed, the first two values of a shared vector are taken as x and y.
    """

    step: int
    seat: np.ndarray
    """Its place in the list of agents."""
    chance: np.ndarray
    """A fresh uniform draw."""
    truth: np.ndarray
    """The vector that it would send."""
    motion: np.ndarray
    """How that vector has changed since the last step."""
    belief: Belief
    present: np.ndarray
    """Which of the other seats hold a teammate, in `ring` order."""
    estimator: Estimator
    observe: Callable[[], list[np.ndarray]]
    """Returns each agent's patched observation as a vector."""
    worth: Callable[["Knowledge"], np.ndarray] | None
    """The fitted ζ, if there is one."""

    @staticmethod
    def stacked(each: Sequence["Knowledge"]) -> "Knowledge":
        """Join the same step of several episodes, along a new first axis."""
        names = ("chance", "truth", "motion", "present")
        arrays: dict[str, Any] = {name: np.array([getattr(known, name) for known in each]) for name in names}
        belief = Belief(*map(np.array, zip(*(known.belief for known in each), strict=True)))
        return replace(each[0], **arrays, belief=belief, observe=lambda: [x for known in each for x in known.observe()])

    @cached_property
    def believed(self) -> np.ndarray:
        """Everyone's estimated vector, `(..., agent, sender, value)`, its own first."""
        return predict(self.estimator, self.belief, self.step)

    @property
    def phase(self) -> np.ndarray:
        """Its seat divided by the number of seats."""
        return self.seat / self.belief.last.shape[-2]

    @cached_property
    def age(self) -> np.ndarray:
        """Steps since it last sent."""
        return self.belief.age(self.step)[..., 0]

    @cached_property
    def error(self) -> np.ndarray:
        """The distance between its vector and what it has led its teammates to believe."""
        return length(self.truth - self.believed[..., 0, :])

    @property
    def error_xy(self) -> np.ndarray:
        """The same distance, for its position alone."""
        return length(self.truth[..., :2] - self.believed[..., 0, :2])

    @cached_property
    def nearest(self) -> np.ndarray:
        """The distance to where it believes its nearest teammate to be."""
        apart = length(self.believed[..., 1:, :2] - self.truth[..., None, :2])
        return apart.min(-1, where=self.present, initial=1e9)

    @property
    def zeta(self) -> np.ndarray:
        """How much its message would matter now."""
        if self.worth is None:
            raise UserError("the trigger `learned` needs a ζ-network; pass what fit_trigger returns")
        return self.worth(self)


@trigger
def delta_xy(sender: Sender, metres: np.ndarray) -> np.ndarray:
    """Send as `delta` does, but by the error in position alone. In a task, that is the only error."""
    return (sender.error_xy if isinstance(sender, Knowledge) else sender.error) > metres


@trigger
def near_xy(sender: Sender, ratio: np.ndarray) -> np.ndarray:
    """Send as `near` does, but by the error in position alone."""
    return delta_xy(sender, ratio * sender.nearest)


def predict(estimator: Estimator, belief: Belief, step: int) -> np.ndarray:
    """Return the estimated vectors at a step."""
    return estimator.predict(belief, step, _schema(estimator.rule, belief.last.shape[-1] - 1))


@cache
def _schema(rule: str, size: int) -> Schema:
    """Say how an estimator reads a shared vector: as a whole, or as x and y followed by a velocity or a goal."""
    if rule not in FIELD_RULES:
        return Schema((Field("vector", "scalar", (size,)),))
    if size < 4:
        raise UserError(f"the estimator {rule} needs shared vectors that begin with x, y and the {rule}'s x and y")
    return Schema((Field("position", "point", (2,)), Field(rule, "vector", (2,)), Field("rest", "scalar", (size - 4,))))
