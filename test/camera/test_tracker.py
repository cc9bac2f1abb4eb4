import math

import pytest
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image
from support.arena import near
from support.graph import Probe
from support.lab import save_fleet

from edi_marl_ros.camera.pictures import checkup
from edi_marl_ros.camera.pictures.rehearsal import photographer
from edi_marl_ros.cli import main
from edi_marl_ros.errors import UserError
from edi_marl_ros.hardware.devices.topics import mocap
from edi_marl_ros.hardware.floor.place import Place
from edi_marl_ros.hardware.setup import deployment
from edi_marl_ros.hardware.setup.fleet import load_fleet
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.graph.topics import POSE
from edi_marl_ros.nodes.startup.processes import Running


def fleet(**changes):
    return {
        "arena": {"size": 1.5, "origin": [1, 0, -2], "rotation": 90, "up": "y"},
        "camera": {"height": 2.1, "source": "/lab/image"},
        "robots": {
            "predator_0": {"kind": "epuck", "pose": "virtual"},
            "predator_1": {"kind": "epuck", "address": "127.0.0.1", "pose": "Camera", "start": [0.3, -0.2, 40]},
            "prey": {"kind": "elisa3", "address": 3657, "pose": "camera", "start": [-0.5, 0.1, -100]},
        },
    } | changes


@pytest.mark.parametrize("quality", [5, qos_profile_sensor_data], ids=["reliable", "best-effort"])
def test_pictures_on_a_topic_become_poses_in_real_metres_with_their_stamps(quality, domain, tmp_path):
    lab = load_fleet(file := save_fleet(fleet(), tmp_path))
    picture = photographer(lab)({"prey": lab.start("prey")})
    image = Image(height=720, width=1280, step=1280, encoding="mono8")
    image.data.frombytes(picture.tobytes())
    with Probe() as probe, Running(deployment.tracker(file)):
        seen, hidden = (probe.collect(mocap(f"/tracker/{name}/pose", lab.arena)) for name in ("prey", "predator_1"))
        publisher, image.header.stamp.sec = probe.create_publisher(Image, "/lab/image", quality), 7
        probe.create_timer(0.05, lambda: publisher.publish(image))
        probe.until(lambda: seen)
    assert near(lab.arena.frame.to(seen[0].place), lab.start("prey")) and seen[0].time == 7 and not hidden


def test_a_topic_of_compressed_pictures_is_refused(domain, tmp_path):
    with Probe() as probe, pytest.raises(UserError, match="/lab/image is a sensor_msgs/msg/CompressedImage"):
        probe.create_publisher(CompressedImage, "/lab/image", 1)
        checkup.check_camera(save_fleet(fleet(), tmp_path), tmp_path / "seen.png")


def test_a_rehearsal_sees_the_emulated_robots_through_pictures(domain, tmp_path):
    lab = load_fleet(file := save_fleet(fleet(emulator=7550 + 250 * domain), tmp_path))
    nodes = [node for node in deployment.deploy(Match(), file) if node.name in ("emulator", "tracker", "adapter")]
    with Probe() as probe, Running(nodes):
        poses = probe.collect(POSE, "predator_1")
        _, x, y, heading = probe.until(lambda: next((pose for pose in poses if math.isfinite(pose.x)), None))
        assert probe.until(lambda: probe.count_publishers("/emulated/tracker/predator_1/pose")) == 1
    assert near(lab.arena.frame.to(Place(x, y, heading)), lab.start("predator_1"))


def test_the_doctor_reads_a_video_and_stops_at_a_missing_marker(domain, tmp_path, capsys, monkeypatch):
    cv2 = pytest.importorskip("cv2")
    lab = load_fleet(file := save_fleet(fleet(camera={"height": 2.1, "source": "run.avi"}), tmp_path))
    video = cv2.VideoWriter(str(tmp_path / "run.avi"), int.from_bytes(b"MJPG", "little"), 30, (1280, 720))
    for picture in [photographer(lab)({"prey": lab.start("prey")})] * 6:
        video.write(cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR))
    video.release()
    assert main(["doctor", "--fleet", file, "--picture", str(tmp_path / "seen.png")]) == 1
    printed = capsys.readouterr().out
    assert "ok    prey: found in 100%" in printed and "FAIL  predator_1: found in 0%" in printed
    monkeypatch.setattr(checkup, "PATIENCE", 0.2)
    ((ok, text),) = checkup.check_camera(save_fleet(fleet(), tmp_path), tmp_path / "seen.png")
    assert not ok and "no picture from /lab/image" in text


def test_a_card_that_overhangs_counts_as_part_of_its_robot(tmp_path):
    robots = load_fleet(save_fleet(fleet(), tmp_path)).robots
    assert [robots[name].body.radius for name in ("predator_1", "prey")] == pytest.approx([0.037, 0.036])
    with pytest.raises(UserError, match="collide before they are as near"):
        deployment.deploy(Match(), save_fleet(fleet(camera={"height": 2, "marker_size": 0.08}), tmp_path))
    with pytest.raises(UserError, match="need each other"):
        load_fleet(save_fleet(fleet(camera=None), tmp_path))


def test_markers_are_written_for_a_fleet_with_a_camera(tmp_path, capsys):
    assert main(["markers", "emulated", "--out", str(tmp_path / "markers.pdf")]) == 1
    assert "has no camera" in capsys.readouterr().err
    assert main(["markers", "webcam", "--out", str(tmp_path / "markers.pdf")]) == 0
    assert (tmp_path / "markers.pdf").read_bytes().startswith(b"%PDF")
