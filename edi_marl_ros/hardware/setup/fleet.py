"""The fleet file: which robots there are, and where they play."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from edi_marl_ros import config, files
from edi_marl_ros.errors import UserError, check_known, check_once
from edi_marl_ros.game import starts
from edi_marl_ros.hardware.floor.place import Place
from edi_marl_ros.hardware.floor.route import BERTH
from edi_marl_ros.hardware.setup.camera import CARD, Camera
from edi_marl_ros.hardware.setup.member import Member, Metres
from edi_marl_ros.nodes.graph.frames import Transform
from edi_marl_ros.nodes.graph.match import LATENCIES, LATENCY
from edi_marl_ros.nodes.graph.names import FULL_NAME, as_root
from edi_marl_ros.nodes.graph.placement import Placement
from edi_marl_ros.radio.air.udp import RadioSettings
from edi_marl_ros.settings import NotBlank, Range, Settings

NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
TAKEN = "supervisor edi adapter relay homing tracker emulator emulated watch radio stage".split()  # noqa: SIM905
"""Names of the run's own nodes and topics, which no robot may have."""


@dataclass(frozen=True)
class Arena(Settings):
    """The square within which the robots' centres play, in the frame of the motion capture."""

    size: Annotated[float, Range(0.1, 20, "it is in metres")] = 2.0
    """Its side, in metres."""
    origin: Metres = (0.0, 0.0, 0.0)
    """Its centre's x, y and z, in metres."""
    rotation: Annotated[float, Range(-360, 360)] = 0.0
    """Degrees, anticlockwise seen from above, from the motion capture's x axis to its own."""
    up: Literal["z", "y"] = "z"
    """The motion capture's vertical axis."""
    fence: Annotated[float, Range(0.02, 1, "it is in metres")] = 0.1
    """Metres outside the square at which wheels stop."""

    @property
    def placement(self) -> Placement:
        """The placement of a node that works in real metres from the arena's centre."""
        return Placement(*self.frame)

    @property
    def frame(self) -> Place:
        """Its centre and rotation, as seen from above."""
        centre = Transform(position=self.origin).on_floor(self.up)
        return Place.in_degrees(centre.x, centre.y, self.rotation)


@dataclass(frozen=True)
class Fleet(Settings):
    """The contents of a fleet file. docs/robots.md has examples."""

    robots: dict[str, Member]
    """Each robot, by the name that its topics get."""
    arena: Arena = field(default_factory=Arena)
    speed: Annotated[float, Range(0.02, 2, "it is in m/s")] = 0.1
    """The most that any robot drives, in m/s. The game's time is stretched to match."""
    latency: Annotated[float, LATENCIES] = LATENCY
    """The longest time from a command until a pose shows it, in seconds. The guard allows for this much."""
    emulator: Annotated[
        int | None,
        Range(1024, 65500, "it is a port"),
        NotBlank("give a port to rehearse, or remove the line to drive the real robots"),
    ] = None
    """If set, emulators on the loopback ports from this one up take the place of all robots and the motion capture."""
    camera: Camera | None = None
    """An overhead camera, for the robots that have `pose: camera`."""
    radio: Annotated[RadioSettings | None, NotBlank("give it a `key`, or remove the line for a supervised game")] = None
    """If set, there is no supervisor: each machine keeps its ROS graph to itself, and robots talk over this radio."""
    namespace: str = ""
    """The ROS namespace of the run's nodes and topics. The lab's own topics are not moved."""

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "robots", {name.lower(): robot for name, robot in self.robots.items()})
        if len(self.robots) < 2:
            raise UserError("a fleet needs at least two robots; give `pose: virtual` to any that the lab lacks")
        for name in self.robots:
            if not NAME.fullmatch(name) or name in TAKEN:
                raise UserError(f"{name!r} cannot name a robot; use a name like tb3_0, and none of {', '.join(TAKEN)}")
        as_root(self.namespace)
        self._fit_cards()
        self._check_links()
        self._check_room()

    @property
    def names(self) -> list[str]:
        """The robots' names, in the file's order."""
        return list(self.robots)

    @property
    def rehearsal(self) -> bool:
        """Whether none of its robots is real."""
        return bool(self.emulator) or all(robot.virtual for robot in self.robots.values())

    @property
    def root(self) -> str:
        """What the names of the run's topics begin with."""
        return as_root(self.namespace)

    @property
    def spacing(self) -> float:
        """Half the least distance between two starts, in metres. A robot fits through between them."""
        return 1.7 * (max(robot.body.radius for robot in self.robots.values()) + BERTH / 2)

    def start(self, name: str) -> Place:
        """Return where an emulated or virtual robot first stands: at its `start`, or else clear of the others."""
        if given := self.robots[name].start:
            return Place.in_degrees(*given)
        places = starts.clear_start(0, 10**6, len(self.names), self.spacing, self.arena.size / 2)
        return Place(*places[self.names.index(name)])

    def link(self, name: str) -> Any:
        """Return a robot's `link`, or its emulator's."""
        link = self.robots[name].link
        if self.emulator and isinstance(link, tuple):
            return "127.0.0.1", self.emulator + 1 + self.names.index(name)
        return link

    def source(self, name: str) -> str:
        """Return the topic or the TF frames that give a filmed robot's pose. A rehearsal keeps off the lab's own."""
        if self.robots[name].on_camera:
            return f"{'emulated/' if self.emulator else ''}tracker/{name}/pose"
        return self.marker_topic(name) if self.emulator else self.robots[name].pose

    def marker_topic(self, name: str) -> str:
        """Return the topic on which the emulator tells where a robot's marker truly is."""
        pose = self.robots[name].pose
        return "emulated" + (pose if FULL_NAME.fullmatch(pose) else f"/{name}/marker")

    def _fit_cards(self) -> None:
        """Make a robot as wide as the card that it carries for the camera."""
        carriers = {name: robot for name, robot in self.robots.items() if robot.on_camera}
        if bool(carriers) != bool(self.camera):
            raise UserError("`pose: camera` on a robot and a section such as `camera: {height: 2.1}` need each other")
        for name, robot in carriers.items():
            assert self.camera
            if self.camera.height < 3 * (robot.body.height + self.camera.raised):
                raise UserError(f"camera.height must be at least three times the height of {name}'s marker")
            card = CARD * self.camera.side(self.arena.size, robot.kind) / 2
            self.robots[name] = replace(robot, radius=max(robot.radius, card))

    def _check_links(self) -> None:
        uses = [use for robot in self.robots.values() for use in (robot.link, *robot.topics) if use]
        check_once(f"the address or topic {use}" for use in uses)
        for topic in (f"{self.root}/{name}/{ours}" for name in self.names for ours in ("pose", "cmd_vel")):
            if topic in uses:
                raise UserError(f"{topic} is one of the game's own topics; give the fleet a `namespace`, such as lab")
        if self.emulator and any(robot.driver for robot in self.robots.values()):
            raise UserError("a driver of your own cannot be emulated")

    def _check_room(self) -> None:
        arena = self.arena
        try:
            for episode in range(50):
                starts.clear_start(0, episode, len(self.robots), 1.1 * self.spacing, arena.size / 2)
        except UserError:
            raise UserError(f"an arena of {arena.size} m has no room for {len(self.robots)} robots to park") from None
        for name, robot in self.robots.items():
            if robot.start and max(map(abs, robot.start[:2])) > arena.size / 2:
                raise UserError(f"the start of {name} is outside the arena, whose centre is at 0, 0")


@dataclass(frozen=True)
class Part(Settings):
    """The robots of a fleet that one machine serves."""

    fleet: str
    """The fleet file, or the name of a shipped one."""
    robots: tuple[str, ...] = ()
    """The robots' names. By default they are all of the fleet's."""

    def load(self) -> tuple[Fleet, list[str]]:
        """Return the fleet and these robots' names."""
        fleet = load_fleet(self.fleet)
        check_known("robot", self.robots, fleet.names)
        return fleet, list(self.robots or fleet.names)


def locate(name: str | Path) -> Path:
    """Resolve a fleet file, or the name of a shipped one."""
    return files.find(name, "config/fleets", ".yaml").absolute()


def load_fleet(name: str | Path) -> Fleet:
    """Read and check a fleet file."""
    return config.load(Fleet, locate(name))
