"""One robot's whole mind, on NumPy alone, for use in any stack."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from edi_marl_ros.errors import UserError
from edi_marl_ros.game import chance
from edi_marl_ros.game.rules import Game
from edi_marl_ros.team.belief import Belief
from edi_marl_ros.team.mind import Mind
from edi_marl_ros.team.observation import Senses, View, observe
from edi_marl_ros.team.triggers import Cue, Trigger


class Message(NamedTuple):
    """The only thing that predators tell each other."""

    sender: str
    step: int
    position: tuple[float, float]


class Robot:
    """One predator. After `reset`, each step is `sense`, then `receive` for whatever has arrived, then `act`."""

    def __init__(self, game: Game, mind: Mind, name: str, seed: int = 0) -> None:
        self.game, self.name, self.seed, self.seat = game, name, seed, game.seat(name)
        if self.seat == game.predators:
            raise UserError("the prey sends and receives nothing; `Model.flee` gives its action")
        self.mind = mind.of(self.seat)
        self.team = [game.names[(self.seat + k) % game.predators] for k in range(game.predators)]
        """The predators' names in ring order, this one first."""
        self.episode = self.step = -1
        self._masks = dict(zip(self.team, np.eye(game.predators, dtype=bool), strict=True))
        self._one_hot = np.eye(game.predators)[self.seat]
        self._cue: Cue | None = None

    @property
    def trigger(self) -> Trigger:
        """The trigger in use. It may be replaced at any time."""
        return self.mind.trigger

    @trigger.setter
    def trigger(self, trigger: Trigger) -> None:
        self.mind = replace(self.mind, trigger=trigger)

    @property
    def zeta(self) -> float:
        """What silence was expected to cost at the last `sense`; NaN without a ζ-network."""
        return float(self._sensed().zeta) if self.mind.zeta else math.nan

    @property
    def view(self) -> View:
        """What it knows now; rows of `team` and `age` follow `self.team`."""
        return self.mind.view(self._sensed().view.senses, self._belief, self.step, self._one_hot)

    def reset(self, starts: Mapping[str, Sequence[float]], episode: int | None = None) -> None:
        """Begin an episode, by default the next, from every predator's start position."""
        if missing := [name for name in self.team if name not in starts]:
            raise UserError(f"reset needs the start of {', '.join(missing)}")
        self.episode = self.episode + 1 if episode is None else episode
        known = np.array([(*_points(starts[name])[0], 0) for name in self.team])
        self._belief, self._last_observation, self._cue, self.step = Belief(known, known), None, None, -1
        episodes, game = range(self.episode, self.episode + 1), self.game
        self._chances = chance.uniform(self.seed, "trigger", episodes, game.steps, game.predators)[0, :, self.seat]

    def sense(
        self,
        position: ArrayLike,
        velocity: ArrayLike,
        prey_position: ArrayLike | None = None,
        prey_velocity: ArrayLike = (0.0, 0.0),
        step: int | None = None,
    ) -> Message | None:
        """Take in a step, by default the next, and return the message to broadcast, or None to stay silent.

        Units are metres and seconds. `prey_position` is None while the prey is out of sight.
        """
        if self.episode < 0:
            raise UserError("call reset before sense")
        hidden = prey_position is None
        points = _points(position, velocity, position if hidden else prey_position, prey_velocity)
        senses = Senses.of(points[0], points[1], points[2], points[3], -1.0 if hidden else self.game.sight)
        self.step = self.step + 1 if step is None else step
        view = self.mind.view(senses, self._belief, self.step, self._one_hot)
        phase, draw = self.seat / len(self.team), self._chances[self.step % self.game.steps]
        self._cue = cue = self.mind.cue(view, self._last_observation, self.step, phase, draw)
        self._observation, self._last_observation = cue.observation, cue.last_observation
        if not self.trigger.fires(cue):
            return None
        self._last_observation = cue.observation
        message = Message(self.name, self.step, tuple(senses.position.tolist()))
        self._hear(message)
        return message

    def receive(self, message: Message | None) -> bool:
        """Take in a teammate's message. Returns False if it is dropped: not a teammate's, not finite or outdated."""
        if message is None or message.sender not in self.team[1:] or not all(map(math.isfinite, message.position)):
            return False
        if self.episode < 0 or message.step < self._belief.last[self.team.index(message.sender), 2]:
            return False
        self._hear(message)
        return True

    def act(self) -> np.ndarray:
        """Return the thesis's five numbers: rest, +x, -x, +y, -y."""
        if self._cue is None or self._observation is None:
            self._observation = observe(self.mind.layout, self.view)
        return self.mind.actor(self._observation)

    def _hear(self, message: Message) -> None:
        self._belief = self._belief.hear(self._masks[message.sender], np.array((*message.position, message.step)))
        self._observation = None

    def _sensed(self) -> Cue:
        if self._cue is None:
            raise UserError("call sense first")
        return self._cue


def _points(*points: object) -> np.ndarray:
    with suppress(TypeError, ValueError):
        array = np.array(points, float)
        if array.shape[1:] == (2,) and math.isfinite(array.sum()):
            return array
    raise UserError(f"positions and velocities must be finite (x, y) pairs, not {points}")
