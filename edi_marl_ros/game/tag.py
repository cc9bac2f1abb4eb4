"""Tag, the thesis's game: predators chase one prey that learns to flee. The prey is the last robot."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np

from edi_marl_ros.arrays import Array, cast, norm
from edi_marl_ros.comm.fields import Field, Kind
from edi_marl_ros.errors import UserError
from edi_marl_ros.game import rewards
from edi_marl_ros.game.state import Fields, State
from edi_marl_ros.game.task import Group, Named, Task, task
from edi_marl_ros.settings import Keyword, Range, Share

THESIS_LAYOUT = ("velocity", "position", "teammates", "prey", "prey_velocity")


@task
@dataclass(frozen=True)
class Tag(Task):
    """Each predator senses the prey, and knows its teammates from their messages alone."""

    robots: int = 2
    sight: Annotated[float | None, Range(0, 3)] = None
    """Metres within which a predator sees the prey. Unset, it always does."""
    reward_name: Keyword = "mirror"
    """One of `game.rewards`, or a user's `@edi.reward`."""
    own_share: Share = 0.0
    """How much of a predator's reward is its own terms; the rest is the team's mean. The score is the same."""

    kinds: ClassVar[Mapping[str, Kind]] = {
        "prey": "vector",
        "prey_velocity": "vector",
        "prey_bearing": "vector",
        "seen": "scalar",
        "distance": "scalar",
        "formation_error": "scalar",
    }
    keys: ClassVar = {"robots": "predators", "reward_name": "reward"}
    readings = (Field("prey_position", "point", (2,)), Field("prey_velocity", "vector", (2,)))
    score = "thesis_score"
    carry_over: ClassVar = {"thesis_score": 0.99}
    neutral = (*Task.neutral, "sight", "own_share")
    layout: ClassVar[tuple[str, ...]] = THESIS_LAYOUT
    pushing = True
    reach = rewards.TAG_DISTANCE

    @property
    def groups(self) -> tuple[Group, ...]:
        """The predators, then the prey."""
        prey = Group("prey", 1, rewards.PREY_RADIUS, "opponent", gain=4.0)
        return Group("predator", self.robots, rewards.PREDATOR_RADIUS), prey

    @property
    def symmetries(self) -> int:
        """A ring of three or more predators has a direction, so it cannot be mirrored."""
        return 8 if self.robots == 2 else 4

    def sense(self, state: State) -> Named:
        """Return the prey's offset and velocity, which are zero while it is out of sight."""
        return _sighting(_offset(state), state.velocity[..., -1:, :], self._range)

    def reward(self, before: State, after: State) -> Array:
        """Mix each predator's own reward with the team's mean."""
        position = after.position
        own, wanted = rewards.reward[self.reward_name](position), (*position.shape[:-2], self.robots)
        if type(own) is not type(position) or own.shape != wanted:
            got, kind = f"{type(own).__name__} {tuple(np.shape(own))}", type(position).__name__
            raise UserError(
                f"the reward {self.reward_name} must return (..., predator), here {kind} {wanted}, not {got}"
            )
        team = own.mean(axis=-1, keepdims=True)
        return team + self.own_share * (own - team) if self.own_share else team

    def opponent_reward(self, before: State, after: State) -> Array:
        """Keep away from the predators and the walls."""
        return rewards.prey_reward(after.position)

    def metrics(self, before: State, after: State) -> Named:
        """Return the tags, and what the thesis calls the return: S ← 0.99 S + the predators' summed reward."""
        summed = rewards.reward[self.reward_name](after.position).sum(axis=-1)
        return {"thesis_score": summed, "tags": rewards.tags(after.position).sum(axis=-1)}

    def hints(self, state: State) -> Named:
        """Return the terms of the reward."""
        offset, errors = _offset(state), rewards.formation_errors(state.position[..., :-1, :])
        bearing = _sighting(offset, 0.0, math.inf)["prey_bearing"]
        return {"prey": offset, "prey_bearing": bearing, "distance": norm(offset), "formation_error": errors}

    def read(self, state: State) -> list[Named]:
        """Give the prey's position and velocity to the predators that see it."""
        sighting = {"prey_position": state.position[-1], "prey_velocity": state.velocity[-1]}
        return [sighting if seen else {} for seen in norm(_offset(state)) <= self._range]

    def perceive(self, position: Array, readings: Named) -> Named:
        """Take a missing position for a prey that is out of sight, and a missing velocity for one at rest."""
        offset, hidden = readings.get("prey_position", position) - position, "prey_position" not in readings
        return _sighting(offset, readings.get("prey_velocity", 0 * position), -1.0 if hidden else self._range)

    def spotted(self, senses: Fields) -> Mapping[int, Array]:
        """Return the prey's position if it is in sight."""
        return {self.robots: senses.position + senses.prey} if senses.seen[0] else {}

    def halos(self, position: Array) -> Mapping[int, float]:
        """Show how far the predators see, and each tag."""
        sight = {} if self.sight is None else dict.fromkeys(range(self.robots), self.sight)
        return sight | ({self.robots: 2.6 * rewards.PREY_RADIUS} if rewards.tags(position).any() else {})

    def sources(self) -> list[bytes]:
        """Count a user's reward too."""
        return super().sources() + rewards.reward.sources(self.reward_name)

    @property
    def _range(self) -> float:
        return math.inf if self.sight is None else self.sight


def _offset(state: State) -> Array:
    return state.position[..., -1:, :] - state.position[..., :-1, :]


def _sighting(offset: Array, velocity: Array, sight: float) -> Named:
    """Return the prey's fields. The bearing squashes its offset, which magnifies the last centimetres before a tag."""
    distance = norm(offset)[..., None]
    seen = cast(distance <= sight, offset)
    offset = offset * seen
    return {"prey": offset, "prey_velocity": velocity * seen, "prey_bearing": offset / (distance + 0.1), "seen": seen}
