"""What robots know of each other from messages alone, and how they fill the silence between two."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from edi_marl_ros import config
from edi_marl_ros.arrays import Array, at_least, at_most, choose, join, length, relu, ring
from edi_marl_ros.comm.fields import Schema
from edi_marl_ros.errors import UserError, check_known
from edi_marl_ros.settings import Range

SPEEDS = Range(0, 100)
FIELD_RULES = {"velocity": "SECONDS_A_STEP", "goal": "METRES_A_STEP"}
"""The estimators that read a field of their own name, each with the meaning of the number that it takes."""
ESTIMATORS = ", ".join(["hold", "line", *map(":".join, FIELD_RULES.items())])
"""How each estimator is written."""


class Belief(NamedTuple):
    """The last two messages that each receiver has from each sender, as `(..., receiver, sender, value)`.

    The last value of each is the step at which it was sent. Senders are in `ring` order. The first is the receiver
    itself, which thereby remembers what it sent. One robot's belief lacks the receiver axis.
    """

    last: Array
    before: Array

    @classmethod
    def at_start(cls, values: Array) -> "Belief":
        """Begin with all robots knowing each other's `(..., robot, value)`, as if sent at step 0."""
        known = ring(stamp(values, 0))
        return cls(known, known)

    def hear(self, delivered: Array, stamped: Array) -> "Belief":
        """Take in the `stamp`ed messages that a `(..., receiver, sender)` mask delivers."""
        mask = delivered[..., None]
        return Belief(choose(mask, stamped, self.last), choose(mask, self.last, self.before))

    def age(self, step: Array) -> Array:
        """Return the steps since each message was sent. One from a teammate who is ahead counts as new."""
        return relu(step - self.last[..., -1])


def stamp(values: Array, step: Array) -> Array:
    """Append the step to messages' values."""
    return join([values, 0 * values[..., :1] + step])


@dataclass(frozen=True)
class Estimator:
    """How a message's first field is taken to move after it was sent. Its other fields are held.

    `hold` keeps it still, `line` follows the line through the last two messages, `velocity` moves it at the message's
    field `velocity`, and `goal` moves it towards the field `goal`. The sender predicts itself in the same way, so it
    knows how wrong its teammates are.
    """

    rule: str = "hold"
    speed: float = 0.0
    """For `goal`, the distance covered in one step. For `velocity`, the seconds that a step lasts."""

    @classmethod
    def parse(cls, text: str) -> "Estimator":
        """Read `hold`, `line`, `velocity:0.25` or `goal:0.11`."""
        rule, _, number = (part.strip() for part in text.lower().partition(":"))
        check_known("estimator", [rule], ("hold", "line", *FIELD_RULES))
        if bool(number) != (rule in FIELD_RULES):
            raise UserError(f"an estimator is one of {ESTIMATORS}, not {text!r}")
        speed = config.build(float, number or 0, f"the number in {text!r}")
        SPEEDS.check(f"the number in {text!r}", speed)
        return cls(rule, speed)

    def __str__(self) -> str:
        return f"{self.rule}:{self.speed!r}" if self.rule in FIELD_RULES else self.rule

    def check(self, schema: Schema) -> None:
        """Refuse messages that lack what this estimator reads."""
        shapes = {field.name: field.shape for field in schema.fields[1:]}
        if self.rule in FIELD_RULES and shapes.get(self.rule) != schema.fields[0].shape:
            raise UserError(f"the estimator {self} needs messages that carry one x and y named `{self.rule}`")

    def predict(self, belief: Belief, step: Array, schema: Schema, limit: float = math.inf) -> Array:
        """Return each sender's believed values at a step, `(..., sender, value)`. A line ends at ± `limit`."""
        held, width = belief.last[..., :-1], schema.fields[0].size
        if self.rule == "hold":
            return held
        start, age = held[..., :width], belief.age(step)[..., None]
        if self.rule == "line":
            change = belief.last - belief.before
            rate = change[..., :width] / at_least(change[..., -1:], 1.0)
            moved = (start + rate * age).clip(-limit, limit)
        elif self.rule == "velocity":
            moved = (start + held[..., schema.columns["velocity"]] * (self.speed * age)).clip(-limit, limit)
        else:
            way = held[..., schema.columns["goal"]] - start
            moved = start + way * at_most(self.speed * age / at_least(length(way), 1e-9)[..., None], 1.0)
        return moved if width == schema.size else join([moved, held[..., width:]])
