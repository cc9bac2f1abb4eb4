"""`Robot`: one robot's decisions, for use in any control loop. It needs only NumPy."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from edi_marl_ros import chance, config
from edi_marl_ros.comm.belief import Belief
from edi_marl_ros.comm.fields import Field
from edi_marl_ros.comm.link import Link
from edi_marl_ros.comm.message import LAST_STEP, Message, address, read
from edi_marl_ros.comm.order import Order
from edi_marl_ros.comm.triggers import Trigger
from edi_marl_ros.errors import UserError, check_known
from edi_marl_ros.game.rules import Game
from edi_marl_ros.game.shapes import POSITION, VELOCITY, start_values
from edi_marl_ros.game.state import Fields
from edi_marl_ros.motion.drive import TICK, TICKS
from edi_marl_ros.motion.guard import bisectors, guard, walls
from edi_marl_ros.motion.lines.keeping import limits
from edi_marl_ros.motion.lines.promised import PromisedLines, note_size
from edi_marl_ros.settings import Range
from edi_marl_ros.team.inputs import REACH, checked
from edi_marl_ros.team.keeper import Keeper
from edi_marl_ros.team.mind import Mind
from edi_marl_ros.team.policy import Memory
from edi_marl_ros.team.triggers import Cue
from edi_marl_ros.team.view import View

HEADING = Field("heading", "scalar", ())
STEPS, HOLDS, SWINGS = Range(0, LAST_STEP), Range(0.001, 10), Range(0, 4)


class Robot:
    """One robot of a team, which `Model.robot` makes. It decides exactly as it does in training and `evaluate`.

    After `reset`, each step of 0.25 s is `sense`, then `receive` for whatever has arrived, then `drive` four times.
    Teammates need not begin together, and may begin again, unless `link` is promised to be perfect.

    Attributes:
        team: The team's names, beginning with this robot's and going round the seats.
        episode: The episode's number, or -1 before `reset`.
        step: The step last sensed, or -1.
    """

    def __init__(self, game: Game, mind: Mind, name: str, seed: int = 0, link: Link | None = None) -> None:
        self.game, self.name, self.seed, self.link, self.seat = game, name, seed, link, game.seat(name)
        if name not in game.team:
            raise UserError(f"{name} is not of the team, and neither sends nor receives; see `Model.flee`")
        self.mind = mind.of(self.seat)
        self.team = game.team[self.seat :] + game.team[: self.seat]
        self.episode = self.step = -1
        self._senders = {address(teammate): teammate for teammate in self.team[1:]}
        self._masks = dict(zip(self.team, np.eye(game.robots, dtype=bool), strict=True))
        self._readings = {field.name: field for field in game.readings.fields}
        self._seat = np.float64(self.seat)
        self._cue: Cue | None = None
        self._action: np.ndarray | None = None
        self._keeper: Keeper | None = None
        self._view: View | None = None
        self._aim: tuple[View, np.ndarray] | None = None

    @property
    def trigger(self) -> Trigger:
        """The trigger in use. It may be replaced at any time."""
        return self.mind.trigger

    @trigger.setter
    def trigger(self, trigger: Trigger) -> None:
        self.mind, self._view = replace(self.mind, trigger=trigger), None

    @property
    def zeta(self) -> float:
        """The value that the team was expected to lose by its silence at the last `sense`; NaN without a ζ-network."""
        return float(self._sensed().zeta) if self.mind.zeta else math.nan

    @property
    def view(self) -> View:
        """What the robot senses and believes now. Senders are in the order of `team`."""
        if self._view is None:
            self._view = self._look(self._sensed().view.senses)
        return self._view

    def reset(self, starts: Mapping[str, Sequence[float]], episode: int | None = None) -> None:
        """Begin an episode, by default the next, from the start `(x, y)` of every robot of the team."""
        if missing := [name for name in self.team if name not in starts]:
            raise UserError(f"reset needs the start of {', '.join(missing)}")
        position = np.array([checked(self.game, POSITION, starts[name]) for name in self.team])
        known = np.column_stack([start_values(self.game.shapes.message, position), np.zeros(len(position))])
        self._orders = {name: Order(self.link.delay if self.link else 0, self.step + 1) for name in self.team[1:]}
        self.episode = self.episode + 1 if episode is None else episode
        self._belief, self._last_observation, self._cue, self.step = Belief(known, known), None, None, -1
        self._memory: Memory = None
        self._next_memory: Memory = None
        self._action, self._view, self._drawn = None, None, -1
        self._keeper = Keeper(self.game, self.team, position, self.link) if self.game.task.keep_apart else None

    def sense(
        self,
        position: ArrayLike,
        velocity: ArrayLike,
        *readings: ArrayLike | None,
        heading: float | None = None,
        step: int | None = None,
        **named: ArrayLike | None,
    ) -> Message | None:
        """Take in a step, and return the message to broadcast, or None to stay silent.

        Args:
            position: Its own, in metres from the arena's centre.
            velocity: Its own, in metres a second.
            *readings: What its task lets it sense, in the task's order. Tag takes `prey_position`, which is None while
                the prey is out of sight, and `prey_velocity`.
            heading: Radians anticlockwise from +x, if the model uses it.
            step: By default the next.
            **named: Readings by name.
        """
        if self.episode < 0:
            raise UserError("call reset before sense")
        senses = self._senses(position, velocity, heading, readings, named)
        step, keeper = self.step + 1 if step is None else self._checked_step(step), self._keeper
        if keeper and keeper.public and keeper.due:
            keeper.settle(self.view)
        if keeper and step != self.step + 1:
            keeper.doubt(f"step {step} followed step {self.step}")
        self.step, self._view = step, None
        view = self.mind.view(self.game, senses, self._belief, self.step, self._seat)
        view = self.mind.before_talk(self.game, view, self._belief, self.step, keeper.lines if keeper else None)
        self._cue, send = self.mind.decide(self.game, view, self._last_observation, self.step, self._chance())
        self._memory, self._action, self._tick, self._news = self._next_memory, None, 0, False
        self._last_observation = self._cue.observation if send else self._cue.last_observation
        notes, message = keeper.speak(view, send) if keeper else [], None
        if send:
            message = Message(self.name, self.step, (*self.game.message(senses).tolist(), *notes))
            self._hear(message, self.step)
        if keeper:
            waiting, keeper.early, self._news = keeper.early, [], True
            for early in waiting:
                self._take(*early)
        return message

    def receive(self, data: Message | Sequence[Any] | bytes | None) -> bool:
        """Take in a teammate's message, its plain tuple or list, or its bytes.

        Returns False if it is dropped: damaged, not a teammate's, repeated, or overtaken by a later one.
        """
        if data is None or self.episode < 0:
            return False
        size, keeper = self.game.shapes.message.size, self._keeper
        message = read(data, self._senders, keeper.size if keeper else size)
        if message is None and keeper and read(data, self._senders, size + note_size(self.game.robots)):
            keeper.doubt("a teammate was not")
        if message is None or max(map(abs, message.values[:2])) > REACH * self.game.arena:
            return False
        if (step := self._orders[message.sender].admit(message, self.step)) is not None:
            self._take(message, step)
        return step is not None

    def park(self, name: str, position: ArrayLike, radius: float = 0.0) -> None:
        """Drive round a teammate that has left and stands within `radius` of a position, whatever it had promised.

        Call it after each `sense`, until a message of that teammate comes again. It needs the guard for any link.
        """
        keeper, own, place = self._keeper, self._sensed().view.senses.position, checked(self.game, POSITION, position)
        check_known("teammate", [name], self.team[1:])
        if not (keeper and isinstance(keeper.lines, PromisedLines)):
            raise UserError("only a robot that is guarded by messages, and promised no link, can park a teammate")
        keeper.lines = keeper.lines.skirting(self.team.index(name) - 1, own, place, radius)
        self._hear(Message(name, self.step, tuple(start_values(self.game.shapes.message, place))), self.step)

    def act(self) -> np.ndarray:
        """Return the action on all that has been heard so far, as the thesis's five numbers: rest, +x, -x, +y, -y."""
        cue = self._sensed()
        if self._action is None:
            view = self.view if self._news else cue.view
            observation = self.mind.observe(self.game, view) if self._news else cue.observation
            self._action, self._next_memory = self.mind.act(view, observation, self._memory)
        return self._action.copy()

    def waypoint(self) -> np.ndarray:
        """Return the place `(x, y)` to which the action leads in this step, given where it takes the others to be."""
        view, game = self.view, self.game
        if self._aim is None or self._aim[0] is not view:
            known = {(self.seat + k) % game.robots: place for k, place in enumerate(view.team)}
            known |= {**game.task.spotted(view.senses), self.seat: view.senses.position}
            waypoint = game.own_waypoint(self.seat, known, view.senses.velocity, self.act())
            self._aim = view, view.lines.steer(view.senses.position, waypoint) if view.lines else waypoint
        return self._aim[1].copy()

    def drive(
        self,
        position: ArrayLike,
        heading: float,
        others: ArrayLike = (),
        keep_apart: float = 0.1,
        seconds: float = TICK,
        swing: float = 0.0,
    ) -> tuple[float, float]:
        """Return the speed in m/s and the yaw rate in rad/s for the next tick. Call it four times a step.

        The robot stays in the arena, and stands still if `sense` is a whole step overdue.

        Args:
            position: Where it is now.
            heading: Where it faces now.
            others: The measured `(x, y)` of other robots, if there is a way to measure them. Only the guard sees these.
            keep_apart: Metres that the guard keeps between its centre and theirs, if they are guarded too.
            seconds: The longest that this command may stay in force, counted from when the pose was measured.
            swing: Radians by which the true heading may differ from `heading`.
        """
        game, keeper, senses = self.game, self._keeper, self._sensed().view.senses
        place, facing = checked(game, POSITION, position), checked(game, HEADING, heading)
        HOLDS.check("seconds", seconds)
        SWINGS.check("swing", swing)
        if keeper and keeper.due:  # It may only accept a line that it is behind now.
            heard = self.view if np.array_equal(place, senses.position) else self._look(senses.replace(position=place))
            keeper.settle(heard)
            self._view = heard if heard is self._view else None
        waypoint = self.waypoint()
        tick, self._tick = self._tick, self._tick + 1
        if tick >= 2 * TICKS or (keeper and keeper.broken):
            return 0.0, 0.0
        lines = limits(keeper.lines, place, game.arena) if keeper else walls(place, game.arena)
        if count := len(others):  # type: ignore[arg-type]
            measured = checked(game, Field("others", "point", (count, 2)), others)
            normal, offset = bisectors(np.vstack([place, measured]), keep_apart / 2)
            lines = lines.joined(type(lines)(normal[0], offset[0]))
        command = game.steer(place, facing, waypoint, min(tick, TICKS - 1))
        speed, yaw_rate = guard(np.append(place, facing), command, lines, seconds, swing).tolist()
        return speed, yaw_rate

    def _senses(
        self,
        position: ArrayLike,
        velocity: ArrayLike,
        heading: float | None,
        readings: Sequence[Any],
        named: dict[str, Any],
    ) -> Fields:
        game, fields = self.game, self._readings
        if len(readings) > len(fields):
            raise UserError(f"besides its own motion, a robot of {game.name} senses {', '.join(fields) or 'nothing'}")
        if named:
            check_known("reading", named, list(fields)[len(readings) :])
        given = dict(zip(fields, readings, strict=False), **named)
        values = {name: checked(game, fields[name], value) for name, value in given.items() if value is not None}
        own = {"position": checked(game, POSITION, position), "velocity": checked(game, VELOCITY, velocity)}
        if heading is not None:
            own["heading"] = checked(game, HEADING, heading)
        elif "facing" in self.mind.layout:
            raise UserError("this model needs `heading` at every `sense`")
        senses = game.task.perceive(own["position"], values)
        if missing := [name for name in game.shapes.senses.columns if name not in senses]:
            raise UserError(f"a robot of {game.name} needs {', '.join(missing)} at every `sense`")
        return Fields(**own, **senses)

    def _checked_step(self, given: int) -> int:
        STEPS.check("step", step := given if type(given) is int else config.build(int, given, "step"))
        if step < self.step:
            raise UserError(f"step {step} comes before step {self.step}; call reset to begin again")
        return step

    def _chance(self) -> float:
        """Return this step's draw. Within an episode it is that of `evaluate`; a robot that plays on gets new ones."""
        lap, step = divmod(self.step, self.game.steps)
        if lap != self._drawn:
            purpose, episodes = f"trigger {lap}" if lap else "trigger", range(self.episode, self.episode + 1)
            draws = chance.uniform(self.seed, purpose, episodes, self.game.steps, self.game.robots)
            self._drawn, self._chances = lap, draws[0, :, self.seat].copy()
        return self._chances[step]

    def _look(self, senses: Fields) -> View:
        """Return the view on all that has been heard."""
        game, mind, keeper = self.game, self.mind, self._keeper
        view = mind.view(game, senses, self._belief, self.step, self._seat)
        if keeper and keeper.due:
            return mind.after_talk(game, view, self._belief, self.step, keeper.lines, keeper.post)
        return view.with_lines(keeper.lines, mind.crowd(game, view, self._belief, self.step)) if keeper else view

    def _take(self, message: Message, step: int) -> None:
        if self._keeper is None or self._keeper.note(message, step, self.step):
            self._hear(message, step)

    def _hear(self, message: Message, step: int) -> None:
        values = message.values[: self.game.shapes.message.size]
        self._belief = self._belief.hear(self._masks[message.sender], np.array((*values, step)))
        self._action, self._view, self._news = None, None, True

    def _sensed(self) -> Cue:
        if self._cue is None:
            raise UserError("call sense first")
        return self._cue
