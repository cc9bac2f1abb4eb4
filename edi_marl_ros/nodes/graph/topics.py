"""Every topic of the graph: its name, its ROS type, and how a plain value is written in it and read back."""

import json
import math
from array import array
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Generic, Literal, Protocol, TypeVar

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs import msg as geometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, Float64MultiArray, Header, String

from edi_marl_ros import config
from edi_marl_ros.motion.spacing import Room
from edi_marl_ros.nodes.graph.frames import yaw
from edi_marl_ros.nodes.graph.messages import Action, Broadcast, Command, Episode, Log, Percept, Pose, Status, Waypoint
from edi_marl_ros.nodes.graph.placement import Placement

FRAME, GAME_FRAME = "map", "game"
"""The lab's floor in real metres, and the label of what stays in the game's own units."""
START, STOP = "edi/start", "edi/stop"
"""The supervisor's services on the clock, in its namespace."""

T = TypeVar("T")


@dataclass(frozen=True)
class Topic(Generic[T]):
    """Describes a topic, or one for each robot, with the conversion between its messages and values of type `T`."""

    pattern: str
    """Its name, with `{}` for the robot's. Without a leading slash, it lies in the run's namespace."""
    type: Any
    write: Callable[[Any, T], None]
    """Fills a message in place. It gives float fields true floats: rclpy silently garbles any other number."""
    read: Callable[[Any], T]
    delivery: Literal["stream", "latched", "watched"] = "stream"
    """A stream may lose messages on the clock. A latched topic never does. A watched one is sent only if heard."""
    depth: int = 10
    move: Callable[[T, Placement], T] | None = None
    """Takes a value between the game and `FRAME`, if its messages are labelled with that."""

    def name(self, robot: str = "", root: str = "") -> str:
        """Return the topic's full name, in a run whose namespace is `root`."""
        name = self.pattern.format(robot)
        return name if name.startswith("/") else f"{root}/{name}"


class Bus(Protocol):
    """What the playing classes need of ROS. `PlainNode` provides it, and tests replace it with queues."""

    def sender(self, topic: Topic[T], robot: str = "") -> Callable[[T], None]:
        """Return a function that publishes on a topic."""

    def listen(self, topic: Topic[T], callback: Callable[[T], object], robot: str = "") -> None:
        """Have each of a topic's values passed to a function."""

    def say(self, text: str) -> None:
        """Tell the user something."""


def seconds(stamp: Time) -> float:
    """Read a ROS time."""
    return stamp.sec + stamp.nanosec / 1e9


def heading(turn: geometry.Quaternion) -> float:
    """Read the yaw of an orientation."""
    return yaw(turn.x, turn.y, turn.z, turn.w)


def write_time(stamp: Time, time: float) -> None:
    """Fill a ROS time."""
    stamp.sec, stamp.nanosec = divmod(round(time * 1e9), 10**9)


def write_header(header: Header, time: float, frame: str = FRAME) -> None:
    """Fill a header."""
    header.frame_id = frame
    write_time(header.stamp, time)


def write_place(pose: geometry.Pose, x: float, y: float, angle: float) -> geometry.Pose:
    """Fill a pose on the floor, and return it."""
    pose.position.x, pose.position.y = float(x), float(y)
    pose.orientation.z, pose.orientation.w = math.sin(angle / 2), math.cos(angle / 2)
    return pose


def _read_place(pose: geometry.Pose) -> tuple[float, float, float]:
    return pose.position.x, pose.position.y, heading(pose.orientation)


def _write_pose(message: geometry.PoseStamped, pose: Pose) -> None:
    write_header(message.header, pose[0])
    write_place(message.pose, *pose[1:])


def _read_pose(message: geometry.PoseStamped) -> Pose:
    return Pose(seconds(message.header.stamp), *_read_place(message.pose))


def _move_pose(pose: Pose, placement: Placement) -> Pose:
    return Pose(pose[0], *placement.place(*pose[1:]))


def _move_places(places: Sequence[Sequence[float]], placement: Placement) -> Sequence[Sequence[float]]:
    return [placement.place(*place) for place in places]


def _move_broadcast(broadcast: Broadcast, placement: Placement) -> Broadcast:
    return Broadcast(broadcast.time, placement.point(*broadcast.values))


def _write_places(message: geometry.PoseArray, places: Sequence[Sequence[float]]) -> None:
    message.header.frame_id = FRAME
    message.poses = [write_place(geometry.Pose(), *place) for place in places]


def _read_places(message: geometry.PoseArray) -> Sequence[Sequence[float]]:
    return [_read_place(pose) for pose in message.poses]


def _write_broadcast(message: geometry.PointStamped, broadcast: Broadcast) -> None:
    write_header(message.header, broadcast.time)
    message.point.x, message.point.y = map(float, broadcast.values)


def _read_broadcast(message: geometry.PointStamped) -> Broadcast:
    return Broadcast(seconds(message.header.stamp), (message.point.x, message.point.y))


def state(labels: Sequence[str]) -> Topic[Broadcast]:
    """Describe the team's broadcasts: a point if they carry only the position, and named values otherwise."""

    def write(message: JointState, broadcast: Broadcast) -> None:
        write_header(message.header, broadcast.time, GAME_FRAME)
        message.name, message.position = list(labels), array("d", broadcast.values)

    def read(message: JointState) -> Broadcast:
        return Broadcast(seconds(message.header.stamp), tuple(message.position))

    return STATE if len(labels) == 2 else replace(STATE, type=JointState, write=write, read=read, move=None)


def _write_command(message: geometry.Twist, command: Command) -> None:
    message.linear.x, message.angular.z = map(float, command)


def _twist(pattern: str) -> Topic[Command]:
    return Topic(pattern, geometry.Twist, _write_command, lambda message: (message.linear.x, message.angular.z))


def data_topic(pattern: str, kind: Any, pack: Callable[[T], Any], unpack: Callable[[Any], T], *qos: Any) -> Topic[T]:
    """Describe a topic whose messages have one field, `data`. `qos` is the delivery and the depth."""

    def write(message: Any, value: T) -> None:
        message.data = pack(value)

    return Topic(pattern, kind, write, lambda message: unpack(message.data), *qos)


def array_topic(pattern: str, pack: Callable[[T], Any], unpack: Callable[[Any], T], *qos: Any) -> Topic[T]:
    """Describe a topic of `Float64MultiArray`s, with the functions from a value to its numbers and back."""
    return data_topic(pattern, Float64MultiArray, lambda value: array("d", pack(value)), unpack, *qos)


def _pack_action(action: Action) -> Sequence[float]:
    decision = (action.sent, action.heard, *action.numbers) if len(action.numbers) else ()
    return action.began, action.step, *decision


def _unpack_action(data: Sequence[float]) -> Action:
    began, step, *decision = data
    sent, heard, *numbers = decision or (False, 0)
    return Action(began, int(step), bool(sent), int(heard), numbers)


def _for_a_step(pattern: str, kind: Callable[[float, int, Sequence[float]], T]) -> Topic[T]:
    def pack(value: Any) -> Sequence[float]:
        began, step, numbers = value
        return began, step, *numbers

    def unpack(data: Sequence[float]) -> T:
        began, step, *numbers = data
        return kind(began, int(step), numbers)

    return array_topic(pattern, pack, unpack)


def _json(pattern: str, kind: Any, *qos: Any) -> Topic[Any]:
    return data_topic(
        pattern,
        String,
        lambda value: json.dumps(asdict(value)),
        lambda text: config.build(kind, json.loads(text)),
        *qos,
    )


def _figure(pattern: str) -> Topic[float]:
    return data_topic(pattern, Float64, float, float, "watched")


POSE = Topic("{}/pose", geometry.PoseStamped, _write_pose, _read_pose, move=_move_pose)
CMD_VEL = _twist("{}/cmd_vel")
SIM_CMD_VEL = _twist("{}/sim/cmd_vel")
HOMING = _twist("{}/homing")
STARTS = Topic("edi/starts", geometry.PoseArray, _write_places, _read_places, "latched", 1, _move_places)
STATE = Topic("{}/state", geometry.PointStamped, _write_broadcast, _read_broadcast, "stream", 1000, _move_broadcast)

PERCEPT = _for_a_step("{}/percept", Percept)
ACTION = array_topic("{}/action", _pack_action, _unpack_action)
WAYPOINT = _for_a_step("{}/waypoint", Waypoint)
ROOM: Topic[Room] = array_topic(
    "{}/room",
    lambda room: (room.age, *np.column_stack([room.normal, room.distance]).flat),
    lambda data: Room(np.reshape(data[1:], (-1, 3))[:, :2], np.array(data[3::3]), data[0]),
)
"""How far a solid robot may drive towards each other robot, in real metres. Only the guard reads it."""
GRIP: Topic[np.ndarray] = array_topic("edi/grip", np.ravel, lambda data: np.reshape(data, (-1, 2)))
"""In lock-step, if the task makes wheels slip: the shares of each robot's next command that reach the floor."""
LOG: Topic[Log] = array_topic(
    "{}/log",
    lambda log: (log.began, len(log.rows), *log.rows.flat),
    lambda data: Log(data[0], np.reshape(data[2:], (int(data[1]), -1))),
    "latched",
    1,
)
EPISODE: Topic[Episode] = _json("edi/episode", Episode, "latched", 1)
PHASE: Topic[str] = data_topic("edi/phase", String, str, str)
STATUS: Topic[Status] = _json("edi/status", Status, "watched", 1)
HALT: Topic[str] = data_topic("edi/halt", String, str, str)
"""Any node's reason to stop the game until a new start."""
TROUBLE: Topic[str] = data_topic("{}/trouble", String, str, str)
"""Why a robot's pose cannot be trusted, repeated for as long as that holds."""
ORIGIN: Topic[float] = data_topic("{}/origin", Float64, float, float, "latched", 1)
"""The time at which a robot that goes by odometry was taken to stand on its start."""

CLOCK: Topic[float] = Topic(
    "clock", Clock, lambda message, time: write_time(message.clock, time), lambda m: seconds(m.clock), "watched"
)
BELIEF: Topic[np.ndarray] = array_topic("{}/belief", np.ravel, lambda data: np.reshape(data, (-1, 3)), "watched")
ZETA = _figure("{}/zeta")
THRESHOLD = _figure("{}/threshold")
MESSAGES = _figure("{}/messages")
DROPPED = _figure("{}/dropped")
SCORE = _figure("edi/score")
METRIC = _figure("edi/{}")
POINTS = Topic("edi/points", geometry.PoseArray, _write_places, _read_places, "watched", 1, _move_places)
"""The task's own points, such as landmarks."""
TEAM_MESSAGES = _figure("edi/messages")
TRAINING = _figure("edi/train/{}")
TRAINING_STAGE: Topic[str] = data_topic("edi/train/stage", String, str, str, "latched", 1)
