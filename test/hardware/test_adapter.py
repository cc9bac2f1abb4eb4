import math
import signal
import time

import pytest
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from support.graph import Probe
from support.lab import save_fleet

from edi_marl_ros.hardware.setup.deployment import device_nodes
from edi_marl_ros.hardware.setup.fleet import load_fleet
from edi_marl_ros.nodes.graph.frames import STATIC, Link, Transform
from edi_marl_ros.nodes.graph.messages import CHECKING, Pose
from edi_marl_ros.nodes.graph.pose_sources import pose_topic, tf_topic
from edi_marl_ros.nodes.graph.topics import CMD_VEL, PHASE, POSE, TROUBLE
from edi_marl_ros.nodes.startup.processes import Running

FLEET = {
    "arena": {"size": 4, "origin": [1, 0, -2], "rotation": 90, "up": "y"},
    "robots": {
        "predator_0": {
            "kind": "epuck",
            "pose": "/lab/a",
            "marker": [0.1, 0, 90],
            "driver": {"topic": "/a/cmd_vel", "scale": 100, "yaw_scale": -1},
        },
        "predator_1": {
            "kind": "epuck",
            "pose": "odometry",
            "start": [1, 0, 90],
            "driver": {"topic": "/b/cmd_vel", "type": "TwistStamped", "odometry": "/b/odom"},
        },
        "prey": {"kind": "epuck", "pose": "/lab/c", "driver": {"topic": "/c/cmd_vel"}},
    },
}


@pytest.fixture
def lab(domain, tmp_path):
    file = save_fleet(FLEET, tmp_path)
    with Probe() as probe, Running(device_nodes(file, ["predator_0", "predator_1"])) as running:
        probe.placement = load_fleet(file).arena.placement
        yield probe, running.children["relay"]


def test_best_effort_motion_capture_and_odometry_become_poses_in_the_arena(lab):
    probe, _ = lab
    marked, counted = probe.collect(POSE, "predator_0"), probe.collect(POSE, "predator_1")
    marker, wheels = PoseStamped(), Odometry()
    publishers = [
        probe.create_publisher(type(m), t, qos_profile_sensor_data)
        for m, t in ((marker, "/lab/a"), (wheels, "/b/odom"))
    ]
    probe.create_timer(0.03, lambda: [p.publish(m) for p, m in zip(publishers, (marker, wheels), strict=True)])
    # With y up, the arena's x axis is -z. The robot stands 1 m along it and faces that way, so its marker faces -x.
    marker.pose.position.x, marker.pose.position.y, marker.pose.position.z = 1.0, 0.04, -3.1
    marker.pose.orientation.y, marker.pose.orientation.w = 1.0, 0.0
    wheels.pose.pose.position.x = 5.0
    probe.until(lambda: marked and counted)
    assert marked[-1][1:] == pytest.approx((1, 0, 0))
    assert counted[-1][1:] == pytest.approx((1, 0, math.pi / 2))
    wheels.pose.pose.position.x, marker.pose.orientation.y = 5.4, 0.0
    probe.until(lambda: counted[-1][1:3] == pytest.approx((1, 0.4)) and math.isnan(marked[-1].heading))


def test_own_drivers_get_their_type_and_scale_and_a_stop_on_silence_and_from_a_frozen_relay(lab):
    probe, relay = lab
    plain, stamped = [], []
    probe.create_subscription(Twist, "/a/cmd_vel", lambda m: plain.append((m.linear.x, m.angular.z)), 10)
    probe.create_subscription(TwistStamped, "/b/cmd_vel", stamped.append, 10)
    senders = [probe.sender(CMD_VEL, name) for name in ("predator_0", "predator_1")]
    pulse, poses = probe.sender(PHASE), [probe.sender(POSE, name) for name in ("predator_0", "predator_1")]
    probe.create_timer(0.03, lambda: [pulse(CHECKING), *(show(Pose(time.time(), 0, 0, 0)) for show in poses)])
    timer = probe.create_timer(0.03, lambda: [send((0.0625, 2.0)) for send in senders])
    probe.until(lambda: plain[-1:] == [(6.25, -2)] and stamped and stamped[-1].twist.linear.x == 0.0625)
    assert stamped[-1].header.stamp.sec > 0
    timer.cancel()
    probe.until(lambda: plain[-1] == (0, 0) and stamped[-1].twist.linear.x == 0)
    timer.reset()
    probe.until(lambda: plain[-1] == (6.25, -2) and probe.count_publishers("/a/cmd_vel") == 2)
    relay.send_signal(signal.SIGSTOP)
    probe.until(lambda: plain[-1] == (0, 0))


def test_a_topic_of_the_wrong_type_is_named(lab):
    probe, _ = lab
    counted = probe.collect(TROUBLE, "predator_1")
    probe.create_subscription(Twist, "/b/cmd_vel", print, 1)
    probe.until(lambda: counted)
    assert counted[-1] == "its driver takes Twist on /b/cmd_vel, but driver.type is TwistStamped"


def test_a_robots_own_localisation_may_be_a_topic_of_any_pose(lab):
    probe, _ = lab
    poses, send = probe.collect(POSE, "predator_0"), probe.sender(pose_topic("/lab/a", "nav_msgs/msg/Odometry"))
    probe.until(lambda: send(Transform(time.time(), (1, 0.04, -3.1), (0, 1, 0, 0))) or poses)
    assert poses[-1][1:] == pytest.approx((1, 0, 0))


def test_the_shipped_turtlebots_are_followed_through_tf(domain):
    pytest.importorskip("tf2_msgs")
    with Probe(namespace="game") as probe, Running(device_nodes("turtlebot3", ["tb3_1"])[:1]):
        poses, send = probe.collect(POSE, "tb3_1"), probe.sender(tf_topic("/tb3_1/tf"))
        frames = probe.collect(tf_topic())
        probe.sender(tf_topic("/tb3_1/tf", static=True))([Link("map", "odom", Transform(STATIC, (2.1, 0, 0)))])
        probe.until(lambda: send([Link("odom", "base_footprint", Transform(time.time(), (0, -1.05, 0)))]) or frames)
        probe.until(lambda: poses)
    ((parent, child, at),) = frames[-1]
    assert (parent, child) == ("map", "game/tb3_1/tracked")
    assert poses[-1][1:] == pytest.approx(at.on_floor()[1:]) == (2.1, -1.05, 0)
