"""Hunt: tag with short sight, in which one predator can tell the others where the prey is."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, ClassVar

from edi_marl_ros.comm.fields import Kind
from edi_marl_ros.game.state import Fields, State
from edi_marl_ros.game.tag import Tag
from edi_marl_ros.game.task import Named, task
from edi_marl_ros.settings import Keyword, Range


@task
@dataclass(frozen=True)
class Hunt(Tag):
    """Predators are paid for tags and for being near the prey, and keep no formation.

    Besides the sender's position, a message holds `seen`, which is 1 if the sender sees the prey and otherwise 0. If it
    does, `sighting` and `prey_velocity` are the prey's position and velocity.
    """

    robots: int = 3
    sight: Annotated[float | None, Range(0, 3)] = 0.4
    reward_name: Keyword = "chase"

    kinds: ClassVar[Mapping[str, Kind]] = {**Tag.kinds, "sighting": "point"}
    score = "tags"
    layout = ("velocity", "position", "teammates", "lead", "seen", "news", "told", "ages")

    @property
    def symmetries(self) -> int:
        """With no formation, nothing tells left from right."""
        return 8

    def payload(self, senses: Fields) -> Named:
        """Return the sighting."""
        return {"sighting": senses.position + senses.prey, "prey_velocity": senses.prey_velocity, "seen": senses.seen}

    def hints(self, state: State) -> Named:
        """Return the terms of the reward, which has no formation error."""
        return {name: value for name, value in super().hints(state).items() if name != "formation_error"}
