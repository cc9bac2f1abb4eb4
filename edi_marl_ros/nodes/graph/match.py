"""What a run of the graph plays, and on what kind of base."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np

from edi_marl_ros.comm.link import Link
from edi_marl_ros.comm.triggers import Trigger
from edi_marl_ros.config import listed
from edi_marl_ros.errors import UserError
from edi_marl_ros.game import starts
from edi_marl_ros.game.names import named
from edi_marl_ros.game.rules import Game
from edi_marl_ros.game.state import State
from edi_marl_ros.game.task import Task
from edi_marl_ros.motion.body import Wheels
from edi_marl_ros.motion.drive import TICK, TICKS
from edi_marl_ros.motion.particle import ARENA
from edi_marl_ros.motion.spacing import Spacing
from edi_marl_ros.nodes.graph.placement import Placement
from edi_marl_ros.settings import SEEDS, Range, Settings
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.model_file import load

SPEEDS, STRETCHES, SCALES = Range(0, 1000), Range(1, 1000), Range(0.01, 100)
HEARTBEAT = 16
"""The heartbeat on the clock, in steps, of a model that has none."""
LATENCY, LATENCIES = 0.15, Range(0, 1, "it is in seconds")
GUARD_PERIOD = 0.035
"""The seconds between two poses that the guard expects on the clock."""


@dataclass(frozen=True)
class Lineup(Settings):
    """The model and the robots of a run. A robot node needs these parameters before it hears the supervisor."""

    model: str = "tag"
    """A shipped name, a model file, a training run's folder or a policy's name."""
    prey: str = ""
    """A model whose opponent plays, in place of the model's own."""
    robots: int | None = None
    """Another team size, for a model that plays any."""
    estimator: str | None = None
    """How a silent teammate is predicted, as `Estimator.parse` reads it. By default it is the model's."""
    names: tuple[str, ...] | None = None
    """The lab's own name for each robot of the game, in the game's order."""
    clock: bool = False
    """Play on the wall clock, not in lock-step with the base."""

    def load(self) -> Model:
        """Return the model on wheels, with this team size, estimator, opponent and names."""
        model = load(self.model).playing(environment="diffdrive", robots=self.robots).using(estimator=self.estimator)
        model = model.against(load(self.prey)) if self.prey else model
        return replace(model, game=named(model.game, self.names)) if self.names else model


@dataclass(frozen=True, kw_only=True)
class Match(Lineup):
    """The supervisor's parameters. Robots learn them from it, so no two machines can disagree.

    Lengths are in the game's metres, unless they are said to be real ones.
    """

    trigger: str = ""
    """One or several, separated by commas. Each seeded episode is played with each in turn."""
    heartbeat: int | None = None
    """A robot also sends after this many silent steps. 0 is off, and None leaves it to `triggers`."""
    episodes: Annotated[int, Range(0, 10**7)] = 0
    """Episodes for each trigger. 0 plays until stopped."""
    seed: Annotated[int, SEEDS] = 0
    output: str = ""
    """A new folder for the episodes. By default one is made under `runs`."""
    waypoints: Literal["supervisor", "onboard"] = "supervisor"
    """Who turns a robot's action into the point that it drives to."""
    loss: float = 0.0
    """This and the next three are the settings of the simulated `Link`."""
    burst: float = 1.0
    delay: int = 0
    range: float | None = None

    base: str = "embedded"
    """The name under which episodes are recorded."""
    autostart: bool = False
    """On the clock, begin without a call of `/edi/start`."""
    stretch: Annotated[float, STRETCHES] = 1.0
    """The base's seconds in one second of the game."""
    scale: Annotated[float, SCALES] = 1.0
    """Real metres in one metre of the game."""
    origin: Annotated[tuple[float, float, float], Range(-1000, 1000)] = (0.0, 0.0, 0.0)
    """Where the arena's centre lies in the frame `map`, in real metres, and the angle of its x axis in radians."""
    radius: Annotated[float, Range(0, 100)] = 0.0
    """The room that each robot needs at its start. 0 gives the starts of `evaluate`."""
    tolerance: Annotated[float, Range(0.0001, 100)] = 0.005
    """How near its start each robot must stand."""
    fence: Annotated[float, Range(1, 10, "it lies outside the play area")] = 1.25
    """The largest |x| or |y| that a robot may have, in half sides of the arena."""
    radii: Annotated[tuple[float, ...] | None, Range(0.005, 1)] = None
    """Each robot's radius in real metres. If they are given, robots are solid and the guard keeps them apart."""
    latency: Annotated[float, LATENCIES] = LATENCY
    """The base's longest time from a command until a pose shows it, for the guard."""
    walls: Annotated[float, Range(0.1, 10)] = 1.0
    """The largest |x| or |y| to which the guard lets a robot drive, in half sides of the arena."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.link  # noqa: B018

    @property
    def link(self) -> Link:
        """The simulated radio within the team."""
        return Link(self.loss, self.burst, self.delay, self.range)

    @property
    def tick(self) -> float:
        """The base's seconds between two commands."""
        return TICK * self.stretch

    @property
    def placement(self) -> Placement:
        """Where the game lies in the frame `map`."""
        return Placement(*self.origin, self.scale)

    def real(self, command: Iterable[float]) -> tuple[float, float]:
        """Convert a speed and a yaw rate from the game's units to real metres and seconds."""
        speed, yaw_rate = command
        return speed / self.stretch * self.scale, yaw_rate / self.stretch

    def load(self) -> Model:
        """Return the model, and refuse triggers that it cannot play."""
        self.triggers(model := super().load())
        return model

    def triggers(self, model: Model) -> list[Trigger]:
        """Return the triggers to play, by default the model's own. On the clock, all but `never` get a heartbeat."""
        names = listed(self.trigger) or [str(model.mind.trigger)]
        triggers = [model.using(name, self.heartbeat).mind.trigger for name in names]
        if self.heartbeat is None and self.clock:
            return [replace(t, heartbeat=0 if t.rule == "never" else t.heartbeat or HEARTBEAT) for t in triggers]
        return triggers

    def onboard(self, game: Game) -> bool:
        """Return whether robots make their own waypoints, as they must to keep to the lines of their own guard."""
        return self.waypoints == "onboard" or bool(game.task.keep_apart)

    def spacing(self, game: Game) -> Spacing | None:
        """Return what the guard from measured poses must know, or None if there is none.

        A team that keeps apart by its messages gets it only on the clock, as a second line and for homing.
        """
        if not self.radii or (game.task.keep_apart and not self.clock):
            return None
        if len(self.radii) != len(game.names):
            raise UserError(f"radii must hold one radius for each of {len(game.names)} robots, not {len(self.radii)}")
        speed, period = game.wheels.top_speed * self.scale / self.stretch, GUARD_PERIOD if self.clock else self.tick
        return Spacing(self.radii, speed, self.latency, period, self.walls * game.arena * self.scale)

    def start(self, game: Game, number: int) -> tuple[State, np.ndarray]:
        """Return an episode's start, and the `(robot, 3)` poses at which the base is to put the robots."""
        state = starts.start(game, self.seed, number)
        poses = np.column_stack([state.position, state.heading])
        return state, starts.cleared(poses, self.seed, number, self.radius, game.arena) if self.radius else poses


def slips(game: Game) -> bool:
    """Return whether the task makes wheels slip, which a simulated base must then do too."""
    return type(game.task).grip is not Task.grip


def least_stretch(game: Game, fleet: Iterable[Wheels], scale: float = 1.0) -> float:
    """Return by how much time must slow down for these wheels to follow all that the game's controller commands."""
    angle, reach = np.meshgrid(np.linspace(-math.pi, math.pi, 181), np.geomspace(0.002, ARENA, 25))
    waypoint = np.stack([reach * np.cos(angle), reach * np.sin(angle)], -1)
    speed, yaw_rate = abs(np.array([game.steer(0 * waypoint, 0 * angle, waypoint, k) for k in range(TICKS)])).T
    needs = [((scale * speed + wheels.half_track * yaw_rate) / wheels.top_speed).max() for wheels in fleet]
    return max(1.0, round(float(max(needs)), 12))
