import itertools
import math
import sys

import pytest
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, TransformStamped, Twist
from nav_msgs.msg import Odometry
from support.graph import Probe

from edi_marl_ros.errors import UserError
from edi_marl_ros.nodes.graph.frames import STATIC, Link, Transform
from edi_marl_ros.nodes.graph.messages import Pose
from edi_marl_ros.nodes.graph.pose_sources import listen_to_pose, tf_topic


def test_each_type_is_found_by_itself_and_any_other_is_refused(domain):
    plain, covariant, wheels, moved = PoseStamped(), PoseWithCovarianceStamped(), Odometry(), TransformStamped()
    parts = [(pose.position, pose.orientation) for pose in (plain.pose, covariant.pose.pose, wheels.pose.pose)]
    for at, turn in [*parts, (moved.transform.translation, moved.transform.rotation)]:
        at.x, at.y, turn.z, turn.w = 1.0, 2.0, math.sin(0.25), math.cos(0.25)
    with Probe() as probe:
        for number, message in enumerate((plain, covariant, wheels, moved)):
            heard, message.header.stamp.sec = [], 7
            listen_to_pose(probe, f"/lab/pose_{number}", heard.append)
            publisher = probe.create_publisher(type(message), f"/lab/pose_{number}", 1)
            probe.until(lambda: publisher.publish(message) or heard)  # noqa: B023
            assert heard[0].on_floor() == pytest.approx((7, 1, 2, 0.5))
        probe.create_publisher(Twist, "/lab/speed", 1)
        listen_to_pose(probe, "/lab/speed", print)
        with pytest.raises(UserError, match="/lab/speed is a geometry_msgs/msg/Twist"):
            probe.until(lambda: False, 20)


def test_a_frame_is_followed_through_static_and_moving_links(domain):
    pytest.importorskip("tf2_msgs")
    with Probe() as probe:
        heard, times = [], itertools.count(1)
        probe.sender(tf_topic(static=True))([Link("map", "odom", Transform.of(Pose(STATIC, 1, 0, math.pi / 2)))])
        listen_to_pose(probe, "base_link in map", heard.append)
        send = probe.sender(tf_topic())

        def drive():
            for _ in range(2):
                send([Link("odom", "other", Transform(0.5))])
            send([Link("/odom", "base_link", Transform.of(Pose(next(times), 2, 0, 0)))])
            return len(heard) > 3

        probe.until(drive)
    assert heard[-1].on_floor()[1:] == pytest.approx((1, 2, math.pi / 2))
    assert len({found.time for found in heard}) == len(heard)


def test_tf_without_its_messages_is_refused(monkeypatch):
    monkeypatch.setitem(sys.modules, "tf2_msgs.msg", None)
    with pytest.raises(UserError, match="needs tf2_msgs"):
        tf_topic()
