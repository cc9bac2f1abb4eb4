"""A robot whose commands change at random, seen late, noisily or wrongly."""

import random

import pytest

from edi_marl_ros.hardware.floor.crosscheck import ASTRAY, CrossCheck
from edi_marl_ros.hardware.floor.place import Place

PERIOD, TRACK = 0.03, 0.05


def drive(seed, speed=0.1, latency=0.0, grip=1.0, seconds=12, allowed=0.15, see=lambda now, place, first: place):
    """Stop the wheels at the first trouble, as a fleet does. Return its time and what is said 2 s later."""
    draw, check, places, command, found = random.Random(seed), CrossCheck(speed, allowed), [Place()], (0.0, 0.0), None
    for frame in range(round(seconds / PERIOD)):
        now = frame * PERIOD
        if found:
            command = 0.0, 0.0
        elif frame % 12 == 11:
            command = speed * draw.uniform(0.5, 1), draw.uniform(-2, 2)
        noise = Place(draw.gauss(0, 0.001), draw.gauss(0, 0.001), draw.gauss(0, 0.02))
        late = places[max(0, frame - round(latency / PERIOD))]
        check.add(see(now, late.then(noise), places[0].then(noise)), command, now + draw.uniform(0, 0.02))
        left, right = (grip * PERIOD * (command[0] + side * command[1] * TRACK / 2) for side in (-1, 1))
        places.append(places[-1].rolled(left, right, TRACK))
        found = found or (now if check.trouble else None)
        if found and now > found + 2:
            break
    return found, check.trouble


@pytest.mark.parametrize("speed", [0.03, 0.1, 0.5])
@pytest.mark.parametrize(("latency", "allowed"), [(0, 0.15), (0.15, 0.15), (0.45, 0.5)])
@pytest.mark.parametrize("grip", [0.75, 1, 1.1])
def test_noise_slip_and_a_fair_latency_are_no_trouble(speed, latency, allowed, grip):
    assert [drive(seed, speed, latency, grip, allowed=allowed) for seed in range(2)] == [(None, "")] * 2


@pytest.mark.parametrize("speed", [0.1, 0.5])
@pytest.mark.parametrize("latency", [0.33, 0.5, 1.5])
@pytest.mark.parametrize("seed", range(3))
def test_late_poses_are_named_with_their_latency(speed, latency, seed):
    found, trouble = drive(seed, speed, latency)
    assert found < 1.6
    assert trouble.startswith("its poses come ")
    assert float(trouble.split()[3]) == pytest.approx(latency, abs=0.11)


WRONG = {
    "frozen": lambda now, place, first: Place(),
    "a parked robot's": lambda now, place, first: first,
    "turned round": lambda now, place, first: place.then(Place(heading=3.14)),
    "turned sideways": lambda now, place, first: place.then(Place(heading=1.57)),
}


@pytest.mark.parametrize("fault", WRONG)
@pytest.mark.parametrize("seed", range(3))
def test_a_pose_that_does_not_follow_is_found_within_ten_centimetres(fault, seed):
    found, trouble = drive(seed, see=WRONG[fault])
    assert (found - 11 * PERIOD) * 0.1 < 0.11
    assert trouble == ASTRAY


def test_a_leap_is_trouble_at_once_and_until_the_pose_is_back():
    def leaping(end):
        return lambda now, place, first: place._replace(x=place.x + 0.3 * (3 <= now < end))

    found, trouble = drive(0, see=leaping(99))
    assert (found, trouble) == (pytest.approx(3), "its pose leapt by 0.30 m")
    assert drive(0, see=leaping(3.02)) == (found, "")


@pytest.mark.parametrize(("speed", "leap"), [(0.1, 0.1), (0.5, 0.3)])
def test_waiting_does_not_explain_a_leap_because_the_wheels_stand(speed, leap):
    check = CrossCheck(speed)
    for frame in range(120):
        check.add(Place(leap * (frame >= 50)), (0.0, 0.0), frame * PERIOD)
        assert check.trouble.startswith("its pose leapt") == (frame >= 50)


def test_a_machine_that_stalls_and_misses_a_command_blames_no_robot():
    check = CrossCheck(0.1)
    for frame in range(120):
        if not 50 < frame < 60:
            check.add(Place(), (0.0, 9.0 * (frame == 50)), frame * PERIOD)
        assert not check.trouble


@pytest.mark.parametrize("nan", [False, True])
def test_a_robot_that_was_stopped_while_unseen_is_not_blamed(nan):
    check = CrossCheck(0.1)
    for frame in range(120):
        now = frame * PERIOD
        if not 1 < now < 2:
            check.add(Place(0.1 * (now - (now >= 2))), (0.1, 0.0), now)
        elif nan:
            check.add(Place(float("nan")), (0.0, 0.0), now)
        assert not check.trouble
