"""The parameters of `share_pose`, apart from the radio's."""

import re
from dataclasses import dataclass
from typing import Annotated

from edi_marl_ros.comm.message import address
from edi_marl_ros.comm.poses import HEADING_TOLERANCE, HEARTBEAT, TOLERANCE, PoseSender
from edi_marl_ros.errors import UserError, check_known, check_once
from edi_marl_ros.radio.air.radio import MAX_PEERS
from edi_marl_ros.settings import Range, Settings


@dataclass(frozen=True)
class Sharing(Settings):
    """Which robot a node serves, and how closely. The tolerances, `heartbeat` and `repeats` are a `PoseSender`'s."""

    name: str
    """This robot's name."""
    robots: tuple[str, ...]
    """The names of the whole team, this robot included."""
    pose: str = "base_link in map"
    """Where its pose comes from: TF frames, or a topic."""
    frame: str = "map"
    """What this robot calls the frame that the team shares."""
    tolerance: float = TOLERANCE
    near_tolerance: float | None = None
    heading_tolerance: float = HEADING_TOLERANCE
    heartbeat: float = HEARTBEAT
    repeats: int = 0
    timeout: Annotated[float, Range(0.1, 3600)] = 2.0
    """Seconds without a pose after which teammates are told that this robot has gone quiet."""
    rate: Annotated[float, Range(0.1, 200)] = 20.0
    """How many times a second each teammate's pose is published."""
    tf: bool = True
    """Whether teammates are also published as TF."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.robots) > MAX_PEERS:
            raise UserError(f"a team may have at most {MAX_PEERS} robots, not {len(self.robots)}")
        for name in self.robots:
            if not re.fullmatch("[A-Za-z](_?[A-Za-z0-9]){0,50}", name):
                raise UserError(f"robots must be a list such as [tb3_0, tb3_1]; {name!r} cannot be part of a topic")
        check_once(self.robots)
        check_known("robot", [self.name], self.robots)
        if len(set(map(address, self.robots))) < len(self.robots):
            raise UserError("two of the robots' names have the same CRC-32, which is all that is sent; rename one")

    def sender(self) -> PoseSender:
        """Return this robot's sender."""
        return PoseSender(
            self.name,
            self.tolerance,
            heading_tolerance=self.heading_tolerance,
            heartbeat=self.heartbeat,
            near_tolerance=self.near_tolerance,
            repeats=self.repeats,
        )
