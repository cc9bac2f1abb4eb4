"""`Game`: a task with its settings, and the steps by which it is played."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from edi_marl_ros import config
from edi_marl_ros.arrays import Array, join, single, stack
from edi_marl_ros.comm.fields import Schema
from edi_marl_ros.errors import UserError, check_known, check_once
from edi_marl_ros.game import deliver, hunt, shapes  # noqa: F401 (they register their tasks)
from edi_marl_ros.game.state import Draws, Fields, State
from edi_marl_ros.game.tag import Tag
from edi_marl_ros.game.task import Named, Task, tasks
from edi_marl_ros.motion.controllers import CONTROLLERS
from edi_marl_ros.motion.drive import TICK, TICKS, drive
from edi_marl_ros.motion.guard import guard
from edi_marl_ros.motion.lines.keeping import Lines, limits
from edi_marl_ros.motion.particle import action_of
from edi_marl_ros.plugins import blaming
from edi_marl_ros.settings import OpenSettings, hints

TAKEN = ("return", "messages", "episodes", "episode", "score", "model", "trigger", "seed", "value", "phase", "status")
"""Names that outputs and topics use beside a task's metrics."""
FAR_AWAY = 1000.0
"""The x and y at which a robot puts those that it knows nothing of."""


class Drivetrain(NamedTuple):
    """How real wheels fall short of their commands."""

    lag: Array = 0.0
    """Share of a tick by which commands are late."""
    grip: Array = 1.0
    """Share of the speed and of the yaw rate that reaches the floor."""


class Game(OpenSettings):
    """A task with its settings, as in `Game(predators=3, sight=0.7)` or `Game(task="cover", robots=8)`.

    Args:
        robots: The size of the team.
        task: A registered name, or a `Task`.
        **settings: Any of the task's settings. They can be read as attributes too.
    """

    def __init__(self, robots: int | None = None, task: str | Task = Tag.__name__, **settings: Any) -> None:
        self.task = _with_settings(task, settings if robots is None else settings | {"robots": robots})
        self.name = type(self.task).__name__.lower()
        self.robots, self.steps, self.arena = self.task.robots, self.task.steps, self.task.arena
        self.environment, self.wheels = self.task.environment, self.task.wheels
        groups = self.task.groups
        self.names = [g.name if g.count == 1 else f"{g.name}_{index}" for g in groups for index in range(g.count)]
        """All robots, in the order of the robot axis. The team comes first."""
        self.team = self.names[: self.robots]
        self.opponent = self.names[-1] if groups[-1].role == "opponent" else None
        self.scripted = self.names[self.robots : -1 if self.opponent else None]
        self._hash = hash(self.task)
        self._check_groups()

    def settings(self) -> dict[str, Any]:
        """Return the task's name and settings, as files hold them."""
        return {"task": self.name} | {self.task.keys.get(key, key): v for key, v in config.plain(self.task).items()}

    def changed(self, changes: Mapping[str, Any], key: str = "") -> Self:
        """Return the game with other settings. Another `task` starts from its own defaults."""
        values = config.dotted(changes)
        name = config.build(str, values.pop("task", self.name), f"{key}.task".lstrip(".")).lower()
        return type(self)(task=_with_settings(self.task if name == self.name else name, values, key))

    @cached_property
    def shapes(self) -> shapes.Shapes:
        """The names, kinds and shapes of the fields that the task's methods return."""
        return shapes.shapes(self.task)

    @property
    def yardstick(self) -> "Game":
        """The game with the defaults of its `neutral` settings. Two games' scores compare if this is equal."""
        usual = type(self)(task=self.name).task
        return type(self)(task=replace(self.task, **{key: getattr(usual, key) for key in usual.neutral}))

    def seat(self, name: str) -> int:
        """Return a robot's place on the robot axis."""
        if name not in self.names:
            listed = self.names if len(self.names) < 9 else [*self.names[:2], "...", *self.names[-2:]]
            raise UserError(f"this game has no robot {name!r}, only {', '.join(listed)}")
        return self.names.index(name)

    def start(self, numbers: Array) -> State:
        """Begin episodes from uniform draws, `(..., shapes.start_draws)`."""
        return shapes.start(self.task, Draws(numbers))

    def senses(self, state: State) -> Fields:
        """Return what each robot of the team perceives."""
        return shapes.senses(self.task, state)

    @cached_property
    def readings(self) -> Schema:
        """What `Robot.sense` takes besides a robot's own motion."""
        return Schema(self.task.readings or self.shapes.senses.fields)

    def read(self, state: State) -> list[Named]:
        """Return the `readings` of each robot of the team, in one world."""
        if self.task.readings:
            return self.task.read(state)
        sensed = self.task.sense(state)
        return [{name: value[seat] for name, value in sensed.items()} for seat in range(self.robots)]

    def message(self, senses: Fields) -> Array:
        """Return the values that robots would send, `(..., value)`."""
        values = self.shapes.message.pack({"position": senses.position, **self.task.payload(senses)})
        return single(values) if self.task.keep_apart else values  # A pair must draw its line from the same numbers.

    def scripted_actions(self, state: State) -> Array:
        """Return the scripted robots' actions, `(..., robot, 5)`."""
        wanted = (*state.position.shape[:-2], len(self.scripted), 2)
        return action_of(self._call("script", [wanted], state))

    def own_waypoint(self, seat: int, known: Mapping[int, Array], velocity: Array, action: Array) -> np.ndarray:
        """Return where one robot's action leads, given the positions that it knows by seat, its own among them."""
        everyone = len(self.names)
        positions, velocities = np.full((everyone, 2), FAR_AWAY), np.zeros((everyone, 2))
        actions = np.zeros((everyone, len(action)))
        positions[[*known]], velocities[seat], actions[seat] = [*known.values()], velocity, action
        return self.task.waypoints(positions, velocities, actions)[0][seat]

    def steer(self, position: Array, heading: Array, waypoint: Array, tick: int) -> Array:
        """Return the command for one tick (0 to 3) of a step, within the wheels' limits."""
        return self.wheels.clip(CONTROLLERS[self.task.controller](position, heading, waypoint, tick, self.wheels))

    def move(
        self, state: State, action: Array, drivetrain: Drivetrain | None = None, lines: Lines | None = None
    ) -> State:
        """Return the state one step after all robots took their actions, within their `lines` if they have any."""
        waypoint, velocity = self.task.waypoints(state.position, state.velocity, action)
        if self.environment == "particle":
            return state.replace(position=waypoint, velocity=velocity, ticks=(waypoint,) * TICKS)
        position, heading, command, ticks = state.position, state.heading, state.command, []
        grip, fence = self.task.grip(state), lines and limits(lines, position, self.arena)
        waypoint = lines.steer(position, waypoint) if lines else waypoint
        for tick in range(TICKS):
            earlier, command = command, self.steer(position, heading, waypoint, tick)
            if fence:
                command = guard(stack([position[..., 0], position[..., 1], heading]), command, fence)
            followed = command
            if drivetrain is not None:
                followed = drivetrain.grip * (command + drivetrain.lag * (earlier - command))
            followed = followed if grip is None else grip * followed
            position, heading = drive(position, heading, followed, TICK, self.arena)
            ticks.append(position)
        velocity = (position - ticks[-2]) / TICK
        return state.replace(position=position, velocity=velocity, heading=heading, command=command, ticks=tuple(ticks))

    def advance(self, state: State, numbers: Array) -> State:
        """Let the task's own state move on after a step, by uniform draws `(..., shapes.step_draws)`."""
        changes = self.task.advance(state, Draws(numbers))
        return state.replace(**changes) if changes else state

    def rewards(self, before: State, after: State) -> Array:
        """Return the team's rewards for a step: `(..., robot)`, or `(..., 1)` if all get the same."""
        worlds = after.position.shape[:-2]
        return self._call("reward", [(*worlds, self.robots), (*worlds, 1)], before, after)

    def all_rewards(self, before: State, after: State) -> Array:
        """Return the reward of each robot of the team and then, if there is one, the opponent's."""
        team, worlds = self.rewards(before, after), after.position.shape[:-2]
        opponent = [self._call("opponent_reward", [(*worlds, 1)], before, after)] if self.opponent else []
        return join([team] * (self.robots // team.shape[-1]) + opponent)

    def metrics(self, before: State, after: State) -> Named:
        """Return the task's metrics for a step, one number a world."""
        worlds, where = after.position.shape[:-2], shapes.place(self.task, "metrics")
        with blaming(where):
            figures = {name: 1.0 * value for name, value in self.task.metrics(before, after).items()}
        for name, value in figures.items():
            if name in TAKEN or not (name.isidentifier() and name.isascii()):
                raise UserError(f"{where} returns {name!r}; use letters, digits and _, and none of {', '.join(TAKEN)}")
            if (shape := getattr(value, "shape", None)) not in (worlds, (*worlds, self.robots)):
                raise UserError(f"{where} must give {name} the shape (...) or (..., robot), here {worlds}, not {shape}")
        return {name: value if value.shape == worlds else value.mean(axis=-1) for name, value in figures.items()}

    def _call(self, method: str, wanted: list[tuple[int, ...]], *states: State) -> Array:
        """Return the array that one of the task's methods gives, if it has a wanted shape."""
        try:
            result, kind = getattr(self.task, method)(*states), type(states[0].position)
        except Exception:
            with blaming(shapes.place(self.task, method)):
                raise
        if type(result) is not kind or result.shape not in wanted:
            where = shapes.place(self.task, method)
            got = f"{type(result).__name__} {tuple(getattr(result, 'shape', ()))}"
            raise UserError(f"{where} must return {kind.__name__} {' or '.join(map(str, wanted))} here, not {got}")
        return result

    def _check_groups(self) -> None:
        team, *others = self.task.groups
        scripted = others[:-1] if self.opponent and others else others
        if (team.role, team.count) != ("team", self.robots) or any(group.role != "scripted" for group in scripted):
            raise UserError(f"the task {self.name}'s groups must be the team of `robots`, any scripted, an opponent")
        if len(self.scripted) != sum(group.count for group in scripted):
            raise UserError(f"the task {self.name} may have only one opponent")
        if self.task.keep_apart and (others or self.environment == "particle"):
            raise UserError(
                f"the task {self.name} sets keep_apart, so all of its robots must be of the team, on wheels"
            )
        check_once(self.names)
        for name in self.names:
            if not (name.isidentifier() and name.isascii() and name.islower()):
                raise UserError(f"the task {self.name} names a robot {name!r}; topics need a-z, 0-9 and _")

    def __getattr__(self, key: str) -> Any:
        if "task" in vars(self) and key in (settings := self.settings()):
            return settings[key]
        raise AttributeError(f"this game has no setting {key!r}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Game) and self.task == other.task

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return config.build, (Game, self.settings())  # Another process finds a user's task by its name.

    def __repr__(self) -> str:
        return f"Game({', '.join(f'{key}={value!r}' for key, value in self.settings().items())})"


def _with_settings(task: str | Task, changes: Mapping[str, Any], key: str = "") -> Task:
    """Return a task with values replaced by dotted key, under either of a setting's names."""
    chosen: Task = config.build(tasks[task.lower()], {}, key) if isinstance(task, str) else task
    if not changes:
        return chosen
    kind: Any = type(chosen)
    settings, prefix = {other: name for name, other in chosen.keys.items()}, f"{key}." if key else ""
    values = config.dotted(changes)
    known = [prefix + name for name in (*settings, *hints(kind), "task")]
    check_known("key", [prefix + name.partition(".")[0] for name in values], known)
    check_once(prefix + settings.get(name, name) for name in values)
    return config.override(chosen, {settings.get(name, name): value for name, value in values.items()}, key)
