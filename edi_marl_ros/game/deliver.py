"""`deliver`: a small warehouse, whose robots cannot sense each other and so depend on messages."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, ClassVar, Literal

from edi_marl_ros.arrays import Array, cast, library, norm, ring, smallest
from edi_marl_ros.comm.fields import Kind
from edi_marl_ros.game.state import Draws, Fields, State
from edi_marl_ros.game.task import Controller, Named, Task, task
from edi_marl_ros.motion.particle import thrust
from edi_marl_ros.settings import Range

DELIVERED, CONTACT, STARTS_APART = 0.08, 0.10, 0.15
"""Metres from a goal, between two centres that touch, and between starts."""
FULL_PUSH = 0.5
"""Metres from a robot to the waypoint of a full push."""
TRIP = 0.86
"""Metres that a delivery takes on average with 8 robots, which makes a reward of 1 about one delivery."""


@task
@dataclass(frozen=True)
class Deliver(Task):
    """Each robot drives to one private goal after another, and knows of the others from their messages alone."""

    robots: int = 8
    steps: int = 240
    environment: Literal["diffdrive"] = "diffdrive"
    controller: Controller = "agile"
    crowding: Annotated[float, Range(0.01, 2)] = 1.0
    """Robots for each square metre, as a share of the usual two."""
    keep_apart: Annotated[float, Range(0.101, STARTS_APART)] = 0.102
    """Metres that the guard keeps between centres. Add to it for braking and for errors in a robot's own pose."""

    kinds: ClassVar[Mapping[str, Kind]] = {"goal": "point", "grip": "scalar"}
    score = "deliveries"
    layout = ("course", "inward", "facing", "velocity", "drift", "guard", "lines:4")
    estimator = "goal:0.114"

    @property
    def arena(self) -> float:
        """The floor grows with the team, so that every size is equally crowded."""
        return math.sqrt(self.robots / 8 / self.crowding)

    @property
    def symmetries(self) -> int:
        """The floor is a square."""
        return 8

    def reset(self, draws: Draws) -> Named:
        """Put each robot somewhere within a random cell of a grid, so that no two start close together."""
        side = min(int(8 * self.arena), math.isqrt(8 * self.robots))
        width, lots = 2 * self.arena / side, draws.uniform(side * side)
        cell = cast(smallest(lots, self.robots), lots)
        centre = (library(lots).stack([cell // side, cell % side], -1) + 0.5) * width - self.arena
        return {"position": centre + draws.points(self.robots, (width - STARTS_APART) / 2), **self._draw(draws)}

    def advance(self, state: State, draws: Draws) -> Named:
        """Replace the goals that were reached, and draw the next step's slip."""
        drawn = self._draw(draws)
        return drawn | {"goal": library(state.goal).where(_delivered(state)[..., None], drawn["goal"], state.goal)}

    def sense(self, state: State) -> Named:
        """Return each robot's own goal."""
        return {"goal": state.goal}

    def payload(self, senses: Fields) -> Named:
        """Send the goal along with the position."""
        return {"goal": senses.goal}

    def grip(self, state: State) -> Array:
        """Return the shares of each robot's speed and yaw rate that the slip leaves in this step."""
        return state.grip

    def waypoints(self, position: Array, velocity: Array, action: Array) -> tuple[Array, Array]:
        """Aim along the push, with no inertia."""
        return position + FULL_PUSH * thrust(action), velocity

    def reward(self, before: State, after: State) -> Array:
        """Reward the distance gained towards the edge of the goal, and add a little for arriving."""
        left, delivered = norm(before.position - before.goal), _delivered(after)
        still_left = library(left).where(delivered, DELIVERED, norm(after.position - after.goal))
        return (left - still_left) / TRIP + 0.05 * cast(delivered, left)

    def metrics(self, before: State, after: State) -> Named:
        """Return each robot's deliveries, and how often a pair of the team came into contact."""
        near = [norm(ring(at)[..., 1:, :] - at[..., None, :]) < CONTACT for at in (before.position, *after.ticks)]
        met = sum(cast(now & ~earlier, after.goal).sum(axis=(-1, -2)) for earlier, now in pairwise(near))
        return {"deliveries": cast(_delivered(after), after.goal), "contacts": met / 2}

    def _draw(self, draws: Draws) -> dict[str, Array]:
        return {"goal": draws.points(self.robots, 0.9 * self.arena), "grip": draws.uniform(self.robots, 2, low=0.9)}


def _delivered(state: State) -> Array:
    return library(state.goal).stack([norm(at - state.goal) <= DELIVERED for at in state.ticks]).any(axis=0)
