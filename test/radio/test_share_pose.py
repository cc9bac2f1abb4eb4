import math
import subprocess
import time
from contextlib import ExitStack
from importlib.util import find_spec

import pytest
from geometry_msgs.msg import PoseWithCovarianceStamped
from support.air import free_ports
from support.graph import Probe

from edi_marl_ros import config
from edi_marl_ros.comm.poses import PoseEstimate, PoseSender
from edi_marl_ros.errors import UserError
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.frames import Link, Transform
from edi_marl_ros.nodes.graph.messages import Pose
from edi_marl_ros.nodes.graph.pose_sources import tf_topic
from edi_marl_ros.nodes.startup.processes import REFUSED, Process, Running
from edi_marl_ros.radio.air.keys import make_key
from edi_marl_ros.radio.sharing import teammates
from edi_marl_ros.radio.sharing.carriers import OverDds
from edi_marl_ros.radio.sharing.settings import Sharing

pytestmark = pytest.mark.usefixtures("domain")


def node(name, **more):
    parameters = {"name": name, "robots": ["a", "b"], "pose": f"/{name}/amcl_pose", "tf": False, "heartbeat": 600}
    return Process(name, "edi_marl_ros.radio.share_pose", parameters | more, name)


@pytest.mark.parametrize("carrier", ["dds", "radio"])
def test_a_late_teammate_follows_a_robot_that_drives_loses_its_pose_and_leaves(carrier, tmp_path):
    radios = [{}, {}]
    if carrier == "radio":
        make_key(key := tmp_path / "fleet.key")
        ports = free_ports(2)
        common = {"key": str(key), "interface": "127.0.0.1", "peers": [f"127.0.0.1:{port}" for port in ports]}
        radios = [common | {"port": port} for port in ports]
    with Probe() as probe, ExitStack() as first:
        heard = probe.collect(teammates.odometry_topic(), "b/teammates/a")
        quiet = probe.collect(teammates.QUIET, "b/teammates/a")
        source, message = (
            probe.create_publisher(PoseWithCovarianceStamped, "/a/amcl_pose", 1),
            PoseWithCovarianceStamped(),
        )
        message.pose.covariance[[0, 7]] = 0.01
        began, speed = time.monotonic(), 0.0

        def locate():
            now = time.monotonic() - began
            topics.write_time(message.header.stamp, 1000 + now)
            topics.write_place(message.pose.pose, 1, 2 + speed * now, math.pi / 2)
            source.publish(message)

        timer = probe.create_timer(0.05, locate)
        first.enter_context(Running([node("a", **radios[0])]))
        probe.until(source.get_subscription_count)
        with Running([node("b", **radios[1])]):
            parked = probe.until(lambda: heard)[0]
            assert (parked.header.frame_id, parked.child_frame_id) == ("map", "b/teammates/a")
            assert (parked.pose.pose.position.x, parked.pose.pose.position.y) == pytest.approx((1, 2))
            assert topics.heading(parked.pose.pose.orientation) == pytest.approx(math.pi / 2, abs=1e-3)
            assert parked.pose.covariance[0] == pytest.approx(0.01 + 0.025**2, rel=0.01)

            speed = 0.25
            probe.until(lambda: heard[-1].twist.twist.linear.x == pytest.approx(speed, abs=0.01))
            probe.until(lambda: abs(heard[-1].pose.pose.position.y - message.pose.pose.position.y) < 0.05)
            names = [name for name, _ in probe.get_topic_names_and_types()]
            assert ("/edi/shared_poses" in names) == (carrier == "dds")
            assert not any("cmd_vel" in name for name in names)

            for change, flag in ((timer.cancel, True), (timer.reset, False), (first.close, True)):
                probe.until(lambda flag=flag: quiet[-1:] == [not flag])
                change()
                probe.until(lambda flag=flag: quiet[-1:] == [flag])


def test_in_a_simulation_teammates_move_and_are_stamped_by_its_clock():
    with Probe() as probe, Running([node("b", use_sim_time=True, near_tolerance=0.01)]):
        heard, carrier = probe.collect(teammates.odometry_topic(), "b/teammates/a"), OverDds(probe)
        clock, sender = probe.create_publisher(topics.CLOCK.type, "/clock", 1), PoseSender("a", heartbeat=600)

        def at(seconds):
            topics.CLOCK.write(message := topics.CLOCK.type(), seconds)
            clock.publish(message)
            return heard and topics.seconds(heard[-1].header.stamp) == seconds

        probe.until(lambda: sender.refresh() or carrier.send(sender.update(0, 0, 0, 0)) or at(50))
        carrier.send(sender.update(1, 1, 0, 0))
        probe.until(lambda: at(50) and heard[-1].twist.twist.linear.x)
        probe.until(lambda: at(150))
        assert heard[-1].pose.pose.position.x == pytest.approx(101)


@pytest.mark.skipif(not find_spec("tf2_msgs"), reason="this needs tf2_msgs, which a full ROS 2 has")
def test_it_reads_and_writes_tf_by_default():
    defaults = {"pose": None, "tf": None}
    with Probe() as probe, Running([node("a", **defaults), node("b", tf=None)]):
        heard, send = probe.collect(tf_topic()), probe.sender(tf_topic())
        probe.create_timer(0.05, lambda: send([Link("map", "base_link", Transform.of(Pose(time.time(), 3, 4, 0)))]))
        link, *_ = probe.until(lambda: [link for links in heard for link in links if link.child == "b/teammates/a"])
        assert (link.parent, link.transform.position) == ("map", pytest.approx((3, 4, 0)))


def test_a_quiet_teammate_stays_in_odometry_and_leaves_tf(monkeypatch):
    sent = []

    class Bus:
        say = print

        def sender(self, topic, robot=""):
            return lambda value: sent.append((topic and topic.name(robot), value))

    monkeypatch.setattr(teammates, "tf_topic", lambda: None)
    estimate = PoseEstimate(1, 2, 0, 0, 0, 0, 1, 1, 0, quiet=False)
    output = teammates.Teammates(Bus(), Sharing("a", ("a", "b", "c")))
    sent.clear()
    output.publish(5.0, {"b": estimate, "c": estimate._replace(quiet=True)})
    assert list(dict(sent)) == ["/a/teammates/b/odom", "/a/teammates/b/quiet", "/a/teammates/c/odom", None]
    assert dict(sent)[None] == [Link("map", "a/teammates/b", Transform(5.0, (1, 2, 0)))]


def test_a_radio_without_a_key_is_refused_and_does_not_fall_back_to_dds():
    ended = subprocess.run(node("a", peers=["127.0.0.1"]).command, capture_output=True, text=True, timeout=120)
    assert (ended.returncode, ended.stderr) == (REFUSED, "edi-marl: key is missing\n")


@pytest.mark.parametrize(
    ("robots", "cause"),
    [
        ("[b, c]", "unknown robot 'a'"),
        ("[a, a]", "twice"),
        ("[a, b-1]", "topic"),
        ("[a, plumless, buckeroo]", "CRC-32"),
    ],
)
def test_a_team_that_cannot_work_is_refused(robots, cause):
    with pytest.raises(UserError, match=cause):
        config.build(Sharing, config.parse(f"{{name: a, robots: {robots}}}"))
