"""A trained team with all that it needs to play."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from edi_marl_ros import config
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.rules import Game
from edi_marl_ros.motion.particle import ACTIONS
from edi_marl_ros.team.mind import Mind
from edi_marl_ros.team.network import Network
from edi_marl_ros.team.observation import columns, observe_as_prey
from edi_marl_ros.team.robot import Robot
from edi_marl_ros.team.triggers import NO_ZETA, Trigger


@dataclass(frozen=True, eq=False)
class Model:
    """A game, the predators' mind and the prey that they were trained with."""

    game: Game
    mind: Mind
    prey: Network
    threshold: float = 0.0
    """The calibrated ζ threshold, which a bare `learned` means."""
    notes: dict[str, Any] = field(default_factory=dict)
    """Where the model came from. Nothing depends on it."""

    def __post_init__(self) -> None:
        predators, mind = self.game.predators, self.mind
        size = len(columns(mind.layout, predators))
        _check("actor", mind.actor, predators, size, ACTIONS)
        _check("prey", self.prey, 1, 4 + 2 * predators, ACTIONS)
        if mind.zeta is not None:
            _check("ζ-network", mind.zeta, predators, 2 * size + 1, 1)
        elif mind.trigger.rule == "learned":
            raise UserError(NO_ZETA)

    @property
    def fingerprint(self) -> str:
        """A digest of the game and the predators' networks. Teammates must share it."""
        digest = hashlib.sha256(repr((self.game, self.mind.layout)).encode())
        for array in self.mind.actor.arrays + (self.mind.zeta.arrays if self.mind.zeta else ()):
            digest.update(array.tobytes())
        return digest.hexdigest()[:16]

    def robot(self, name: str, trigger: str | None = None, heartbeat: int | None = None, seed: int = 0) -> Robot:
        """Return one predator, with the model's own trigger unless another is named."""
        return Robot(self.game, self.using(trigger, heartbeat).mind, name, seed)

    def flee(self, position: ArrayLike, velocity: ArrayLike, predators: ArrayLike) -> np.ndarray:
        """Return the prey's action, given the predators' positions in order."""
        return self.prey(observe_as_prey(*(np.asarray(x, float) for x in (position, velocity, predators))))

    def using(self, trigger: str | Trigger | None = None, heartbeat: int | None = None) -> "Model":
        """Return the model with another trigger, such as `delta:0.3`, or another heartbeat."""
        if isinstance(trigger, str):
            trigger = Trigger.parse(trigger, self.threshold, self.mind.trigger.heartbeat)
        trigger = trigger or self.mind.trigger
        if heartbeat is not None:
            trigger = replace(trigger, heartbeat=heartbeat)
        return replace(self, mind=replace(self.mind, trigger=trigger))

    def against(self, other: "Model") -> "Model":
        """Return this team with another model's prey."""
        if other.game.predators != self.game.predators:
            raise UserError(f"that prey flees from {other.game.predators} predators, not {self.game.predators}")
        return replace(self, prey=other.prey)

    def playing(self, **changes: Any) -> "Model":
        """Return this team in a changed game, as in `playing(environment="particle")`. None changes nothing."""
        return replace(self, game=config.override(self.game, {k: v for k, v in changes.items() if v is not None}))


def _check(name: str, network: Network, robots: int, inputs: int, outputs: int) -> None:
    if not network.weights or any(array.ndim != 3 for array in network.arrays) or network.copies not in (1, robots):
        raise UserError(f"the {name} must be one network for all, or one for each of {robots}")
    symmetry = network.symmetry
    if symmetry and (symmetry.size != inputs or not {symmetry.anchor, *symmetry.vectors} <= set(range(inputs - 1))):
        raise UserError(f"the {name}'s symmetry does not fit its {inputs} inputs")
    for weight, bias in zip(network.weights, network.biases, strict=True):
        if weight.shape[:2] != (network.copies, inputs) or bias.shape != (network.copies, 1, weight.shape[2]):
            raise UserError(f"the {name} does not fit this game: a layer of shape {weight.shape} gets {inputs} inputs")
        inputs = weight.shape[2]
    if inputs != outputs:
        raise UserError(f"the {name} has {inputs} outputs, not {outputs}")
    if not all(np.isfinite(array).all() for array in network.arrays):
        raise UserError(f"the {name} holds NaN or infinite weights")
