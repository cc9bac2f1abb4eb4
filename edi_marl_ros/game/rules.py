"""One game of tag: its settings, its state and its step."""

from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple

import numpy as np

from edi_marl_ros.arrays import Array, library
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.rewards import prey_reward, reward
from edi_marl_ros.motion.body import Wheels, load_body
from edi_marl_ros.motion.controllers import CONTROLLERS
from edi_marl_ros.motion.drive import TICK, TICKS, drive
from edi_marl_ros.motion.particle import particle_step
from edi_marl_ros.settings import Keyword, Range, Settings, Share

PREY = "prey"
PREDATORS = Range(2, 16, "each robot is a DDS participant, and localhost discovery silently stops at 32 of them")

Environment = Literal["particle", "diffdrive"]


class World(NamedTuple):
    """The true state of all robots, prey last."""

    position: Array
    velocity: Array
    heading: Array
    """Radians, `(..., robot)`. Particles ignore it."""
    command: Array
    """The last command, which a lagging drive is still following."""

    @classmethod
    def at_rest(cls, pose: Array) -> "World":
        """Stand robots at `(x, y, heading)`."""
        position = pose[..., :2]
        zeros = library(pose).zeros_like
        return cls(position, zeros(position), pose[..., 2], zeros(position))


class Drivetrain(NamedTuple):
    """How real wheels fall short of their commands."""

    lag: Array = 0.0
    """Share of a tick by which commands are late."""
    grip: Array = 1.0
    """Share of the speed and of the yaw rate that reaches the floor."""


@dataclass(frozen=True)
class Game(Settings):
    """Who plays, how they move and what they are paid for."""

    predators: Annotated[int, PREDATORS] = 2
    environment: Environment = "diffdrive"
    """The thesis's environment A or B."""
    controller: Literal["simple", "mpc"] = "simple"
    steps: Annotated[int, Range(1, 1000)] = 61
    sight: Annotated[float | None, Range(0, 3)] = None
    """Metres within which a predator sees the prey. Unset, it always does."""
    reward: Keyword = "mirror"
    own_share: Share = 0.0
    """How much of a predator's reward is its own terms; the rest is the team's mean. The score is the same."""
    wheels: Wheels = field(default_factory=lambda: load_body("elisa3").wheels)

    @property
    def names(self) -> list[str]:
        """The robots' names, in the order of the robot axis."""
        return [*(f"predator_{index}" for index in range(self.predators)), PREY]

    def seat(self, name: str) -> int:
        """Return a robot's place on the robot axis."""
        if name not in self.names:
            raise UserError(f"this game has no robot {name!r}, only {', '.join(self.names)}")
        return self.names.index(name)

    def steer(self, position: Array, heading: Array, waypoint: Array, tick: int) -> Array:
        """Return the command for one tick (0 to 3) of a step, within the wheels' limits."""
        return self.wheels.clip(CONTROLLERS[self.controller](position, heading, waypoint, tick, self.wheels))

    def move(self, world: World, action: Array, drivetrain: Drivetrain | None = None) -> World:
        """Return the world one step after all robots took their actions."""
        waypoint, velocity = particle_step(world.position, world.velocity, action)
        if self.environment == "particle":
            return world._replace(position=waypoint, velocity=velocity)
        position, _, heading, command = world
        for tick in range(TICKS):
            before, earlier = position, command
            command = followed = self.steer(position, heading, waypoint, tick)
            if drivetrain is not None:
                followed = drivetrain.grip * (command + drivetrain.lag * (earlier - command))
            position, heading = drive(position, heading, followed)
        return World(position, (position - before) / TICK, heading, command)

    def rewards(self, position: Array) -> Array:
        """Return every robot's reward for arriving at `position`, as `(..., robot)`."""
        own = reward[self.reward](position)
        wanted = (*position.shape[:-2], position.shape[-2] - 1)
        if type(own) is not type(position) or own.shape != wanted:
            got, kind = f"{type(own).__name__} {tuple(np.shape(own))}", type(position).__name__
            raise UserError(f"the reward {self.reward} must return (..., predator), here {kind} {wanted}, not {got}")
        team = own.mean(axis=-1, keepdims=True)
        return library(position).concatenate([team + self.own_share * (own - team), prey_reward(position)], -1)
