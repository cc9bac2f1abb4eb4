"""One robot of a fleet file: how it is reached and how it is seen."""

import re
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from edi_marl_ros import config
from edi_marl_ros.errors import UserError
from edi_marl_ros.hardware.devices import epuck2
from edi_marl_ros.motion.body import Body, load_body
from edi_marl_ros.nodes.graph.frames import Source
from edi_marl_ros.nodes.graph.names import FULL_NAME
from edi_marl_ros.settings import Range, Settings

CAMERA, ODOMETRY, VIRTUAL = "camera", "odometry", "virtual"
HOST = re.compile(r"(?P<host>[\w-]{1,63}(\.[\w-]{1,63})*)(:(?P<port>.*))?", re.ASCII)
ADDRESSES = Range(1, 65535)

Metres = Annotated[tuple[float, float, float], Range(-1000, 1000)]


@dataclass(frozen=True)
class OwnDriver(Settings):
    """A user's own ROS driver, in place of a bridge."""

    topic: str
    """The full name of the topic on which it takes commands."""
    type: Literal["Twist", "TwistStamped"] = "Twist"
    scale: Annotated[float, Range(-10_000, 10_000)] = 1.0
    """Its `linear.x` for 1 m/s."""
    yaw_scale: Annotated[float, Range(-10_000, 10_000)] = 1.0
    """Its `angular.z` for 1 rad/s."""
    odometry: str = ""
    """Its `Odometry` topic, if the pose comes from there."""


@dataclass(frozen=True)
class Member(Settings):
    """One entry under a fleet file's `robots`. Places are `[x, y, degrees]`, with x and y in metres."""

    kind: str
    """`elisa3`, `epuck`, `burger`, or a file like those in `config/robots`."""
    pose: str
    """`camera`, a topic of poses, TF frames such as `base_link in map`, `odometry`, or `virtual` to simulate it."""
    address: str = ""
    """For our bridges: an Elisa-3's radio address, or an e-puck2's `HOST` or `HOST:PORT`."""
    driver: OwnDriver | None = None
    """In place of an address."""
    marker: Metres = (0.0, 0.0, 0.0)
    """Where the motion capture's marker sits on the robot: ahead, to the left, and turned."""
    start: tuple[float, float, float] | None = None
    """Where in the arena it stands at launch, which odometry needs to know."""
    radius: Annotated[float, Range(0, 1, "it is in metres")] = 0.0
    """Its reach from its centre in metres, if something on it overhangs its body."""

    def __post_init__(self) -> None:
        super().__post_init__()
        load_body(self.kind)
        if bool(self.address) + bool(self.driver) + self.virtual != 1:
            raise UserError("give either an address, for our bridge, or a driver of your own, or `pose: virtual`")
        if self.address and self.kind.lower() not in ("elisa3", "epuck"):
            raise UserError(f"only elisa3 and epuck have a bridge; give a driver for {self.kind}")
        if self.by_odometry and (self.start is None or (self.driver and not self.driver.odometry)):
            raise UserError("odometry needs start: [x, y, degrees] and, with a driver, its odometry topic")
        if any(self.marker) and not self.filmed:
            raise UserError(f"marker is for motion capture, not for `pose: {self.pose}`")
        for topic in (Source.parse(use).topic if use == self.pose and " " in use else use for use in self.topics):
            if not FULL_NAME.fullmatch(topic):
                others = f", nor {CAMERA}, {ODOMETRY}, {VIRTUAL} or two TF frames" * (topic == self.pose)
                raise UserError(f"{topic!r} is not a full topic name, such as /lab/robot_1/pose{others}")
        self.link  # noqa: B018

    @property
    def body(self) -> Body:
        """Its size and wheels, widened to `radius` if that is larger."""
        body = load_body(self.kind)
        return replace(body, radius=self.radius) if self.radius > body.radius else body

    @property
    def on_camera(self) -> bool:
        """Whether its pose comes from the fleet's own camera."""
        return self.pose.lower() == CAMERA

    @property
    def by_odometry(self) -> bool:
        """Whether its pose comes from its wheels."""
        return self.pose.lower() == ODOMETRY

    @property
    def virtual(self) -> bool:
        """Whether it exists only in the game."""
        return self.pose.lower() == VIRTUAL

    @property
    def filmed(self) -> bool:
        """Whether its pose is given in a frame of the lab, as by a camera, a motion capture or its own localisation."""
        return not (self.by_odometry or self.virtual)

    @property
    def topics(self) -> list[str]:
        """The user's topics that it names."""
        own = [self.driver.topic, *filter(None, [self.driver.odometry])] if self.driver else []
        return [self.pose, *own] if self.filmed and not self.on_camera else own

    @property
    def link(self) -> int | tuple[str, int] | None:
        """An Elisa-3's radio address, an e-puck2's host and port, or None if it needs no bridge."""
        if not self.address:
            return None
        if self.kind.lower() == "elisa3":
            return _address("an Elisa-3's address", self.address)
        if not (parts := HOST.fullmatch(self.address.lower())):
            raise UserError(f"an e-puck's address must be HOST or HOST:PORT, not {self.address!r}")
        return parts["host"], _address("the port", parts["port"] or epuck2.PORT)


def _address(what: str, text: str | int) -> int:
    number = config.build(int, text, what)
    ADDRESSES.check(what, number)
    return number
