"""The predators' shared design: what they observe, when they talk and how they act."""

from dataclasses import dataclass, field, replace

from edi_marl_ros.arrays import Array, library
from edi_marl_ros.team.belief import Belief
from edi_marl_ros.team.network import Network
from edi_marl_ros.team.observation import THESIS_LAYOUT, Senses, View, observe
from edi_marl_ros.team.triggers import Cue, Trigger


@dataclass(frozen=True, eq=False)
class Mind:
    """Serves a batch `(..., predator, feature)` or, after `of`, one predator's vectors."""

    actor: Network
    layout: tuple[str, ...] = THESIS_LAYOUT
    trigger: Trigger = field(default_factory=Trigger)
    zeta: Network | None = None

    def of(self, seat: int) -> "Mind":
        """Return one predator's part."""
        return replace(self, actor=self.actor.of(seat), zeta=self.zeta and self.zeta.of(seat))

    def view(self, senses: Senses, belief: Belief, step: Array, seat: Array) -> View:
        """Join what a predator perceives and what it has heard."""
        team = belief.extrapolated(step) if self.trigger.extrapolates else belief.held()
        return View(senses, team, belief.age(step), seat)

    def cue(self, view: View, last_observation: Array | None, step: Array, phase: Array, chance: Array) -> Cue:
        """Gather what the trigger reads. The start counts as the first message."""
        observation = observe(self.layout, view)
        if last_observation is None:
            last_observation = observation
        return Cue(view, observation, last_observation, step, phase, chance, self.zeta)


def remembered(cue: Cue, send: Array) -> Array:
    """Return each predator's observation at its last message, once this step's are sent."""
    return library(cue.observation).where(send[..., None], cue.observation, cue.last_observation)
