"""One machine's part of a fleet whose file has a `radio`, and therefore no supervisor."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, fields, replace

from edi_marl_ros.errors import UserError
from edi_marl_ros.hardware.setup.fleet import Fleet, Part, locate
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.radio.air.radio import Radio

LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class RadioPart(Part):
    """The parameters of one machine's nodes. `model` to `seed` are as in `Match`, and must agree between machines."""

    model: str = "tag"
    prey: str = ""
    estimator: str | None = None
    trigger: str = ""
    heartbeat: int | None = None
    seed: int = 0
    staged: bool = False
    """Whether a `stage` node stands in for the robots' sensors."""
    alone: bool = False
    """Whether all robots and the console are on this machine, so that the radio stays on its loopback."""

    @classmethod
    def of(cls, match: Match, file: str) -> "RadioPart":
        """Return a whole fleet that plays a match."""
        if not match.link.perfect:
            raise UserError("a fleet with `radio` plays over its real link; leave out loss, delay and range")
        return cls(str(locate(file)), **{name: getattr(match, name) for name in PLAYED})

    @property
    def match(self) -> Match:
        """What is played, before it is fitted to the fleet."""
        return Match(**{name: getattr(self, name) for name in PLAYED})

    def open(self, fleet: Fleet, console: bool = False, port: int | None = None) -> AbstractContextManager[Radio]:
        """Open the radio of this machine's robots, or of a console, on the fleet's `port` unless one is given."""
        if not (settings := fleet.radio):
            raise UserError(f"{self.fleet} has no `radio`, so its robots play under a supervisor")
        if port is not None:
            peers = tuple(f"{host}:{theirs}" for host, theirs in settings.destinations() if settings.peers)
            if not peers:
                raise UserError("all radios of a multicast group share its port, so --port is only for `peers`")
            settings = replace(settings, peers=peers, port=port)
        if self.alone:
            ports = settings.port, settings.port + 1
            peers = tuple(f"{LOOPBACK}:{port}" for port in ports)
            settings = replace(settings, group="", peers=peers, interface=LOOPBACK, port=ports[console])
        return settings.open(locate(self.fleet).parent, rehearsal=fleet.rehearsal)


PLAYED = [field.name for field in fields(RadioPart) if field.name != "robots" and hasattr(Match, field.name)]
