import math

import numpy as np
import pytest

from edi_marl_ros.errors import UserError
from edi_marl_ros.nodes.graph.frames import STATIC, FrameTree, Link, Source, Transform
from edi_marl_ros.nodes.graph.messages import Pose


def link(parent, child, *pose):
    return Link(parent, child, Transform.of(Pose(*pose)))


def test_a_chain_like_amcls_is_as_old_as_its_oldest_moving_link():
    tree = FrameTree()
    tree.add([link("odom", "footprint", 10.0, 2, 0, 0), link("footprint", "base", STATIC, 0.5, 0, 0.25)])
    assert tree.find("base", "map") is None
    tree.add([link("map", "odom", 11.0, 1, 1, math.pi / 2)])
    assert tree.find("base", "map").on_floor() == pytest.approx((10.0, 1, 3.5, math.pi / 2 + 0.25))
    tree.add([link("odom", "footprint", 15.0, 2, 0, 0)])
    assert tree.find("base", "map").time == 11.0


def test_any_two_frames_of_a_random_tree_agree_with_matrices():
    rotation = pytest.importorskip("scipy.spatial.transform").Rotation
    random, tree, world = np.random.default_rng(0), FrameTree(), [np.eye(4)]
    for child in range(1, 12):
        parent, turn, step = random.integers(child), rotation.from_quat(random.normal(size=4)), np.eye(4)
        step[:3, :3], step[:3, 3] = turn.as_matrix(), random.normal(size=3)
        world.append(world[parent] @ step)
        tree.add([Link(str(parent), str(child), Transform(1.0, tuple(step[:3, 3]), tuple(turn.as_quat())))])
    for frame, fixed in random.integers(12, size=(40, 2)):
        found, true = tree.find(str(frame), str(fixed)), np.linalg.inv(world[fixed]) @ world[frame]
        assert found.position == pytest.approx(true[:3, 3], abs=1e-9)
        assert rotation.from_quat(found.turn).as_matrix() == pytest.approx(true[:3, :3], abs=1e-9)


def test_a_loop_of_frames_ends_the_search():
    tree = FrameTree()
    tree.add([link("a", "b", 1, 0, 0, 0), link("b", "a", 1, 0, 0, 0)])
    assert tree.find("a", "map") is None


def test_the_floor_is_seen_from_above_whichever_axis_is_up():
    assert Transform(1, (1, 5, 2), (0, math.sin(0.2), 0, math.cos(0.2))).on_floor("y") == pytest.approx((1, 1, -2, 0.4))
    assert math.isnan(Transform(1, (1, 2, 3), (0, 0, 0, 0)).on_floor().heading)


def test_a_source_is_a_topic_or_two_frames():
    assert Source.parse("/amcl_pose") == ("/amcl_pose", "", "")
    assert Source.parse("tag36h11:3 in /table") == ("/tf", "tag36h11:3", "table")
    assert Source.parse("base_link  IN map on /tb3_0/tf") == ("/tb3_0/tf", "base_link", "map")
    for text in ("", "/a b", "/1", "map in map", "base_link in"):
        with pytest.raises(UserError, match="neither a topic"):
            Source.parse(text)
