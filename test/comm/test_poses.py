import math
import random

import numpy as np
import pytest

from edi_marl_ros.comm import pose_replay, pose_report, poses
from edi_marl_ros.comm.poses import PoseReceiver, PoseSender
from edi_marl_ros.errors import UserError

TIMES = np.arange(0, 60, 0.05)


def along(places, noise=0.0):
    track = np.c_[TIMES, places.real, places.imag, np.angle(np.gradient(places))]
    track[:, 1:] += np.random.default_rng(0).normal(scale=noise, size=(len(TIMES), 3))
    return track


def wander(seed, steps=600):
    """A robot that drives, slides, spins, stalls and is relocalised, on a ragged clock, perhaps far from the origin."""
    draws = random.Random(seed)
    time, place, heading = draws.choice([0, 1.8e9]), draws.choice([0, 6e5 + 5.7e6j]), 0.0
    velocity, yaw_rate = 0j, 0.0
    for _ in range(steps):
        if draws.random() < 0.03:
            velocity, yaw_rate = complex(draws.uniform(-2, 2), draws.choice([0, 0.5])), draws.choice([0, 0.3, -5])
        gap = draws.choice([0, 0.001, 2, *[0.05] * 30])
        time, heading = time + gap, heading + yaw_rate * gap
        place += velocity * np.exp(1j * heading) * gap + 40 * (draws.random() < 0.005)
        yield time, place.real, place.imag, heading


def hear(receiver, sender, time, x, y=0.0, heading=0.0, **more):
    data = sender.update(time, x, y, heading, **more)
    return data and receiver.receive(data, time)


@pytest.mark.parametrize("seed", range(12))
def test_the_bounds_hold_at_every_sample_whatever_the_receivers_clock_reads(seed):
    tolerance, offset = (0.001, 0.05, 1.0)[seed % 3], random.Random(seed).uniform(-1e6, 1e6)
    sender, receiver = PoseSender("a_robot_with_a_very_long_name_" * 3, tolerance, repeats=seed % 2), PoseReceiver()
    for time, x, y, heading in wander(seed):
        if data := sender.update(time, x, y, heading):
            assert len(data) == 40
            assert receiver.receive(data, time + offset)
        estimate = receiver.estimate(sender.name, time + offset)
        assert math.dist(estimate[:2], (x, y)) <= min(tolerance, 2.001 * math.sqrt(estimate.variance))
        assert abs(math.remainder(estimate.heading - heading, math.tau)) <= 0.5
        assert not estimate.quiet


def test_real_robots_stay_within_five_centimetres_on_a_message_every_four_seconds_or_less(reference):
    with np.load(reference / "mrclam6.npz") as tracks:
        for name, track in tracks.items():
            result = pose_replay.replay(track, PoseSender(name, tolerance=0.05))
            assert len(result.errors) == len(track)
            assert result.errors.max() <= 0.05
            assert result.messages / track[-1, 0] <= 0.26


@pytest.mark.parametrize(
    "places", [0j * TIMES, 0.5 * TIMES + 0j, 2 * np.exp(0.25j * TIMES)], ids=["rest", "line", "arc"]
)
@pytest.mark.parametrize("noise", [0, 0.007])
def test_steady_motion_costs_little_more_than_the_heartbeat_even_with_a_noisy_localiser(places, noise):
    assert 6 <= pose_replay.replay(along(places, noise), PoseSender("a")).messages <= 15


def test_a_jump_of_the_localiser_is_not_taken_for_speed():
    sender, receiver = PoseSender("a"), PoseReceiver()
    assert sum(bool(hear(receiver, sender, time, 3.0 * (time >= 2))) for time in TIMES[:100]) == 2
    assert receiver.pose("a", 6) == (3, 0, 0)


def test_repeated_overtaken_and_damaged_messages_change_nothing():
    sender, receiver = PoseSender("a"), PoseReceiver()
    old, new = sender.update(0, 0, 0, 0), sender.update(1, 1, 0, 0)
    assert receiver.receive(new, 5)
    flipped = [(int.from_bytes(new) ^ 1 << bit).to_bytes(len(new)) for bit in range(8 * len(new))]
    endless = bytes(pose_report.read(new)._replace(number=9, forward=math.inf))
    bad = [old, new, b"", new[:-1], new + b"0", endless, *flipped]
    assert not any(receiver.receive(data, 6) for data in bad)
    assert receiver.dropped == len(bad)
    assert receiver.pose("a", 7) == pytest.approx((3, 0, 0))


def test_a_restarted_sender_is_heard_at_once_and_its_former_self_is_not():
    before, after, receiver = PoseSender("a"), PoseSender("a"), PoseReceiver()
    first, late = before.update(100, 0, 0, 0), before.update(101, 1, 0, 0)
    assert receiver.receive(first, 0)
    assert receiver.receive(after.update(0, 7, 0, 0), 1)
    assert not receiver.receive(late, 1.2)
    assert not receiver.receive(first, 9)
    assert receiver.pose("a", 9) == (7, 0, 0)


def test_a_stray_message_from_an_unknown_session_does_not_block_the_living_one():
    sender, receiver = PoseSender("a"), PoseReceiver()
    hear(receiver, sender, 0, 0)
    hear(receiver, PoseSender("a"), 1, 9)
    assert hear(receiver, sender, 10, 0)
    assert receiver.pose("a", 10) == (0, 0, 0)


def test_a_clock_that_is_set_back_and_a_newcomer_each_bring_a_message():
    sender = PoseSender("a")
    assert [bool(sender.update(time, 0, 0, 0)) for time in (50, 51, 3, 4)] == [True, False, True, False]
    sender.refresh()
    assert [bool(sender.update(time, 0, 0, 0)) for time in (5, 6)] == [True, False]


def test_a_silent_robot_is_flagged_and_its_estimate_stops_while_its_variance_grows():
    sender, receiver = PoseSender("a", heartbeat=4), PoseReceiver()
    assert (receiver.quiet("a", 0), receiver.pose("a", 0)) == (True, None)
    hear(receiver, sender, 0, 0)
    hear(receiver, sender, 1, 1)
    assert [receiver.quiet("a", time) for time in (1, 5.9, 6.1)] == [False, False, True]
    late = receiver.estimate("a", 101)
    assert (late.x, late.forward, math.sqrt(late.variance)) == pytest.approx((6, 0, 100), rel=1e-3)


def test_a_robot_that_leaves_is_flagged_at_once_and_may_come_back():
    sender, receiver = PoseSender("a"), PoseReceiver()
    assert sender.leave() is None
    hear(receiver, sender, 0, 2)
    assert receiver.receive(sender.leave(), 1)
    assert (receiver.quiet("a", 1), receiver.pose("a", 9), sender.leave()) == (True, (2, 0, 0), None)
    assert hear(receiver, sender, 2, 2)
    assert not receiver.quiet("a", 2)


def test_the_tolerance_tightens_near_a_teammate():
    worst = {}
    for gap in (0.1, 2.0, 50.0):
        sender, receiver = PoseSender("a", 0.5, near_tolerance=0.02, heading_tolerance=4), PoseReceiver()
        for time, x, y, heading in along(2 * np.sin(0.2 * TIMES) + 1j * np.sin(0.4 * TIMES))[:400]:
            hear(receiver, PoseSender("b"), time, x + gap, y)
            hear(receiver, sender, time, x, y, heading, nearest=receiver.nearest("a", time, x, y))
            worst[gap] = max(worst.get(gap, 0), math.dist(receiver.pose("a", time)[:2], (x, y)))
    assert 0.01 < worst[0.1] <= 0.02 < worst[2.0] <= 0.1 < worst[50.0] <= 0.5


def test_the_localisers_own_doubt_is_passed_on_when_it_grows():
    sender, receiver = PoseSender("a"), PoseReceiver()
    assert [bool(hear(receiver, sender, t, 0, sigma=s)) for t, s in enumerate((0.1, 0.11, 0.4))] == [True, False, True]
    assert receiver.estimate("a", 3).variance == pytest.approx(0.4**2 + 0.025**2, rel=0.01)


def test_loss_breaks_the_bound_but_the_covariance_owns_up_and_repeats_mend_most():
    track = along(2 * np.sin(0.2 * TIMES) + 1j * np.sin(0.4 * TIMES))
    plain, repeated = (pose_replay.replay(track, PoseSender("a", repeats=n), loss=0.3) for n in (0, 2))
    assert np.mean(plain.errors > 0.05) > 2 * np.mean(repeated.errors > 0.05) > 0
    assert np.mean([pose_replay.replay(track, PoseSender("a"), 0.3, seed).covered.mean() for seed in range(5)]) > 0.95


def test_poses_that_are_not_finite_are_ignored():
    sender = PoseSender("a")
    for bad in (math.nan, math.inf):
        assert not any(sender.update(*np.where(np.arange(4) == place, bad, 0)) for place in range(4))
    assert pose_report.read(sender.update(*np.float32([0, 1, 2, 3]), sigma=math.nan)).y == 2


def test_a_receivers_memory_is_bounded(monkeypatch):
    monkeypatch.setattr(poses, "MAX_ROBOTS", 3)
    receiver = PoseReceiver()
    for name in "abcd":
        hear(receiver, PoseSender(name), 0, 0)
    assert [receiver.quiet(name, 0) for name in "abcd"] == [True, False, False, False]


@pytest.mark.parametrize("given", [{"tolerance": 0}, {"tolerance": math.nan}, {"near_tolerance": 1}, {"heartbeat": 0}])
def test_senseless_settings_are_refused_by_name(given):
    with pytest.raises(UserError, match=f"^{next(iter(given))} must be"):
        PoseSender("a", **given)
