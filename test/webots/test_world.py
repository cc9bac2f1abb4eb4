import math
import re
import xml.etree.ElementTree as ET

import pytest
from support.graph import small_model
from support.webots import vrml
from support.webots.engine import Engine

from edi_marl_ros import Game, UserError, files
from edi_marl_ros.game.rewards import TAG_DISTANCE
from edi_marl_ros.motion.body import load_body
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.webots import world
from edi_marl_ros.webots.proto import MOTORS, PROTOS
from edi_marl_ros.webots.scene import write_scene

SHIPPED = files.share() / "worlds/tag.wbt"
MIXED = dict(zip(Game(6).names, ["epuck", "elisa3"] * 4, strict=False))


def test_the_shipped_files_are_what_the_writer_writes(tmp_path):
    world.write(tmp_path, Game(), dict.fromkeys(Game().names, "elisa3"))
    for folder in ("worlds", "protos"):
        written, shipped = (
            {p.name: p.read_text() for p in (top / folder).iterdir()} for top in (tmp_path, files.share())
        )
        assert written == shipped, "run `python -m edi_marl_ros.webots.world`"


def test_every_node_field_and_type_is_one_that_webots_has(tmp_path, facts):
    assert list(Engine(SHIPPED, facts("nodes")).robots) == [*Game().names, "world"]
    assert list(Engine(world.write(tmp_path, Game(len(MIXED) - 1), MIXED), facts("nodes")).robots) == [*MIXED, "world"]
    game = Game(task="deliver")
    discs = Engine(world.write(tmp_path, game, dict.fromkeys(game.names, "elisa3")), facts("nodes")).bodies.decorations
    assert list(discs) == list(world.points(game)) and len(discs) == 8


def test_the_only_assets_are_the_protos_beside_the_world(tmp_path):
    path = world.write(tmp_path, Game(len(MIXED) - 1), MIXED)
    texts = "".join(file.read_text() for file in tmp_path.glob("*/*"))
    urls = [text for text in re.findall(r'"([^"\n]*)"', texts) if "." in text or "/" in text]
    assert urls == ["../protos/Elisa3.proto", "../protos/EPuck.proto"]
    assert all((path.parent / url).is_file() for url in urls)


def everything(nodes):
    for node in nodes:
        if isinstance(node, vrml.Node):
            yield node
            yield from everything(value for values in node.fields.values() for value in values)


def test_no_sound_is_left_at_its_remote_default():
    sounds = {"ContactProperties": ("bumpSound", "rollSound", "slideSound"), "RotationalMotor": ("sound",)}
    nodes = everything(vrml.read(SHIPPED))
    assert [node.one(name) for node in nodes for name in sounds.get(node.kind, ())] == [""] * (3 * 10 + 6)


def test_a_wide_window_shows_the_whole_arena_and_discs_that_meet_at_a_tag():
    nodes = vrml.read(SHIPPED)
    (view,) = (node for node in nodes if node.kind == "Viewpoint")
    assert 1.08 < view.fields["position"][2] * math.tan(view.one("fieldOfView") / 2) / (21 / 9) < 1.2
    predator, _, prey = (
        max(part.one("radius") for part in everything([robot]) if part.kind == "Cylinder")
        for robot in nodes
        if robot.label
    )
    assert predator + prey == pytest.approx(TAG_DISTANCE)


@pytest.mark.parametrize("kind", PROTOS)
def test_a_proto_has_the_figures_of_its_config(tmp_path, kind):
    body, engine = load_body(kind), Engine(world.write(tmp_path, Game(), {"prey": kind}))
    assert engine.model.body("/prey").subtreemass[0] == pytest.approx(body.mass)
    for motor, side in zip(MOTORS, (1, -1), strict=True):
        wheel = engine.model.body(f"/prey/{motor.removesuffix(' motor')}")
        assert engine.model.geom(wheel.geomadr[0]).size[0] == body.wheels.radius
        assert wheel.pos.tolist() == [0, side * body.wheels.half_track, body.wheels.radius]
        assert engine.bodies.devices["prey"][motor].one("maxVelocity") == body.wheels.max_speed


def test_each_webots_robot_gets_one_driver_and_the_led_no_topic(tmp_path):
    scene = write_scene(tmp_path, Match(small_model(tmp_path / "m.npz", predators=3)), "EPuck, elisa3,elisa3,epuck")
    robots = {node.one("name"): node for node in vrml.read(scene.world) if node.kind == "Robot"}
    assert robots.keys() == scene.descriptions.keys()
    descriptions = [ET.parse(scene.descriptions[name]) for name in Game(3).names]
    assert [urdf.findtext("webots/plugin/kind") for urdf in descriptions] == ["epuck", "elisa3", "elisa3", "epuck"]
    assert {urdf.findtext("webots/device[@reference='led']/ros/enabled") for urdf in descriptions} == {"false"}


@pytest.mark.parametrize(("robot", "stretch"), [("elisa3", 1), ("epuck", 4.36), ("elisa3,elisa3,epuck", 4.36)])
def test_time_stretches_to_the_slowest_robot(tmp_path, robot, stretch):
    assert write_scene(tmp_path, Match(small_model(tmp_path / "m.npz")), robot).match.stretch == stretch


@pytest.mark.parametrize(
    ("predators", "robot", "message"),
    [
        (24, "elisa3", "from 2 to 24, not 25.*driver process"),
        (2, "e-puck", "did you mean 'epuck'"),
        (2, 'elisa3" }', "unknown robot"),
        (2, "epuck,elisa3", "one for each of predator_0, predator_1, prey"),
    ],
)
def test_a_fleet_that_cannot_play_is_refused(tmp_path, predators, robot, message):
    with pytest.raises(UserError, match=message):
        write_scene(tmp_path, Match(small_model(tmp_path / "m.npz", predators=predators)), robot)


def test_robots_wider_than_their_guard_keeps_them_apart_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(type(Game().task), "keep_apart", 0.06)
    monkeypatch.setattr(Game, "_check_groups", lambda _: None)
    with pytest.raises(UserError, match=r"0\.074 m wide"):
        write_scene(tmp_path, Match(small_model(tmp_path / "m.npz")), "epuck")
