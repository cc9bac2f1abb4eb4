"""The two ways for poses to reach teammates: the radio, and one DDS topic."""

from array import array
from collections import Counter

from std_msgs.msg import UInt8MultiArray

from edi_marl_ros.nodes.graph.node import PlainNode
from edi_marl_ros.radio.air.datagram import Kind
from edi_marl_ros.radio.air.radio import Radio

TOPIC = "/edi/shared_poses"


class OverRadio:
    """Carries poses as the radio's datagrams."""

    def __init__(self, radio: Radio) -> None:
        self._radio = radio
        self.dropped = radio.dropped

    @property
    def audience(self) -> int:
        """A number that changes when somebody begins to listen."""
        return self._radio.welcomes

    def send(self, data: bytes) -> None:
        """Send to the team."""
        self._radio.send(Kind.POSE, data)

    def receive(self) -> list[bytes]:
        """Return what has come since the last call."""
        return [heard.payload for heard in self._radio.receive() if heard.kind == Kind.POSE]


class OverDds:
    """Carries poses on a reliable topic. It is not latched, since a receiver dates a message by its arrival."""

    def __init__(self, node: PlainNode) -> None:
        self._inbox: list[bytes] = []
        self._publisher = node.create_publisher(UInt8MultiArray, TOPIC, 100)
        node.create_subscription(UInt8MultiArray, TOPIC, self._hear, 100)
        self.dropped: Counter[str] = Counter()

    @property
    def audience(self) -> int:
        """A number that changes when somebody begins to listen."""
        return self._publisher.get_subscription_count()

    def send(self, data: bytes) -> None:
        """Send to the team."""
        self._publisher.publish(UInt8MultiArray(data=array("B", data)))

    def receive(self) -> list[bytes]:
        """Return what has come since the last call."""
        inbox, self._inbox = self._inbox, []
        return inbox

    def _hear(self, message: UInt8MultiArray) -> None:
        self._inbox.append(bytes(message.data))
