"""The stand-in proves something only if it is as strict as Webots."""

import inspect
import math

import numpy as np
import pytest
from support.webots import api
from support.webots.driver import Driver
from support.webots.engine import Engine
from support.webots.vrml import WorldError

from edi_marl_ros import Game, files
from edi_marl_ros.webots import world
from edi_marl_ros.webots.proto import MOTORS


@pytest.fixture
def engine():
    return Engine(files.share() / "worlds/tag.wbt")


def edited(folder, file, old, new):
    path, changed = (
        world.write(folder, Game(), {"predator_0": "elisa3", "prey": "elisa3"}),
        next(folder.glob(f"*/{file}")),
    )
    assert old in changed.read_text()
    changed.write_text(changed.read_text().replace(old, new))
    return path


def test_it_offers_only_calls_that_webots_has(facts):
    for name, kind in inspect.getmembers(api, inspect.isclass):
        for method, function in vars(kind).items():
            if not method.startswith("_"):
                assert list(inspect.signature(function).parameters)[1:] == facts("python_api")[name][method]


@pytest.mark.parametrize(
    ("file", "old", "new", "problem"),
    [
        ("tag.wbt", "Background", "Backdrop", "unknown node"),
        ("tag.wbt", "randomSeed 0", "randomSeed 0.5", "must be SFInt32"),
        ("tag.wbt", "position 0 0 ", "position 0 ", "must be SFVec3f"),
        ("tag.wbt", "supervisor TRUE", "supervisor 1", "must be SFBool"),
        ("tag.wbt", "color 0.1", "colour 0.1", "no field colour"),
        ("Elisa3.proto", "maxTorque", "maxForce", "no field maxForce"),
        ("Elisa3.proto", "SFColor ", "SFVec3f ", "joins different types"),
    ],
)
def test_it_refuses_what_is_not_in_the_table_of_nodes(tmp_path, facts, file, old, new, problem):
    with pytest.raises(WorldError, match=problem):
        Engine(edited(tmp_path, file, old, new), facts("nodes"))


@pytest.mark.parametrize(
    ("file", "old", "new", "problem"),
    [
        ("tag.wbt", "R2025a", "R2023b", "does not start"),
        ("tag.wbt", "../protos", "https://example.invalid", "remote"),
        ("tag.wbt", 'name "prey"', 'name "predator_0"', "two solids"),
        ("Elisa3.proto", "PROTO Elisa3", "PROTO Elisa", "expected Elisa3"),
        ("Elisa3.proto", '"tyre"', '"rubber"', "would bounce"),
        ("Elisa3.proto", "density -1", "", "density"),
        ("Elisa3.proto", "synchronization TRUE", "synchronization FALSE", "synchronised"),
    ],
)
def test_it_refuses_a_broken_world(tmp_path, file, old, new, problem):
    with pytest.raises(WorldError, match=problem):
        Engine(edited(tmp_path, file, old, new))


def test_field_writes_take_only_lists_and_wait_for_the_next_step(engine):
    prey = api.Supervisor(engine, "world").getFromDef("PREY")
    for wrong in ((0.9, 0.0, 0.0), np.zeros(3), [0.9, 0.0]):
        prey.getField("translation").setSFVec3f(wrong)
    assert len(engine.console) == 3 and not engine.writes
    prey.getField("translation").setSFVec3f([0.5, 0.0, 0.0])
    assert prey.getPosition()[0] == 0
    engine.advance()
    assert prey.getPosition()[0] == pytest.approx(0.5)
    assert prey.getField("physics") is None
    assert api.Supervisor(engine, "prey").getFromDef("PREY") is None


def test_motors_need_velocity_mode_and_clamp_and_outlive_a_reset(engine):
    motor = api.Supervisor(engine, "prey").getDevice(MOTORS[0])
    motor.setVelocity(-1.0)
    motor.setVelocity(5.0)
    assert len(engine.console) == 1 and not engine.speeds.any()
    motor.setPosition(math.inf)
    motor.setVelocity(131.0)
    api.Supervisor(engine, "world").getFromDef("PREY").resetPhysics()
    assert "exceeds" in engine.console[1] and engine.speeds.max() == 130


def test_the_driver_swallows_exceptions(tmp_path):
    description, console = tmp_path / "a.urdf", []
    description.write_text('<robot><webots><plugin type="builtins.object"/></webots></robot>')
    Driver(None, description, console.append).step()
    assert [text.split()[-1] for text in console] == ["'init'", "'step'"]
