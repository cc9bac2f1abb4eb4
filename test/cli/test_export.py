import json
import math
import shutil
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from edi_marl_ros.cli import main
from edi_marl_ros.play import runs
from edi_marl_ros.play.record import Record

pytest.importorskip("mcap_ros2")
AnyReader = pytest.importorskip("rosbags.highlevel").AnyReader
typesys = pytest.importorskip("rosbags.typesys")

from edi_marl_ros.play.bags import export  # noqa: E402

PLAYED = Path(__file__).parents[1] / "format_1" / "played"


def read(path):
    """Decode a bag with another library, by Jazzy's own definitions, which the bag's must equal."""
    jazzy, topics = typesys.get_typestore(typesys.Stores.ROS2_JAZZY), defaultdict(list)
    with AnyReader([path]) as bag:
        for connection, time, data in bag.messages():
            topics[connection.topic].append((time / 1e9, jazzy.deserialize_cdr(data, connection.msgtype)))
        for connection in bag.connections:
            assert bag.typestore.hash_rihs01(connection.msgtype) == jazzy.hash_rihs01(connection.msgtype)
    return topics


def test_a_run_is_read_back_whole_and_no_file_is_replaced(tmp_path, capsys):
    folder, out = shutil.copytree(PLAYED, tmp_path / "run"), tmp_path / "run.mcap"
    shutil.copy(folder / "episodes/00000000.npz", folder / "episodes/00000001.npz")
    assert main(["export", str(folder), "--out", str(out)]) == 0
    topics, played = read(out), runs.read(folder).episode(0)
    true = np.concatenate([played.record.pose[:, 2]] * 2)
    times, poses = zip(*topics["/prey/pose"], strict=True)
    assert np.diff(times) == pytest.approx(0.25)
    assert [pose.header.stamp.sec + pose.header.stamp.nanosec / 1e9 for pose in poses] == pytest.approx(times)
    assert np.array([(p.pose.position.x, p.pose.position.y) for p in poses]) == pytest.approx(true[:, :2])
    turn = topics["/tf"][-1][1].transforms[2].transform.rotation
    assert math.remainder(2 * math.atan2(turn.z, turn.w) - true[-1, 2], math.tau) == pytest.approx(0, abs=1e-6)
    assert len(topics["/predator_0/state"]) == 2 * played.record.send[:, 0].sum()
    assert [json.loads(news.data)["trigger"] for _, news in topics["/edi/episode"]] == [played.trigger] * 2
    assert main(["export", str(folder), "--out", str(out)]) == 1
    assert "already exists" in capsys.readouterr().err


def test_beliefs_are_named_by_teammate_and_lie_where_they_did_in_the_lab(tmp_path):
    place = np.array([[0.0, 1], [2, 3], [4, 5]])
    belief = np.array([[np.roll(place, -seat, 0) for seat in range(3)]])
    record = Record(np.zeros((2, 3, 3)), belief, np.array([[1, 2, np.nan]]), np.eye(3)[1:2], {}, {})
    played = SimpleNamespace(record=record, number=0, seed=0, trigger="learned", missed=0)
    floor = runs.Floor(scale=0.5, stretch=4, origin=(10, 20, math.pi / 2))
    export(
        SimpleNamespace(episodes=lambda: [played], game=SimpleNamespace(names=list("abc")), floor=floor),
        tmp_path / "a.mcap",
    )
    topics = read(tmp_path / "a.mcap")
    assert [topics[f"/c/belief/{name}"][0][1].point.x for name in "ab"] == pytest.approx([9.5, 8.5])
    time, last = topics["/a/pose"][-1]
    assert (time, last.header.frame_id, last.pose.position.y) == (1, "map", 20)
    assert {topic for topic in topics if topic.endswith(("state", "zeta"))} == {"/b/state", "/a/zeta", "/b/zeta"}
    assert topics["/b/zeta"][0][1].data == 2
