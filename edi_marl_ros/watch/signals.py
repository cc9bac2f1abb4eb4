"""A run's figures and beliefs with stamps and names, as PlotJuggler and Foxglove want them."""

from array import array
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from sensor_msgs.msg import JointState

from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.messages import Outline
from edi_marl_ros.nodes.graph.node import PlainNode
from edi_marl_ros.nodes.graph.topics import Topic
from edi_marl_ros.watch.health import WatchedRobot

Named = tuple[float, Mapping[str, float]]
"""A time, and values by name."""
OF_A_ROBOT = {"zeta": topics.ZETA, "threshold": topics.THRESHOLD, "messages": topics.MESSAGES}


def _write(message: JointState, named: Named) -> None:
    topics.write_header(message.header, named[0])
    message.name, message.position = list(named[1]), array("d", named[1].values())


def _read(message: JointState) -> Named:
    return topics.seconds(message.header.stamp), dict(zip(message.name, message.position, strict=True))


SIGNALS, BELIEFS = (Topic(name, JointState, _write, _read, "watched") for name in ("{}/signals", "{}/beliefs"))


class Signals:
    """Gathers the plain figures, and publishes them under the stamp of the pose that they came with."""

    def __init__(self, node: PlainNode, robots: Sequence[WatchedRobot], game: Outline) -> None:
        self._node, self._team = node, robots[: game.robots]
        names = [robot.name for robot in self._team]
        self._values: dict[str, dict[str, float]] = {name: {} for name in ("edi", *names)}
        self._shown: dict[str, np.ndarray] = {}
        self._news: set[str] = set()
        self._send = {name: node.sender(SIGNALS, name) for name in self._values}
        self._send_beliefs = {name: node.sender(BELIEFS, name) for name in names}
        for figure in ("score", "messages", *game.metrics):
            node.listen(topics.METRIC, partial(self._hear, "edi", figure), figure)
        for name in names:
            for figure, topic in OF_A_ROBOT.items():
                node.listen(topic, partial(self._hear, name, figure), name)

    def publish(self) -> None:
        """Publish whatever has changed."""
        for seat, robot in enumerate(self._team):
            if robot.pose is None:
                continue
            for name in self._news & {robot.name, "edi"}:
                self._send[name]((robot.pose.time, self._values[name]))
                self._news.remove(name)
            if len(robot.belief) and robot.belief is not self._shown.get(robot.name):
                self._shown[robot.name] = robot.belief
                if self._node.count_subscribers(BELIEFS.name(robot.name, self._node.root)):
                    self._send_beliefs[robot.name]((robot.pose.time, self._beliefs(seat)))

    def _beliefs(self, seat: int) -> dict[str, float]:
        values: dict[str, float] = {}
        for offset, (x, y, age) in enumerate(self._team[seat].belief[1:].tolist(), 1):
            name = self._team[(seat + offset) % len(self._team)].name
            values[f"{name}/x"], values[f"{name}/y"] = self._node.placement.point(x, y)
            values[f"{name}/age"] = age
        return values

    def _hear(self, name: str, figure: str, value: float) -> None:
        self._values[name][figure] = value
        self._news.add(name)
