"""The rclpy side of every node: parameters, topics, waiting and ending."""

import math
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from functools import cache, cached_property
from importlib.util import find_spec
from typing import Any, NoReturn, TypeVar

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import Trigger

from edi_marl_ros import config
from edi_marl_ros.errors import UserError, check_known
from edi_marl_ros.nodes.graph.frames import Link, Transform
from edi_marl_ros.nodes.graph.messages import Pose
from edi_marl_ros.nodes.graph.placement import UNMOVED
from edi_marl_ros.nodes.graph.pose_sources import tf_topic
from edi_marl_ros.nodes.graph.topics import EPISODE, FRAME, POSE, Topic
from edi_marl_ros.nodes.startup.processes import LAUNCHER, REFUSED, SIMULATED_TIME, check_router

TEARDOWN, TEARDOWN_EACH = 2.0, 0.35
"""Seconds that a node may take to leave the graph, and more for each subscription past `MANY`."""
MANY, NAP = 32, 1e-5
"""Each wait costs time for every subscription. So in lock-step a node with many lets messages gather first, for this
many seconds a subscription, and is not woken by each one."""
RCLPY_PARAMETERS = ("use_sim_time", "start_type_description_service")

T = TypeVar("T")

_signals: list[int] = []


class PlainNode(Node):
    """An rclpy node that sends and hears the plain Python values of `topics`, and not ROS messages.

    Args:
        name: The node's name. Its namespace is the run's.
        clock: Whether it plays on the wall clock. It then hears streams best-effort, since a late message is worth less
            than the next one. In lock-step they are reliable and latched, so nothing is lost during discovery.
        of_robot: Whether the last part of its namespace is a robot's name, and only the rest is the run's.
        options: For rclpy's `Node`.
    """

    def __init__(self, name: str, clock: bool = False, of_robot: bool = False, **options: Any) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True, **options)
        self.clock = clock
        self.done = False
        namespace = self.get_namespace().rstrip("/")
        self.root, _, self.robot = namespace.rpartition("/") if of_robot else (namespace, "", "")
        self.placement = UNMOVED
        """Where the node's own positions lie in `map`. An episode that it hears or announces sets this."""
        self.frames: dict[str, str] = {}
        """The TF frame of each robot whose pose it publishes, where that is not `base_link`."""
        self.guests: list[Any] = []
        """Other nodes of its context, whose messages its `turn` handles too."""
        self.executor = self._chores = SingleThreadedExecutor(context=self.context)
        self._wait_set = cache(lambda *sizes: rclpy_implementation.WaitSet(*sizes, self.context.handle))

    @property
    def ending(self) -> bool:
        """Whether it is done, has been told to stop or has lost its launcher."""
        return self.done or bool(_signals) or int(os.environ.get(LAUNCHER, 0)) not in (0, os.getppid())

    @property
    def inputs(self) -> list[Any]:
        """Its subscriptions and its guests'."""
        return [subscription for node in (self, *self.guests) for subscription in node.subscriptions]

    def settings(self, kind: type[T], *others: str) -> T:
        """Read the node's parameters as flat settings, by their declared types. `others` are the node's to read."""
        given = {name: self.get_parameter(name).value for name in self.get_parameters_by_prefix("")}
        known = [field.name for field in fields(kind)]  # type: ignore[arg-type]
        check_known("parameter", given.keys() - RCLPY_PARAMETERS, [*known, *others])
        settings = config.build(kind, {name: given[name] for name in given.keys() & known})
        for name in known:
            if name in given:
                self.undeclare_parameter(name)
            fixed = ParameterDescriptor(read_only=True, dynamic_typing=True)
            self.declare_parameter(name, getattr(settings, name), fixed, ignore_override=True)
        return settings

    def need_wall_clock(self) -> None:
        """Refuse `use_sim_time`, in a node whose timeouts guard real wheels."""
        if self.get_parameter("use_sim_time").value:
            raise UserError(SIMULATED_TIME)

    def sender(self, topic: Topic[T], robot: str = "") -> Callable[[T], None]:
        """Return a function that publishes on a topic."""
        publisher = self.create_publisher(topic.type, topic.name(robot, self.root), self._qos(topic, listening=False))
        message, watched = topic.type(), topic.delivery == "watched"
        show_frame = self._frame_sender(robot) if topic is POSE and find_spec("tf2_msgs") else None

        def send(value: Any) -> None:
            if topic is EPISODE:
                self.placement = value.match.placement
            if not watched or publisher.get_subscription_count():
                if topic.move and self.placement != UNMOVED:
                    value = topic.move(value, self.placement)
                topic.write(message, value)
                publisher.publish(message)
                if show_frame:
                    show_frame(value)

        return send

    def listen(self, topic: Topic[T], callback: Callable[[T], object], robot: str = "") -> None:
        """Have each of a topic's values passed to a function."""

        def hear(message: Any) -> None:
            value: Any = topic.read(message)
            if topic is EPISODE:
                self.placement = value.match.placement
            elif topic.move and self.placement != UNMOVED:
                value = topic.move(value, self.placement.inverse())
            callback(value)

        self.create_subscription(topic.type, topic.name(robot, self.root), hear, self._qos(topic, listening=True))

    def offer(self, name: str, act: Callable[[], None], reply: str = "") -> None:
        """Serve a `Trigger` service that calls `act` and answers with `reply`."""

        def respond(*_: object) -> Trigger.Response:
            act()
            return Trigger.Response(success=True, message=reply)

        self.create_service(Trigger, name, respond)

    def say(self, text: str) -> None:
        """Tell the user something."""
        self.get_logger().info(text)

    def turn(self, timeout: float = 0.1) -> None:
        """Handle all that has arrived, waiting up to `timeout` seconds for the first of it.

        Messages bypass rclpy's executor, which spends more on one of them than a robot does on a decision.
        """
        subscriptions = self.inputs
        if len(subscriptions) > MANY and timeout > 0 and not self.clock:
            time.sleep(min(timeout, NAP * len(subscriptions)))
        timers, clients, services = list(self.timers), list(self.clients), list(self.services)
        waiting = self._wait_set(len(subscriptions), 0, len(timers), len(clients), len(services), 0)
        waiting.clear_entities()
        for add, entities in (
            (waiting.add_subscription, subscriptions),
            (waiting.add_timer, timers),
            (waiting.add_client, clients),
            (waiting.add_service, services),
        ):
            for entity in entities:
                add(entity.handle)
        waiting.wait(max(0, round(timeout * 1e9)))
        ready = waiting.get_ready_entities("subscription")
        for subscription in subscriptions:
            if subscription.handle.pointer in ready:
                while taken := subscription.handle.take_message(subscription.msg_type, subscription.raw):
                    subscription.callback(taken[0])
        if any(map(waiting.get_ready_entities, ("timer", "client", "service"))):
            self._chores.spin_once(0)

    @cached_property
    def _send_links(self) -> Callable[[Sequence[Link]], None]:
        return self.sender(tf_topic())

    def _frame_sender(self, robot: str) -> Callable[[Pose], None]:
        """Return a function that publishes a robot's poses as TF, in a frame that no other robot or run has."""
        send, frame = self._send_links, f"{self.root}/{robot}/{self.frames.get(robot, 'base_link')}".lstrip("/")

        def show(pose: Pose) -> None:
            if math.isfinite(sum(pose)):
                send([Link(FRAME, frame, Transform.of(pose))])

        return show

    def _qos(self, topic: Topic[Any], listening: bool) -> QoSProfile:
        sure = topic.delivery == "latched" or (topic.delivery == "stream" and not self.clock)
        return QoSProfile(
            depth=topic.depth,
            reliability=ReliabilityPolicy.RELIABLE if sure or not listening else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if sure else DurabilityPolicy.VOLATILE,
        )


class LoopNode(PlainNode):
    """A node that calls `advance` after each batch of messages, and again when that asks to be called."""

    advance: Callable[[], float]
    """Returns the monotonic time by which it must be called again, even if nothing arrives."""
    _due = 0.0

    def turn(self, timeout: float = 0.1) -> None:
        """Take in what has arrived, then advance."""
        super().turn(min(timeout, self._due - time.monotonic()))
        self._due = self.advance()


@contextmanager
def visit(name: str, namespace: str = "") -> Iterator[PlainNode]:
    """Yield a node on the clock, for a command that handles its own signals."""
    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    node = PlainNode(name, clock=True, context=context, namespace=namespace)
    try:
        yield node
    finally:
        node.destroy_node()
        context.shutdown()


def serve(make: Callable[[], PlainNode]) -> NoReturn:
    """Make a node, run it until it is `ending`, and exit the process. A user's mistake prints one line."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
        signal.signal(number, lambda received, _: _signals.append(received))
    node, status = None, 1
    try:
        check_router()
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node = make()
        while not node.ending:
            node.turn()
        status = 0
    except (UserError, OSError) as error:
        print(f"edi-marl: {error}", file=sys.stderr)
        status = REFUSED
    finally:
        for number in (signal.SIGINT, signal.SIGTERM):  # `ros2 launch` repeats the terminal's signal.
            signal.signal(number, signal.SIG_IGN)
        # Fast DDS can spin for ever if a peer comes or goes just now. The timer's signal tells how the node had fared.
        seconds = TEARDOWN + TEARDOWN_EACH * max(len(node.inputs if node else ()) - MANY, 0)
        signal.setitimer(signal.ITIMER_PROF if status else signal.ITIMER_REAL, seconds)
        if node:
            node.destroy_node()
        rclpy.try_shutdown()
    sys.exit(status)
