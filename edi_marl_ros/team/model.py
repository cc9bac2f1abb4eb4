"""`Model`: a game, and a team that plays it."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from edi_marl_ros.comm.belief import Estimator
from edi_marl_ros.comm.link import Link
from edi_marl_ros.comm.triggers import Trigger
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.rules import Game
from edi_marl_ros.game.shapes import POSITION, VELOCITY
from edi_marl_ros.motion.particle import ACTIONS
from edi_marl_ros.team.inputs import checked
from edi_marl_ros.team.mind import Mind
from edi_marl_ros.team.network import Network, SetNetwork
from edi_marl_ros.team.observation import default_layout, for_any_size, observe_as_opponent, observer
from edi_marl_ros.team.policy import Policy
from edi_marl_ros.team.robot import Robot
from edi_marl_ros.team.triggers import NO_ZETA

POLICY_NEIGHBOURS = 4
"""How many teammates a ζ-network looks at, by default, in a team whose policy is code."""


@dataclass(frozen=True, eq=False)
class Model:
    """A team that is ready to play. `edi.load` reads one from a file, and `edi.save` writes one.

    Attributes:
        game: The task that it plays, with its settings.
        mind: Its actor, trigger and estimator.
        prey: The actor of the opponent that it was trained against, or None if the task has no opponent.
        threshold: The ζ above which the trigger `learned` sends, unless that is given a number.
        notes: Where the model came from, such as its recipe. They do not affect how it plays.
    """

    game: Game
    mind: Mind
    prey: Network | None = None
    threshold: float = 0.0
    notes: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        game, mind = self.game, self.mind
        if not isinstance(mind.actor, Network | Policy):
            raise UserError("an actor must be an `edi.Network`, or a function decorated with `@edi.policy`")
        if not mind.layout:
            layout = default_layout(game)
            mind = replace(mind, layout=for_any_size(layout, POLICY_NEIGHBOURS) if self.is_code else layout)
            object.__setattr__(self, "mind", mind)
        mind.estimator.check(game.shapes.message)
        size = len(observer(game, mind.layout).axes)
        if isinstance(mind.actor, Network):
            mind.actor.check("actor", game.robots, size, ACTIONS)
        if mind.zeta is not None:
            mind.zeta.check("ζ-network", game.robots, size if isinstance(mind.zeta, SetNetwork) else 2 * size + 1, 1)
        elif mind.trigger.rule == "learned":
            raise UserError(NO_ZETA)
        if (self.prey is None) != (game.opponent is None):
            raise UserError(f"{game.name} has {game.opponent or 'no opponent'}, so `prey` must say the same")
        if self.prey is not None:
            self.prey.check(str(game.opponent), 1, 2 + 2 * len(game.names), ACTIONS)

    @property
    def is_code(self) -> bool:
        """Whether the team's policy is a registered function, and no network."""
        return isinstance(self.mind.actor, Policy)

    @property
    def fingerprint(self) -> str:
        """A digest of the game, the mind and the opponent, but not of the trigger. All who play must share it."""
        mind, parts = self.mind, [self.mind.actor, self.mind.zeta, self.prey]
        shapes = [part.shape() if isinstance(part, Network) else part and part.name for part in parts]
        text = json.dumps([self.game.settings(), mind.layout, str(mind.estimator), shapes], sort_keys=True)
        digest = hashlib.sha256(text.encode())
        for array in (array for part in parts if isinstance(part, Network) for array in part.arrays):
            digest.update(np.asarray(array, float).tobytes())
        return digest.hexdigest()[:16]

    def robot(
        self,
        name: str,
        trigger: str | None = None,
        heartbeat: int | None = None,
        seed: int = 0,
        link: Link | None = None,
    ) -> Robot:
        """Return one robot of the team, with the model's own trigger unless another is named.

        Args:
            name: One of `game.team`.
            trigger: Such as `delta:0.3`.
            heartbeat: Also send after this many silent steps.
            seed: Seeds the draws of the `random` trigger.
            link: What is known of the radio. `Link()` promises that no message is lost or late. Leave it out on a
                real radio, and nothing is assumed.
        """
        return Robot(self.game, self.using(trigger, heartbeat).mind, name, seed, link)

    def flee(self, position: ArrayLike, velocity: ArrayLike, predators: ArrayLike) -> np.ndarray:
        """Return the opponent's action, given its own motion and the other robots' positions in order."""
        if self.prey is None:
            raise UserError(f"{self.game.name} has no opponent")
        others = POSITION._replace(name="the other robots", shape=(len(self.game.names) - 1, 2))
        given = ((POSITION, position), (VELOCITY, velocity), (others, predators))
        return self.prey(observe_as_opponent(*(checked(self.game, field, value) for field, value in given)))

    def using(
        self, trigger: str | Trigger | None = None, heartbeat: int | None = None, estimator: str | None = None
    ) -> "Model":
        """Return the model with another trigger, such as `delta:0.3`, heartbeat, or estimator, such as `line`."""
        if isinstance(trigger, str):
            trigger = Trigger.parse(trigger, self.threshold, self.mind.trigger.heartbeat)
        trigger = trigger or self.mind.trigger
        if heartbeat is not None:
            trigger = replace(trigger, heartbeat=heartbeat)
        chosen = self.mind.estimator if estimator is None else Estimator.parse(estimator)
        return replace(self, mind=replace(self.mind, trigger=trigger, estimator=chosen))

    def against(self, other: "Model") -> "Model":
        """Return this team with another model's opponent."""
        return replace(self, prey=other.opponent_for(self.game))

    def opponent_for(self, game: Game) -> Network:
        """Return this model's opponent, if it can play in a game."""
        if game.name != self.game.name or self.prey is None:
            raise UserError(f"a model of {self.game.name} has no opponent to lend to {game.name}")
        if game.robots != self.game.robots and not isinstance(self.prey, SetNetwork):
            raise UserError(f"that {self.game.opponent} flees from {self.game.robots} robots, not {game.robots}")
        return self.prey

    def playing(self, **changes: Any) -> "Model":
        """Return this team in a changed game, as in `playing(robots=32)`. A value of None changes nothing."""
        game = self.game.changed({key: value for key, value in changes.items() if value is not None})
        networks = [part for part in (self.mind.actor, self.mind.zeta, self.prey) if isinstance(part, Network)]
        if game.robots != self.game.robots and not all(isinstance(network, SetNetwork) for network in networks):
            raise UserError(
                f"this model's networks fit a team of {self.game.robots}, not {game.robots}; "
                "one trained with `networks.kind: set` plays any size"
            )
        return replace(self, game=game)
