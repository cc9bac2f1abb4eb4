"""`Task`: the one class that a user writes to say what a team is to do."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, TypeVar

from edi_marl_ros.arrays import Array, constant, library
from edi_marl_ros.comm.fields import Field, Kind
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.state import Draws, Fields, State
from edi_marl_ros.motion.body import Wheels, load_body
from edi_marl_ros.motion.particle import ARENA, contact, particle_step, thrust
from edi_marl_ros.plugins import Registry
from edi_marl_ros.settings import Range, Settings, hints

Environment = Literal["particle", "diffdrive"]
Controller = Literal["simple", "mpc", "agile"]
Named = Mapping[str, Array]
ROBOTS = Range(2, 256)


class Group(NamedTuple):
    """Robots of one sort. They are called `name_0`, `name_1` and so on, or just `name` if there is one."""

    name: str
    count: int = 1  # type: ignore[assignment]
    radius: float = 0.05
    """Metres, as drawn and as felt in `pushing` tasks."""
    role: Literal["team", "scripted", "opponent"] = "team"
    """The team talks and comes first. `script` moves scripted robots. One opponent, the last, learns to foil it."""
    gain: float = 3.0
    """The acceleration of a full push, in m/s²."""


@dataclass(frozen=True)
class Task(Settings):
    """The rules of a game. Subclass it, decorate it with `@edi.task`, and write at least `reward`.

    Annotated attributes are settings, which recipes give under `game`. Methods get NumPy arrays or torch tensors with
    any number of leading axes for worlds, so they index from the end, and neither branch on values nor keep state.
    """

    robots: Annotated[int, ROBOTS] = 4
    """The size of the team."""
    steps: Annotated[int, Range(1, 1000)] = 61
    """Steps of 0.25 s in an episode."""
    environment: Environment = "diffdrive"
    """Point masses, or wheels that follow a waypoint: the thesis's environment A or B."""
    controller: Controller = "simple"
    wheels: Wheels = field(default_factory=lambda: load_body("elisa3").wheels)

    kinds: ClassVar[Mapping[str, Kind]] = {}
    """For each field that a method returns, whether it holds points, vectors or scalars."""
    score: ClassVar[str] = "return"
    """The metric by which teams are chosen and compared. Higher must be better."""
    carry_over: ClassVar[Mapping[str, float]] = {}
    """The share of a metric's total that is kept at each step. The default of 1 sums it, and 0 keeps its last value."""
    drawn_radii: ClassVar[Mapping[str, float]] = {}
    """Metres at which pictures draw a field of points, such as obstacles."""
    pushing: ClassVar[bool] = False
    """Whether robots that overlap push each other apart."""
    reach: ClassVar[float] = math.inf
    """How near a robot of the team must be able to come to one outside it. A fleet that is too wide is refused."""
    layout: ClassVar[tuple[str, ...]] = ()
    """The default features of an observation. If empty, they are all that a robot senses and believes."""
    estimator: ClassVar[str] = "hold"
    """How teammates are predicted between messages, unless a recipe says otherwise."""
    keep_apart = 0.0
    """If above 0, the metres that a guard from messages keeps between the team's centres. It may be a setting."""
    keys: ClassVar[Mapping[str, str]] = {}
    """Settings that files know by another name."""
    neutral: ClassVar[tuple[str, ...]] = ("environment", "controller", "wheels")
    """Settings that leave the meaning of the score alone, so that studies may compare across them."""
    readings: ClassVar[tuple[Field, ...]] = ()
    """What `Robot.sense` takes besides a robot's own motion, if not the fields of `sense`. See `perceive`."""

    @property
    def groups(self) -> tuple[Group, ...]:
        """Who plays."""
        return (Group("robot", self.robots),)

    @property
    def arena(self) -> float:
        """Robots stay within ± this many metres."""
        return ARENA

    @property
    def symmetries(self) -> int:
        """4 if turning everything by a quarter changes nothing, and 8 if mirroring does not either. It is checked."""
        return 1

    def reset(self, draws: Draws) -> Named:
        """Return the task's own state, such as goals. Robots start anywhere, unless it has `position` or `heading`."""
        return {}

    def advance(self, state: State, draws: Draws) -> Named:
        """Return the fields of that state that change, once a step has been rewarded."""
        return {}

    def sense(self, state: State) -> Named:
        """Return what each robot of the team perceives besides its own motion, each field as `(..., robot, ...)`."""
        return {}

    def payload(self, senses: Fields) -> Named:
        """Return what a message carries besides the sender's position. `senses` may be one robot's."""
        return {}

    def reward(self, before: State, after: State) -> Array:
        """Return the team's rewards for a step, as `(..., robot)`, or as `(..., 1)` if all get the same."""
        raise NotImplementedError("every task needs a reward")

    def metrics(self, before: State, after: State) -> Named:
        """Return figures that are summed over an episode. One of `(..., robot)` is averaged over the robots."""
        return {}

    def script(self, state: State) -> Array:
        """Return the scripted robots' pushes, `(..., robot, 2)` within ±1."""
        raise NotImplementedError("a task with scripted robots needs a script")

    def opponent_reward(self, before: State, after: State) -> Array:
        """Return the opponent's reward, `(..., 1)`."""
        return -self.reward(before, after).mean(axis=-1, keepdims=True)

    def hints(self, state: State) -> Named:
        """Return quantities that help a critic of the whole team, beside the state itself."""
        return {}

    def waypoints(self, position: Array, velocity: Array, action: Array) -> tuple[Array, Array]:
        """Return where all robots' actions take them as particles, and how fast. Wheels then steer for that place."""
        force = constant(self._gains, position) * thrust(action)
        if self.pushing:
            force = force + contact(position, self.radii)
        return particle_step(position, velocity, force, self.arena)

    def grip(self, state: State) -> Array | None:
        """Return the shares of each robot's speed and yaw rate that reach the floor in this step, `(..., robot, 2)`."""
        return None

    def read(self, state: State) -> list[Named]:
        """Return each team robot's `readings` in one world. Only a task that declares `readings` needs this."""
        raise NotImplementedError("a task that declares readings needs `read` and `perceive`")

    def perceive(self, position: Array, readings: Named) -> Named:
        """Turn one robot's `readings`, of which some may be missing, into the fields of `sense`."""
        return readings

    def spotted(self, senses: Fields) -> Mapping[int, Array]:
        """Return where one robot sees robots outside its team, by their seats, so that it can steer round them."""
        return {}

    def halos(self, position: Array) -> Mapping[int, float]:
        """Return the radii of faint discs that a picture of one world draws round robots, by their seats."""
        return {}

    def sources(self) -> list[bytes]:
        """Return the user's code on which its rules depend, so that a study notices a change."""
        return tasks.sources(type(self).__name__.lower())

    def for_each_robot(self, state: State, value: Array) -> Array:
        """Repeat a field of the state for each robot of the team, as `sense` needs for what all of them perceive."""
        worlds = state.position.shape[:-2]
        shape = value.shape[len(worlds) :]
        return library(value).broadcast_to(value.reshape(*worlds, 1, *shape), (*worlds, self.robots, *shape))

    @cached_property
    def radii(self) -> tuple[float, ...]:
        """Every robot's radius."""
        return tuple(group.radius for group in self.groups for _ in range(group.count))

    @cached_property
    def _gains(self) -> tuple[tuple[float], ...]:
        return tuple((group.gain,) for group in self.groups for _ in range(group.count))


T = TypeVar("T", bound=type[Task])

tasks: Registry[Any] = Registry("task")


def task(kind: T) -> T:
    """Register a subclass of `Task` under its name in lower case, and make it a frozen dataclass."""
    if not (isinstance(kind, type) and issubclass(kind, Task)):
        raise UserError("@edi.task takes a subclass of edi.Task")
    own = vars(kind)
    if "__dataclass_fields__" not in own:
        # Without its type, `steps = 40` would be overruled by the inherited default.
        inherited = {name: hint for name, hint in hints(kind.__mro__[1]).items() if name in own}
        kind.__annotations__ = inherited | kind.__annotations__
        dataclass(frozen=True)(kind)
    for setting in fields(kind):
        if callable(vars(Task).get(setting.name)) or setting.name == "task":
            raise UserError(f"the task {kind.__name__} cannot have a setting named {setting.name}, which Task uses")
        if setting.name != setting.name.lower():
            raise UserError(
                f"the task {kind.__name__}'s setting {setting.name} must be in lower case, as keys in files are"
            )
    return tasks(kind)
