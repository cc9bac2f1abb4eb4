"""A team's shared design: what its robots believe and observe, when they talk and how they act."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from edi_marl_ros.arrays import Array, cast, length, library, norm
from edi_marl_ros.comm.belief import Belief, Estimator
from edi_marl_ros.comm.link import Packets
from edi_marl_ros.comm.triggers import Trigger, trigger
from edi_marl_ros.game.rules import Game
from edi_marl_ros.game.state import Fields
from edi_marl_ros.motion.lines.geometry import Crowd
from edi_marl_ros.motion.lines.keeping import Lines
from edi_marl_ros.team.network import Network
from edi_marl_ros.team.observation import observer
from edi_marl_ros.team.policy import Memory, Policy
from edi_marl_ros.team.triggers import Cue
from edi_marl_ros.team.view import View

LINE = Estimator("line")
KNOWN = 1e-5
"""The error below which teammates know the truth, as far as a message's float32 tells it."""


class Decision(NamedTuple):
    """Whether robots send in a step."""

    cue: Cue
    send: Array

    def last_observation(self) -> Array:
        """Return each robot's observation at its last message, once this step's are sent."""
        cue = self.cue
        return library(cue.observation).where(self.send[..., None], cue.observation, cue.last_observation)


@dataclass(frozen=True, eq=False)
class Mind:
    """All that a team's robots decide with. Its methods take a batch `(..., robot, feature)` or one robot's vectors.

    Attributes:
        actor: Chooses actions. It is a network that reads the observation, or a function under `@edi.policy`.
        layout: The names of an observation's features. If there are none, `Model` fills in the task's.
        trigger: The rule that decides when a robot sends. By default it sends at every step.
        zeta: The ζ-network, which estimates the value that the team loses if a robot stays silent.
        estimator: How a robot predicts a teammate between two of its messages.
        zeta_limit: If set, `learned` always sends when teammates' estimate of the robot's message is further off than
            this, and never while that estimate is right.
        recalls: Whether the trigger is given the robot's observations. `lean` turns it off where none are read.
    """

    actor: Network | Policy
    layout: tuple[str, ...] = ()
    trigger: Trigger = field(default_factory=Trigger)
    zeta: Network | None = None
    estimator: Estimator = field(default_factory=Estimator)
    zeta_limit: float | None = None
    recalls: bool = True

    def lean(self) -> "Mind":
        """Return a mind that plays alike, but computes no observations for a trigger that ignores them."""
        return replace(self, recalls=self.trigger.rule == "learned" or not trigger.is_shipped(self.trigger.rule))

    def of(self, seat: int) -> "Mind":
        """Return the mind of the robot in one seat, whose networks take single vectors."""
        actor = self.actor.of(seat) if isinstance(self.actor, Network) else self.actor
        return replace(self, actor=actor, zeta=self.zeta and self.zeta.of(seat))

    def view(self, game: Game, senses: Fields, belief: Belief, step: Array, seat: Array) -> View:
        """Return what robots know at a step: their senses, and their predictions from the messages in `belief`."""
        estimator, schema = LINE if self.trigger.rule == "predict" else self.estimator, game.shapes.message
        return View(senses, estimator.predict(belief, step, schema, game.arena), belief.age(step), seat, schema)

    def crowd(self, game: Game, view: View, belief: Belief, step: Array) -> Crowd:
        """Return what the guard draws its lines from. A pair must agree on it, so the trigger has no say in it."""
        schema, believed = view.schema, view.believed
        if self.trigger.rule == "predict":
            believed = self.estimator.predict(belief, step, schema, game.arena)
        goal = schema.columns.get("goal", schema.columns["position"])
        own = game.message(view.senses)[..., goal]
        # One that has stopped must be offered lines that fit where it stands, or it could accept none and never start.
        moved = norm(belief.last[..., 1:, :2] - belief.before[..., 1:, :2])[..., None]
        pace = (moved / 0.05 - 0.5).clip(0.0, 1.0) / 2
        return Crowd(view.senses.position, own, belief.last[..., :2], believed[..., :2], believed[..., goal], pace)

    def before_talk(self, game: Game, view: View, belief: Belief, step: Array, lines: Lines | None) -> View:
        """Begin a step of the guard, if there is one, and add its lines to a view."""
        if lines is None:
            return view
        crowd = self.crowd(game, view, belief, step)
        return view.with_lines(lines.prepare(crowd), crowd)

    def after_talk(self, game: Game, view: View, belief: Belief, step: Array, lines: Lines, post: Packets) -> View:
        """Let the guard hear who has sent, `(..., sender)`, and their notes for it. Then add its lines to a view."""
        expected = self.estimator.predict(belief, step + 1, view.schema, game.arena)[..., :2]
        crowd = self.crowd(game, view, belief, step)._replace(expected=expected)
        return view.with_lines(lines.hear(crowd, *post), crowd)

    def observe(self, game: Game, view: View) -> Array:
        """Return the observation that the networks read, `(..., feature)`."""
        return observer(game, self.layout)(view)

    def decide(self, game: Game, view: View, last_observation: Array | None, step: Array, chance: Array) -> Decision:
        """Ask the trigger. The start counts as the first message, so `last_observation` is None at the first step."""
        observation = self.observe(game, view) if self.recalls else view.age[..., :0]
        last = observation if last_observation is None else last_observation
        cue = Cue(view, observation, last, step, view.seat / game.robots, chance, self.zeta)
        send = self._trigger(game, view).fires(cue)
        return Decision(cue, send | view.lines.must_send(view.crowd) if view.lines else send)

    def act(self, view: View, observation: Array, memory: Memory) -> tuple[Array, Memory]:
        """Return the actions, and what the policy remembers afterwards."""
        if isinstance(self.actor, Policy):
            return self.actor.act(view, memory)
        return self.actor(observation), None

    def error(self, game: Game, view: View) -> Array:
        """Return how far a robot's whole message is from what it has led its teammates to believe."""
        return length(game.message(view.senses) - view.believed[..., 0, :])

    def _trigger(self, game: Game, view: View) -> Trigger:
        """Return the trigger. Where `zeta_limit` decides for a robot, its threshold is moved beyond any value of ζ."""
        if self.zeta_limit is None or self.trigger.rule != "learned":
            return self.trigger
        error = self.error(game, view)
        doubtless = cast(error < KNOWN, error) - cast(error > max(self.zeta_limit, KNOWN), error)
        return replace(self.trigger, value=self.trigger.value + 1e30 * doubtless)
