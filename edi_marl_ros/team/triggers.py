"""Triggers: the rules that decide when a predator sends its position."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from edi_marl_ros import config
from edi_marl_ros.arrays import Array, library, norm
from edi_marl_ros.errors import UserError
from edi_marl_ros.plugins import Registry
from edi_marl_ros.settings import Range
from edi_marl_ros.team.network import Network
from edi_marl_ros.team.observation import View, staleness

HEARTBEATS = Range(0, 1000)
LIMITS = {"periodic": Range(1, 10**6), "random": Range(0, 1), "delta": Range(0, 10), "predict": Range(0, 10)}
BARE = ("always", "never")
NO_ZETA = "this model has no ζ-network; fit one with `edi-marl fit-trigger`"


@dataclass
class Cue:
    """All that a trigger may read: what one predator knows, or a batch of them `(..., predator)`."""

    view: View
    observation: Array
    last_observation: Array
    """Its observation when it last sent."""
    step: Array
    phase: Array
    """Its seat divided by the size of the team."""
    chance: Array
    """A fresh uniform draw."""
    network: Network | None

    @property
    def age(self) -> Array:
        """Steps since it last sent."""
        return self.view.age[..., 0]

    @property
    def error(self) -> Array:
        """Metres between where it is and where it has led its teammates to believe it is."""
        return norm(self.view.senses.position - self.view.team[..., 0, :])

    @property
    def inputs(self) -> Array:
        """The ζ-network's inputs."""
        return zeta_inputs(self.observation, self.last_observation, self.view.age[..., :1])

    @cached_property
    def zeta(self) -> Array:
        """The value that the team is expected to lose if this predator stays silent."""
        if self.network is None:
            raise UserError(NO_ZETA)
        return self.network(self.inputs)[..., 0]


def zeta_inputs(observation: Array, last_observation: Array, age: Array) -> Array:
    """Lay out the ζ-network's inputs: the observation, its change since the last message, and that message's age."""
    return library(observation).concatenate([observation, observation - last_observation, staleness(age)], -1)


trigger: Registry[Callable[[Cue, Array], Array]] = Registry("trigger")


@trigger
def learned(cue: Cue, threshold: Array) -> Array:
    """Send when silence would cost more than the threshold (Algorithm 7)."""
    return cue.zeta > threshold


@trigger
def always(cue: Cue, _: Array) -> Array:
    """Send at every step."""
    return cue.age >= 0


@trigger
def never(cue: Cue, _: Array) -> Array:
    """Stay silent."""
    return cue.age < 0


@trigger
def periodic(cue: Cue, period: Array) -> Array:
    """Send every `period` steps, the robots taking turns. The start is known, so nobody sends it."""
    return ((cue.step + period * cue.phase) % period < 1) & (cue.age > 0)


@trigger
def random(cue: Cue, probability: Array) -> Array:
    """Send by chance."""
    return cue.chance < probability


@trigger
def delta(cue: Cue, metres: Array) -> Array:
    """Send after moving this far from the last message."""
    return cue.error > metres


@trigger
def predict(cue: Cue, metres: Array) -> Array:
    """Send after straying this far from the line through the last two messages, which receivers follow too."""
    return cue.error > metres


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

    @property
    def extrapolates(self) -> bool:
        """Whether receivers extrapolate messages instead of holding them."""
        return self.rule == "predict"

    def fires(self, cue: Cue) -> Array:
        """Return who sends."""
        fired = trigger[self.rule](cue, self.value)
        return fired | (cue.age >= self.heartbeat) if self.heartbeat else fired
