"""The record of the episode in play."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, starmap

import numpy as np

from edi_marl_ros.game.rules import Game
from edi_marl_ros.play.record import Record
from edi_marl_ros.play.runs import Played
from edi_marl_ros.play.score import Score
from edi_marl_ros.team.triggers import Trigger


class Recorder:
    """Collects the poses and broadcasts as they come, and the robots' logs at the end."""

    def __init__(self, game: Game, began: float = math.nan) -> None:
        self.game, self.began = game, began
        self.send = np.zeros((game.steps, game.predators), bool)
        self._pose = np.zeros((game.steps + 1, game.predators + 1, 3))
        self._missed = np.zeros(self._pose.shape[:2], bool)
        self._rows = np.full((game.steps, game.predators, 3 + 2 * game.predators), np.nan)
        self._logged: set[int] = set()
        self._decided = np.zeros((game.steps, len(game.names)), bool)
        self._score, self._closest, self._closest_to_prey = Score(), math.inf, math.inf

    @property
    def complete(self) -> bool:
        """Whether every robot has handed in its log."""
        return len(self._logged) == len(self.game.names)

    def note_distances(self, positions: Sequence[Sequence[float]]) -> None:
        """Note how near the robots are to each other."""
        *predators, prey = positions
        self._closest = min(self._closest, *starmap(math.dist, combinations(predators, 2)))
        self._closest_to_prey = min(self._closest_to_prey, *(math.dist(prey, predator) for predator in predators))

    def mark(self, step: int, poses: Sequence[Sequence[float]], lost: Sequence[bool]) -> Score:
        """Note the poses at the beginning of a step, or at the end of the last, and return the score so far."""
        self._pose[step], self._missed[step] = poses, lost
        if step:
            self._score = self._score.after(self.game, step - 1, self._pose[step, :, :2], self.send[step - 1])
        return self._score

    def enter(self, seat: int, rows: np.ndarray) -> None:
        """Take in a robot's log."""
        self._decided[:, seat] = ~np.isnan(rows[:, 0])
        if seat < self.game.predators:
            self._rows[:, seat] = rows
        self._logged.add(seat)

    def played(self, trigger: Trigger, seed: int, number: int) -> Played:
        """Return the finished episode, under the threshold that the predators really used."""
        sent, zeta, threshold = self._rows[..., :3].transpose(2, 0, 1)
        send, absent = self.send | (sent == 1), np.isnan(sent)
        values = set(threshold[~absent].tolist()) or {trigger.value}
        name = f"{trigger.rule}:varied" if len(values) > 1 else str(replace(trigger, value=values.pop()))
        if trigger.rule == "never" and trigger.heartbeat:
            name = f"heartbeat:{trigger.heartbeat}"
        self._missed[:-1] |= ~self._decided
        record = Record(self._pose, self._rows[..., 3:].reshape(*send.shape, -1, 2), zeta, send)
        score = self._score._replace(messages=send.sum())
        missed = int(self._missed.sum())
        return Played(
            name, seed, number, score, self._closest, missed, record, self._closest_to_prey, trigger.heartbeat
        )
