"""What a run of the graph plays, and on what kind of base."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from edi_marl_ros.config import listed
from edi_marl_ros.game import chance
from edi_marl_ros.game.rules import Game
from edi_marl_ros.motion.body import Wheels
from edi_marl_ros.motion.drive import TICK, TICKS
from edi_marl_ros.motion.particle import ARENA
from edi_marl_ros.settings import SEEDS, Range, Settings
from edi_marl_ros.team.link import Link
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.model_file import load
from edi_marl_ros.team.triggers import Trigger

SPEEDS, STRETCHES, SCALES = Range(0, 1000), Range(1, 1000), Range(0.01, 100)
HEARTBEAT = 16
"""The heartbeat on the clock, in steps, of a model that has none."""


@dataclass(frozen=True)
class Match(Settings):
    """The supervisor's parameters. Robots learn them from it, so no two machines can disagree."""

    model: str = "tag"
    prey: str = ""
    trigger: str = ""
    """One or several, separated by commas. Each seeded episode is played with each in turn."""
    heartbeat: int | None = None
    episodes: Annotated[int, Range(0, 10**7)] = 0
    """Episodes for each trigger. 0 plays until stopped."""
    seed: Annotated[int, SEEDS] = 0
    output: str = ""
    waypoints: Literal["supervisor", "onboard"] = "supervisor"
    loss: float = 0.0
    burst: float = 1.0
    delay: int = 0

    base: str = "embedded"
    """The name under which episodes are recorded."""
    clock: bool = False
    """Play on the wall clock, not in lock-step with the base."""
    autostart: bool = False
    """On the clock, begin without a call of `/edi/start`."""
    stretch: Annotated[float, STRETCHES] = 1.0
    """The base's seconds in one second of the game."""
    scale: Annotated[float, SCALES] = 1.0
    """Real metres in one metre of the game."""
    radius: Annotated[float, Range(0, 1)] = 0.0
    """The room that each robot needs at its start. 0 gives the starts of `evaluate`."""
    tolerance: Annotated[float, Range(0.0001, 1)] = 0.005
    """How near its start each robot must stand."""
    fence: Annotated[float, Range(ARENA, 10, "it lies outside the play area")] = 1.25

    def __post_init__(self) -> None:
        super().__post_init__()
        self.link  # noqa: B018

    @property
    def link(self) -> Link:
        """The simulated radio between the predators."""
        return Link(self.loss, self.burst, self.delay)

    @property
    def tick(self) -> float:
        """The base's seconds between two commands."""
        return TICK * self.stretch

    def load(self) -> Model:
        """Return the model, on wheels and with its prey, once it is clear that it can play this match."""
        model = load(self.model).playing(environment="diffdrive")
        self.triggers(model)
        return model.against(load(self.prey)) if self.prey else model

    def triggers(self, model: Model) -> list[Trigger]:
        """Return the triggers to play, by default the model's own."""
        heartbeat = self.heartbeat
        if heartbeat is None and self.clock:
            heartbeat = model.mind.trigger.heartbeat or HEARTBEAT
        names = listed(self.trigger) or [str(model.mind.trigger)]
        return [model.using(name, heartbeat).mind.trigger for name in names]

    def starts(self, number: int, robots: int) -> np.ndarray:
        """Return an episode's start poses."""
        if self.radius:
            return chance.clear_start(self.seed, number, robots, self.radius)
        return chance.starts(self.seed, range(number, number + 1), robots)[0]


def least_stretch(game: Game, fleet: Iterable[Wheels], scale: float = 1.0) -> float:
    """Return by how much time must slow down for these wheels to follow all that the game's controller commands."""
    angle, reach = np.meshgrid(np.linspace(-math.pi, math.pi, 181), np.geomspace(0.002, ARENA, 25))
    waypoint = np.stack([reach * np.cos(angle), reach * np.sin(angle)], -1)
    speed, yaw_rate = abs(np.array([game.steer(0 * waypoint, 0 * angle, waypoint, k) for k in range(TICKS)])).T
    needs = [((scale * speed + wheels.half_track * yaw_rate) / wheels.top_speed).max() for wheels in fleet]
    return max(1.0, round(float(max(needs)), 12))
