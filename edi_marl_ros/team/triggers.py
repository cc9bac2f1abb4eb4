"""What a trigger may read in a task."""

from dataclasses import dataclass
from functools import cached_property

from edi_marl_ros.arrays import Array, join, library, norm
from edi_marl_ros.comm.triggers import trigger
from edi_marl_ros.errors import UserError
from edi_marl_ros.team import guarded, sightings
from edi_marl_ros.team.network import Network, SetNetwork
from edi_marl_ros.team.observation import staleness
from edi_marl_ros.team.view import View

NO_ZETA = "this model has no ζ-network; fit one with `edi-marl fit-trigger`"


@dataclass
class Cue:
    """All that a trigger may read: what one robot knows, or a batch of them `(..., robot)`."""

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
        return norm(self.view.senses.position - self.view.believed[..., 0, :2])

    @property
    def nearest(self) -> Array:
        """Metres to the nearest teammate, as far as it knows."""
        offsets = self.view.team[..., 1:, :] - self.view.senses.position[..., None, :]
        return library(offsets).amin(norm(offsets), axis=-1)

    def inputs(self, over_a_set: bool) -> Array:
        """Return a ζ-network's inputs. Neighbours change places, so one over a set gets just the observation."""
        if over_a_set:
            return self.observation
        return zeta_inputs(self.observation, self.last_observation, self.view.age[..., :1])

    @cached_property
    def zeta(self) -> Array:
        """The value that the team is expected to lose if this robot stays silent."""
        if self.network is None:
            raise UserError(NO_ZETA)
        return self.network(self.inputs(isinstance(self.network, SetNetwork)))[..., 0]


def zeta_inputs(observation: Array, last_observation: Array, age: Array) -> Array:
    """Lay out a ζ-perceptron's inputs: the observation, its change since the last message, and that message's age."""
    return join([observation, observation - last_observation, staleness(age)])


@trigger
def moved(cue: Cue, metres: Array) -> Array:
    """Send this far from the last message's position, wherever teammates predict it to be."""
    return norm(_guarded(cue).crowd.reported[..., 0, :] - cue.view.senses.position) > metres


@trigger
def changed(cue: Cue, metres: Array) -> Array:
    """Send once teammates' estimates of its position and its goal are this far off together."""
    return cue.error + norm(_guarded(cue).crowd.goals[..., 0, :] - cue.view.crowd.goal) > metres


@trigger
def blocked(cue: Cue, share: Array) -> Array:
    """Send while the guard's lines take more than this share of the way ahead."""
    return 1 - guarded.free_way(_guarded(cue)) > share


@trigger
def blocking(cue: Cue, metres: Array) -> Array:
    """Send once the upcoming lines would give teammates this much more room."""
    return guarded.room_given(_guarded(cue)).sum(axis=-1) > metres


@trigger
def seeing(cue: Cue, period: Array) -> Array:
    """Send while the prey is in sight, at most once in `period` steps."""
    sightings.check(cue.view)
    return cue.view.senses.seen[..., 0] * cue.age >= period


@trigger
def news(cue: Cue, metres: Array) -> Array:
    """Send when the prey is in sight, and this far from the newest sighting that anyone has reported."""
    sightings.check(cue.view)
    return sightings.surprise(cue.view) > metres


def _guarded(cue: Cue) -> View:
    if cue.view.lines is None:
        raise UserError(
            "this trigger reads the guard's lines, so it needs a task that sets keep_apart, such as deliver"
        )
    return cue.view
