"""What all machines of a team with no supervisor work out alike, from the model and the fleet file."""

import math
import zlib
from dataclasses import dataclass, replace
from functools import cached_property

from edi_marl_ros.comm.message import Message, address, read
from edi_marl_ros.errors import UserError
from edi_marl_ros.motion.lines.promised import note_size
from edi_marl_ros.motion.spacing import CLEARANCE, Spacing
from edi_marl_ros.nodes.graph.match import GUARD_PERIOD, Match
from edi_marl_ros.nodes.graph.messages import Outline
from edi_marl_ros.radio.air.datagram import MAX_PAYLOAD
from edi_marl_ros.radio.team.packing import Packing
from edi_marl_ros.team.model import Model


@dataclass(frozen=True)
class Plan:
    """The match and the model of a fleet with no supervisor, and the limits that follow. Make one with `of`."""

    match: Match
    model: Model

    @classmethod
    def of(cls, match: Match) -> "Plan":
        """Refuse what cannot be played safely without a supervisor, and slow down as far as the guard needs."""
        model = match.load()
        triggers, game = match.triggers(model), model.game
        if game.scripted:
            raise UserError(f"{game.name} has scripted robots, which need a supervisor; remove `radio` from the fleet")
        if len(triggers) > 1:
            raise UserError("a fleet with `radio` has no episodes to take turns in, so it plays only one trigger")
        plan = cls(match, model.using(triggers[0]))
        if (size := len(plan.write(Message(game.team[0], 0, (0.0,) * plan.size)))) > MAX_PAYLOAD:
            raise UserError(
                f"a message of these {game.robots} robots has {size} bytes; the radio carries {MAX_PAYLOAD}"
            )
        if not plan.by_messages:
            return plan
        if plan.margin <= 0:
            raise UserError(
                f"{game.name} keeps centres {game.task.keep_apart * match.scale:.3f} m apart in this arena, and these "
                f"robots need over {2 * max(plan.spacing.radii) + CLEARANCE:.3f} m; raise arena.size"
            )
        excess = plan.spacing.speed * (match.latency + GUARD_PERIOD) / plan.margin
        return replace(plan, match=replace(match, stretch=match.stretch * max(1.0, excess)))

    @cached_property
    def spacing(self) -> Spacing:
        """The robots' sizes, speed and latency."""
        spacing = self.match.spacing(self.model.game)
        assert spacing
        return spacing

    @property
    def by_messages(self) -> bool:
        """Whether messages alone keep all robots apart. If not, each needs a sensor of its own for that."""
        return bool(self.model.game.task.keep_apart) and not self.model.game.opponent

    @cached_property
    def margin(self) -> float:
        """The real metres by which two robots may each pass the lines that their messages draw, without touching."""
        return (self.model.game.task.keep_apart * self.match.scale - CLEARANCE) / 2 - max(self.spacing.radii)

    @cached_property
    def patience(self) -> float:
        """The oldest pose, in seconds, by which a robot may decide. It then stops within `margin` of that pose."""
        return self.margin / self.spacing.speed - self.match.latency if self.by_messages else math.inf

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The names on the topic `state`."""
        return Outline.labels(self.model.game)

    @cached_property
    def size(self) -> int:
        """How many values a message holds."""
        game = self.model.game
        return game.shapes.message.size + (note_size(game.robots) if game.task.keep_apart else 0)

    @cached_property
    def digest(self) -> int:
        """Four bytes that differ between machines which would misread each other."""
        match = self.match
        figures = [f"{figure:.6f}" for figure in (match.scale, match.stretch, match.latency, *self.spacing.radii)]
        return zlib.crc32(" ".join([self.model.fingerprint, *self.model.game.names, *figures]).encode())

    @cached_property
    def addresses(self) -> dict[int, str]:
        """Each robot's name, by the four bytes that stand for it on the air."""
        return {address(name): name for name in self.model.game.names}

    def write(self, message: Message) -> bytes:
        """Return the payload that carries a message."""
        seat = self.model.game.seat(message.sender)
        return self._packing.pack(seat, message.values) if self._packing else bytes(message)

    def read(self, payload: bytes) -> Message | None:
        """Return the team's message in a payload, if it holds one. A packed one has no step."""
        team, data = self.model.game.team, payload
        if self._packing:
            seat, values = self._packing.unpack(payload) if len(payload) == self._packing.size else (len(team), ())
            data = ("".join(team[seat : seat + 1]), 0, values)  # type: ignore[assignment]
        message = read(data, self.addresses, self.size)
        return message if message and message.sender in team else None

    @cached_property
    def _packing(self) -> Packing | None:
        game, reach = self.model.game, 1.5 * self.match.fence * self.model.game.arena
        return Packing(game.robots, game.shapes.message.size, reach) if game.task.keep_apart else None
