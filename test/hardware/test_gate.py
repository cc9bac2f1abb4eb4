import math
import random
from types import SimpleNamespace

import pytest

from edi_marl_ros.hardware.devices.gate import Gate
from edi_marl_ros.hardware.setup.fleet import load_fleet
from edi_marl_ros.nodes.graph.messages import STILL, Pose
from edi_marl_ros.nodes.graph.topics import CMD_VEL, HALT, PHASE, POSE

FLEET = load_fleet("emulated")
SOUND = {PHASE: "playing", POSE: Pose(1, 0.84, 0, 0), CMD_VEL: (0.05, 1.0)}


def passed(heard, stale=None):
    """Return what the e-puck's gate lets through, having heard the `stale` topic 0.4 s ago and the others just now."""
    listeners, now = {}, 0.0
    bus = SimpleNamespace(listen=lambda topic, callback, robot="": listeners.update({topic: callback}))
    gate = Gate(bus, FLEET, "predator_0", lambda: now)
    for topic, value in heard.items():
        now = -0.4 if topic is stale else 0.0
        listeners[topic](value)
    now = 0.0
    return gate.command


def test_a_sound_command_passes_unchanged():
    assert passed(SOUND) == passed(SOUND | {PHASE: "homing"}) == (0.05, 1.0)


@pytest.mark.parametrize(
    "fault",
    [{PHASE: phase} for phase in ("waiting", "paused", "stopped", "nonsense")]
    + [{HALT: "from the console"}]
    + [{POSE: Pose(1, 0, -0.86, 0)}, {POSE: Pose(1, math.nan, 0, 0)}, {CMD_VEL: (math.inf, 0.0)}],
)
def test_stop_and_fence_hold(fault):
    assert passed(SOUND | fault) == STILL


@pytest.mark.parametrize("topic", SOUND, ids=lambda topic: topic.pattern)
def test_any_silence_closes_it(topic):
    assert passed(SOUND, stale=topic) == passed({t: v for t, v in SOUND.items() if t is not topic}) == STILL


def test_no_command_is_faster_than_the_fleet_and_each_keeps_its_arc():
    draw = random.Random(0)
    assert passed(SOUND | {CMD_VEL: (0.5, 0.0)}) == pytest.approx((0.1, 0))
    for _ in range(200):
        asked = draw.uniform(-1, 1) * 10 ** draw.uniform(-3, 3), draw.uniform(-30, 30)
        speed, yaw_rate = passed(SOUND | {CMD_VEL: asked})
        assert abs(speed) <= 0.1 + 1e-12
        assert speed / yaw_rate == pytest.approx(asked[0] / asked[1])
