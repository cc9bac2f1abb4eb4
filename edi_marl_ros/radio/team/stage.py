"""Sensors and goals for a rehearsal, from the task's own rules and the poses on this machine."""

import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from edi_marl_ros.game.starts import start, step_draws
from edi_marl_ros.game.state import State
from edi_marl_ros.motion.drive import TICKS
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.poses import PoseHistory
from edi_marl_ros.radio.team.local_topics import NEARBY, RUN, reading
from edi_marl_ros.radio.team.plan import Plan
from edi_marl_ros.radio.team.readings import in_map

LEAD = 0.04
"""Seconds by which it is ahead of the robots, so that a step's readings are there when they sense."""


class Stage:
    """Plays the task's rules for the robots `names`, and publishes what they sense. Others stay on their starts."""

    def __init__(
        self, bus: topics.Bus, plan: Plan, names: Sequence[str], now: Callable[[], float] = time.monotonic
    ) -> None:
        self.plan, self.game, self.now = plan, plan.model.game, now
        self.state, self.steps = start(self.game, plan.match.seed, 0), 0
        self.totals: dict[str, float] = {}
        """The task's metrics, summed over all `steps`."""
        self._histories = {self.game.seat(name): PoseHistory(self.game.wheels.top_speed) for name in names}
        self._began: float | None = None
        self._tick = -1
        self._ticks: list[np.ndarray] = []
        self._senders = {
            (self.game.seat(name), field.name): bus.sender(reading(field, staged=True), name)
            for name in names
            for field in (NEARBY, *self.game.readings.fields)
        }
        for name in names:
            bus.listen(topics.POSE, self._histories[self.game.seat(name)].add, name)
        bus.listen(RUN, lambda order: setattr(self, "_began", now() - order[1] if order[0] else None))

    def turn(self) -> None:
        """Publish what the robots would sense now. Call it for each pose."""
        if not all(history.poses for history in self._histories.values()):
            return
        game, match, state = self.game, self.plan.match, self.state
        position, velocity, heading = state.position.copy(), 0 * state.velocity, state.heading.copy()
        for seat, history in self._histories.items():
            position[seat], heading[seat] = history.pose[1:3], history.pose.heading
            velocity[seat] = history.velocity(match.stretch)
        measured = state.replace(position=position, velocity=velocity, heading=heading)
        tick = -1 if self._began is None else int((self.now() + LEAD - self._began) / match.tick)
        if tick != self._tick:
            self._ticks = [*(self._ticks or [position] * TICKS)[1:], position]
        if stepped := tick // TICKS != self._tick // TICKS:
            self.state = measured = self._step(measured.replace(ticks=tuple(self._ticks))) if tick > 0 else measured
        self._tick, show = tick, partial(in_map, match)
        for seat, values in enumerate(game.read(measured) if stepped or game.task.readings else ()):
            for field in game.readings.fields:
                if seat in self._histories and field.name in values:
                    self._senders[seat, field.name](show(field, values[field.name]))
        for seat in () if self.plan.by_messages else self._histories:
            self._senders[seat, NEARBY.name](show(NEARBY, np.delete(position, seat, 0)))

    def _step(self, arrived: State) -> State:
        lap, step = divmod(self.steps, self.game.steps)
        if not step:
            self._draws = step_draws(self.game, self.plan.match.seed, range(lap, lap + 1))[:, 0]
        for name, value in self.game.metrics(self.state, arrived).items():
            self.totals[name] = self.totals.get(name, 0.0) + float(value)
        self.steps += 1
        return self.game.advance(arrived, self._draws[step])
