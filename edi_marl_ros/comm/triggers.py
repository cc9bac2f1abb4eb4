"""Triggers: the rules that decide when a robot sends."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from edi_marl_ros import config
from edi_marl_ros.arrays import Array
from edi_marl_ros.errors import UserError
from edi_marl_ros.plugins import Registry
from edi_marl_ros.settings import Range

HEARTBEATS = Range(0, 1000)
LIMITS = {
    "periodic": Range(1, 10**6),
    "seeing": Range(1, 10**6),
    "random": Range(0, 1),
    "blocked": Range(0, 1),
    **dict.fromkeys(("delta", "predict", "near", "moved", "changed", "blocking", "news"), Range(0, 10**6)),
    **dict.fromkeys(("delta_xy", "near_xy"), Range(0, 10**6)),
}
BARE = ("always", "never")


class Sender(Protocol):
    """What the shipped triggers read of one sender, or of a batch of them."""

    step: Array
    chance: Array
    """A fresh uniform draw."""

    @property
    def phase(self) -> Array:
        """Its seat divided by the size of the team."""

    @property
    def age(self) -> Array:
        """Steps since it last sent."""

    @property
    def error(self) -> Array:
        """The distance between the truth and what it has led its teammates to believe."""

    @property
    def nearest(self) -> Array:
        """The distance to where it believes its nearest teammate to be."""

    @property
    def zeta(self) -> Array:
        """The value that the team is expected to lose if it stays silent."""


trigger: Registry[Callable[[Any, Array], Array]] = Registry("trigger")


@trigger
def learned(sender: Sender, threshold: Array) -> Array:
    """Send when silence would cost more than the threshold (Algorithm 7)."""
    return sender.zeta > threshold


@trigger
def always(sender: Sender, _: Array) -> Array:
    """Send at every step."""
    return sender.age >= 0


@trigger
def never(sender: Sender, _: Array) -> Array:
    """Stay silent."""
    return sender.age < 0


@trigger
def periodic(sender: Sender, period: Array) -> Array:
    """Send every `period` steps, the robots taking turns. The start is known, so nobody sends it."""
    return ((sender.step + period * sender.phase) % period < 1) & (sender.age > 0)


@trigger
def random(sender: Sender, probability: Array) -> Array:
    """Send by chance."""
    return sender.chance < probability


@trigger
def delta(sender: Sender, metres: Array) -> Array:
    """Send once teammates' estimate is this far off (send-on-delta)."""
    return sender.error > metres


@trigger
def predict(sender: Sender, metres: Array) -> Array:
    """Send as `delta` does, with the `line` estimator whichever the team has (dead reckoning)."""
    return sender.error > metres


@trigger
def near(sender: Sender, ratio: Array) -> Array:
    """Send once the error is this share of the distance to the nearest teammate."""
    return sender.error > ratio * sender.nearest


@dataclass(frozen=True)
class Trigger:
    """A rule and its one number."""

    rule: str = "always"
    value: Array = 0.0
    """A threshold, period or probability. In a batch it may differ by world."""
    heartbeat: int = 0
    """Send after this many silent steps whatever the rule says. 0 turns it off."""

    def __post_init__(self) -> None:
        HEARTBEATS.check("heartbeat", self.heartbeat)

    @classmethod
    def parse(cls, text: str, threshold: float | None = None, heartbeat: int = 0) -> "Trigger":
        """Read `delta:0.3` and the like. A bare `learned` takes `threshold`."""
        rule, _, number = (part.strip() for part in text.lower().partition(":"))
        trigger.check(rule)
        if rule in BARE and number:
            raise UserError(f"the trigger {rule} takes no number")
        if rule in LIMITS and not number:
            raise UserError(f"the trigger {rule} needs a number, as in {rule}:{LIMITS[rule].low or 0.3}")
        value = config.build(float, number, f"the number in {text!r}") if number else 0.0
        if rule == "learned" and not number and threshold is not None:
            value = threshold
        if rule in LIMITS:
            LIMITS[rule].check(f"the number in {text!r}", value)
        return cls(rule, value, heartbeat)

    def __str__(self) -> str:
        return self.rule if self.rule in BARE else f"{self.rule}:{self.value!r}".removesuffix(".0")

    def fires(self, sender: Sender) -> Array:
        """Return who sends."""
        fired = trigger[self.rule](sender, self.value)
        return fired | (sender.age >= self.heartbeat) if self.heartbeat else fired
