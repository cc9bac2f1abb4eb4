"""The record of the episode in play."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edi_marl_ros.arrays import norm
from edi_marl_ros.comm.triggers import Trigger
from edi_marl_ros.game.rules import Game
from edi_marl_ros.game.state import State
from edi_marl_ros.play.record import Record, by_step
from edi_marl_ros.play.runs import Played
from edi_marl_ros.play.score import Score, add_step, no_score


class Recorder:
    """Collects the poses and broadcasts as they come, and the robots' logs at the end."""

    def __init__(self, game: Game, began: float = math.nan) -> None:
        self.game, self.began = game, began
        self.send = np.zeros((game.steps, game.robots), bool)
        self._states: list[State] = []
        self._missed = np.zeros((game.steps + 1, len(game.names)), bool)
        self._rows = np.full((game.steps, game.robots, 3 + 2 * game.robots), np.nan)
        self._logged: set[int] = set()
        self._decided = np.zeros((game.steps, len(game.names)), bool)
        self._scores, self._closest, self._closest_to_other = [no_score(game)], math.inf, math.inf

    @property
    def complete(self) -> bool:
        """Whether every robot has handed in its log."""
        return len(self._logged) == len(self.game.names)

    @property
    def score(self) -> Score:
        """The score so far."""
        return self._scores[-1]

    def mark(self, state: State, lost: Sequence[bool]) -> None:
        """Note the state at the beginning of a step, or at the end of the last."""
        self._missed[len(self._states)] = lost
        self._states.append(state)

    def add_step(self, before: State, arrived: State) -> None:
        """Score a step, and note how near the robots came to each other in it."""
        step, team, path = len(self._scores) - 1, self.game.robots, arrived.path
        self._scores.append(add_step(self.game, self.score, step, before, arrived, self.send[step]))
        distance = norm(path[:, :team, None] - path[:, None])
        self._closest = min(self._closest, distance[..., :team][:, ~np.eye(team, dtype=bool)].min())
        self._closest_to_other = distance[..., team:].min(initial=self._closest_to_other)

    def enter(self, seat: int, rows: np.ndarray) -> None:
        """Take in a robot's log."""
        self._decided[:, seat] = ~np.isnan(rows[:, 0])
        if seat < self.game.robots:
            self._rows[:, seat] = rows
        self._logged.add(seat)

    def played(self, trigger: Trigger, seed: int, number: int) -> Played:
        """Return the finished episode, under the threshold that the robots really used."""
        sent, zeta, threshold = self._rows[..., :3].transpose(2, 0, 1)
        send, absent = self.send | (sent == 1), np.isnan(sent)
        values = set(threshold[~absent].tolist()) or {trigger.value}
        name = f"{trigger.rule}:varied" if len(values) > 1 else str(replace(trigger, value=values.pop()))
        if trigger.rule == "never" and trigger.heartbeat:
            name = f"heartbeat:{trigger.heartbeat}"
        self._missed[:-1] |= ~self._decided
        states = State.stack(self._states, 0)
        record = Record(
            np.dstack([states.position, states.heading]),
            self._rows[..., 3:].reshape(*send.shape, -1, 2),
            zeta,
            send,
            {field: vars(states)[field] for field in self.game.shapes.state.columns},
            by_step(self._scores) | {"messages": np.append(0.0, send.sum(axis=1).cumsum())},
        )
        closest, to_other, missed = float(self._closest), float(self._closest_to_other), int(self._missed.sum())
        return Played(name, seed, number, record.score, closest, missed, record, to_other, trigger.heartbeat)
