import random
import tracemalloc

import pytest
from support.air import KEY, Air

from edi_marl_ros.errors import UserError
from edi_marl_ros.radio.air import datagram, radio
from edi_marl_ros.radio.air.datagram import Datagram, Kind


def pair(**options):
    air = Air(**options)
    console, robot = air.join(), air.join()
    air.wait(1)
    return air, console, robot


def say(air, station, payload, wait=0.05):
    """Send a beacon, and return the datagram as an eavesdropper has it."""
    station.radio.send(Kind.BEACON, payload)
    data = air.log[-1]
    air.wait(wait)
    return data


def test_the_documented_bytes():
    data = datagram.seal(Datagram(Kind.BEACON, 0x11223344, 10_000, b"hi"), KEY)
    assert data.hex() == "03443322111027000068694cbba1fd7d513e0a"


def test_everybody_else_hears_a_payload_once_and_an_idle_fleet_is_silent():
    air = Air()
    stations = [air.join() for _ in range(40)]
    air.wait(1)
    air.log.clear()
    stations[3].radio.send(Kind.STATE, b"x" * 233)
    air.wait(3, step=0.05)
    assert [len(data) for data in air.log] == [250]
    assert [station.payloads for station in stations] == [[b"x" * 233] * (index != 3) for index in range(40)]
    assert not any(station.radio.dropped for station in stations)


def test_what_comes_before_the_greetings_waits_for_them():
    air = Air(loss=1)
    console, robot = air.join(), air.join()
    air.wait(1)
    air.loss = 0
    say(air, console, b"first", 0.3)
    assert robot.payloads == [b"first"]


def test_a_lossy_fleet_finishes_its_greetings_unprompted_and_then_falls_silent():
    air = Air(loss=0.3)
    stations = [air.join() for _ in range(9)]
    air.wait(20, step=0.05)
    air.loss = 0
    air.log.clear()
    for station in stations:
        station.radio.send(Kind.STATE, b"")
    air.wait(5, step=0.05)
    assert len(air.log) == 9
    assert [len(station.heard) for station in stations] == [8] * 9


def test_a_start_is_not_heard_again_nor_after_the_stop_that_overtook_it():
    air, console, robot = pair()
    heard = say(air, console, b"start")
    robot.deaf = True
    withheld = say(air, console, b"start")
    robot.deaf = False
    say(air, console, b"stop")
    robot.inbox += [heard, withheld]
    air.wait(2)
    assert (robot.payloads, robot.radio.dropped) == ([b"start", b"stop"], {"replayed": 2})


@pytest.mark.parametrize("seconds", [1.1, 3600, 2**32 * datagram.TICK])
def test_a_start_that_the_robot_never_heard_is_worthless_later(seconds):
    air, console, robot = pair()
    robot.deaf = True
    start = say(air, console, b"start")
    air.wait(seconds, step=seconds / 10)
    robot.deaf = False
    robot.inbox.append(start)
    air.wait(3)
    assert (robot.payloads, robot.radio.dropped) == ([], {"stale": 1})
    say(air, console, b"fresh", 0.5)
    assert robot.payloads == [b"fresh"]


@pytest.mark.parametrize("restarted", ["robot", "console", "robot console"])
def test_a_recording_of_everything_is_worthless_after_a_restart(restarted):
    air, console, robot = pair()
    say(air, console, b"start")
    recording = list(air.log)
    robot.heard.clear()
    robot = air.restart(robot) if "robot" in restarted else robot
    console = air.restart(console) if "console" in restarted else console
    for _ in range(30):
        robot.inbox += recording
        console.inbox += recording
        air.wait(0.1)
    say(air, console, b"fresh")
    assert robot.payloads == [b"fresh"]


def test_holding_back_the_greetings_too_does_not_make_an_old_start_fresh():
    air = Air()
    console = air.join()
    robot = air.join()
    robot.deaf = True
    air.wait(0.5)
    say(air, console, b"start", 1.5)
    robot.inbox += air.log
    air.wait(3)
    assert robot.radio.welcomes
    assert not robot.heard


@pytest.mark.parametrize("seed", range(8))
def test_whatever_is_replayed_lost_or_restarted_all_that_is_heard_is_fresh_and_in_order(seed):
    air, draws = Air(seed, loss=0.3, delay=(0.001, 0.15)), random.Random(seed)
    stations, sent, total = [air.join(rate=1 + 1e-4 * index) for index in (-1, 0, 1)], [], 0
    newest = {}
    for _ in range(1500):
        index = draws.randrange(3)
        if draws.random() < 0.005:
            stations[index] = air.restart(stations[index])
        if draws.random() < 0.02:
            stations[index].deaf = draws.random() < 0.3
        stations[index].radio.send(Kind.STATE, str(len(sent)).encode())
        sent.append(air.time)
        draws.choice(stations).inbox += [draws.choice(air.log), draws.choice(air.log[-60:])]
        for station in stations:
            station.heard.clear()
        air.wait(0.04, step=0.04)
        for place, station in enumerate(stations):
            for heard in station.heard:
                number, total = int(heard.payload), total + 1
                assert air.time - sent[number] - 0.002 <= heard.age <= 1
                assert number > newest.get((place, heard.session), -1)
                newest[place, heard.session] = number
    assert total > 1000


@pytest.mark.parametrize("rate", [1 - 1.9e-4, 1 + 1.9e-4])
def test_drifting_clocks_lose_nothing_in_days_and_need_few_greetings(rate, monkeypatch):
    monkeypatch.setattr(radio, "SESSION", 20_000)
    air = Air()
    console, robot = air.join(rate=rate), air.join()
    for _ in range(200):
        air.wait(0.5, step=0.05)
        say(air, console, b"on", 0)
        air.wait(0.5, step=0.05)
        air.time += 300
    assert len(robot.heard) == 200
    assert len({heard.session for heard in robot.heard}) >= 3
    assert len(air.log) < 400


@pytest.mark.parametrize("paused", [0, 1])
def test_the_link_recovers_after_one_machines_clock_stood_still(paused):
    air, *stations = pair()
    stations[paused].offset -= 0.9
    stations[1 - paused].offset += 60
    for station in stations:
        say(air, station, b"again", 0.9)
    assert [station.payloads for station in stations] == [[b"again"]] * 2


def test_a_link_too_slow_to_prove_anything_is_not_filled_with_greetings():
    air, console, robot = pair(delay=(0.7, 0.7))
    say(air, console, b"late", 60)
    assert not robot.heard
    assert len(air.log) < 140


def test_fuzzed_datagrams_are_all_dropped_and_counted():
    air, console, robot = pair()
    robot.deaf = True
    sound, draws = [say(air, console, bytes(size), 0) for size in (0, 1, 40, 233)] + air.log, random.Random(0)
    fuzzed = [draws.randbytes(size) for size in range(300)]
    while len(fuzzed) < 10_000:
        data = bytearray(draws.choice(sound))
        start = draws.randrange(len(data) + 1)
        data[start : start + draws.choice([0, 1, 1, 8, 300])] = draws.randbytes(draws.choice([0, 1, 1, 8, 300]))
        fuzzed += [bytes(data)] * (data not in sound)
    robot.inbox += fuzzed
    air.wait(2)
    assert not robot.heard
    assert robot.radio.dropped.total() == len(fuzzed)
    assert robot.radio.dropped["oversized"] == sum(len(data) > 250 for data in fuzzed)
    assert robot.radio.dropped["damaged"] == sum(len(data) < 17 for data in fuzzed)


def test_fuzzed_datagrams_with_a_true_tag_do_no_harm():
    air, console, robot = pair()
    draws, own = random.Random(1), datagram.unseal(air.log[1], KEY).session
    for _ in range(3000):
        echo = datagram.ECHO.pack(own, draws.choice([0, 2**32 - 1]), True)
        payload = draws.choice([echo, draws.randbytes(draws.randrange(30))])
        stamp = draws.choice([0, 2**32 - 1, draws.getrandbits(32)])
        robot.inbox.append(
            datagram.seal(Datagram(draws.choice([0, 0, 3, 255]), draws.randrange(400), stamp, payload), KEY)
        )
    air.wait(1)
    say(air, console, b"fresh")
    assert robot.payloads == [b"fresh"]


def test_another_fleet_is_neither_heard_nor_answered():
    air, _, robot = pair()
    air.log.clear()
    say(air, air.join(key=bytes(32)), b"start", 1)
    assert (robot.heard, robot.radio.dropped, len(air.log)) == ([], {"forged": 2}, 2)


def test_a_flood_of_old_sessions_takes_bounded_work_memory_and_air():
    air, console, robot = pair()
    flood = [datagram.seal(Datagram(Kind.BEACON, session, 5, bytes(200)), KEY) for session in range(6400)]
    robot.inbox += flood
    air.log.clear()
    air.wait(0.01)
    assert len(robot.inbox) == len(flood) - radio.TURN
    tracemalloc.start()
    air.wait(1)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 300_000
    assert len(air.log) <= 11
    say(air, console, b"fresh")
    assert robot.payloads == [b"fresh"]


def test_a_burst_cannot_date_datagrams_into_the_future():
    air, console, robot = pair()
    for _ in range(1000):
        console.radio.send(Kind.STATE, b"")
    air.wait(0.1)
    assert (len(robot.heard), console.radio.dropped) == (201, {"unsent": 799})


@pytest.mark.parametrize(
    ("kind", "size", "cause"), [(Kind.GREETING, 0, "kind"), (256, 0, "kind"), (1, 234, "233 bytes")]
)
def test_what_cannot_be_sent_is_refused(kind, size, cause):
    with pytest.raises(UserError, match=cause):
        Air().join().radio.send(kind, bytes(size))
