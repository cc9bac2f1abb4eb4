"""Bytes and files that release 0.3.0 wrote. A fleet may mix releases, so each must keep its meaning."""

import io
import math
from pathlib import Path

import pytest
from support.air import KEY, Air
from support.team import Team, virtual_fleet

from edi_marl_ros import PoseReceiver
from edi_marl_ros.comm import message, pose_report
from edi_marl_ros.radio.air import datagram, udp
from edi_marl_ros.radio.air.datagram import Echo, Kind
from edi_marl_ros.radio.air.keys import read_key
from edi_marl_ros.radio.air.radio import Heard
from edi_marl_ros.radio.team.beacon import Permit
from edi_marl_ros.radio.team.packing import Packing
from edi_marl_ros.radio.team.report import Report, read_report

KEY_FILE = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f\n"


def test_the_kinds_keep_their_numbers():
    assert [Kind.GREETING, Kind.STATE, Kind.POSE, Kind.BEACON, Kind.REPORT] == [0, 1, 2, 3, 4]


def test_a_key_file_and_the_key_of_its_rehearsals(tmp_path, monkeypatch):
    (tmp_path / "fleet.key").write_text(KEY_FILE)
    assert read_key(tmp_path / "fleet.key") == KEY
    medium = Air().join()
    medium.close = lambda: None
    monkeypatch.setattr(udp, "Udp", lambda _: medium)
    medium.inbox.append(bytes.fromhex("00 44332211 10270000 297c77882f9e39fe"))
    with udp.RadioSettings("fleet.key").open(tmp_path, rehearsal=True) as radio:
        radio.receive()
    (echo,) = datagram.read_echoes(medium.air.log[-1][datagram.HEADER.size : -datagram.TAG])
    assert (echo.session, echo.stamp) == (0x11223344, 10_000)


def test_an_echo():
    data, echoes = bytes.fromhex("44332211 10270000 01"), [Echo(0x11223344, 10_000, True)]
    assert datagram.read_echoes(data) == echoes and datagram.write_echoes(echoes) == data


def test_a_shared_pose():
    data = bytes.fromhex(
        "64a48866 44332211 07000000 983a000000 1ca8ffffff 0038 0034 0000 0030 003c 0049 0028 0034 d4b2"
    )
    report = pose_report.read(data)
    assert report[1:] == pytest.approx((0x11223344, 7, 1.5, -2.25, 0.5, 0.25, 0, 0.125, 1, 10, 0.03125, 0.25))
    assert bytes(report) == data
    receiver = PoseReceiver()
    receiver.receive(data, 100)
    # It turns for a second on a circle of 2 m, and then drives straight for another.
    x = 1.5 + 2 * (math.sin(0.625) - math.sin(0.5)) + 0.25 * math.cos(0.625)
    y = -2.25 - 2 * (math.cos(0.625) - math.cos(0.5)) + 0.25 * math.sin(0.625)
    assert receiver.pose("tb3_0", 102) == pytest.approx((x, y, 0.625))


def test_a_message():
    data, said = bytes.fromhex("387054cc 05000000 0000003f 000080be"), message.Message("predator_0", 5, (0.5, -0.25))
    assert message.read(data, {0xCC547038: "predator_0"}, 2) == said and bytes(said) == data


def test_a_message_with_promises():
    data = bytes.fromhex(
        "82 0000003f 000080be 0000403f 0000003e 0b0000 160000 210000 2c0000 370000 0040 0080 3513 35f3"
    )
    values = (0.5, -0.25, 0.75, 0.125, 11, 22, 33, 1, 44, 55, math.pi / 2, math.pi, 0.3, -0.2)
    packing = Packing(robots=3, payload=4, reach=2.0)
    assert packing.unpack(data) == (2, pytest.approx(values, abs=2e-4)) and packing.pack(2, values) == data


def test_a_beacon_with_the_digest_of_its_model_and_fleet():
    team = Team(virtual_fleet(["a", "b", "c"], 1.5), model=str(Path(__file__).parents[1] / "format_1/model.npz"))
    permit = Permit(team.plan.digest)
    permit.hear(Heard(Kind.BEACON, bytes.fromhex("70c79a78 09000000 00002040"), 1, 0.0), 100)
    assert (permit.phase(100), permit.run, permit.began) == ("playing", 9, 97.5)


def test_a_report():
    data, report = bytes.fromhex("6887708d 0000003f 000080be 73746f70706564"), Report("ada", 0.5, -0.25, "stopped")
    assert read_report(data, {0x8D708768: "ada"}) == report and bytes(report) == data


def test_the_columns_of_the_consoles_record():
    Team(virtual_fleet(["a", "b"], 1.5), log=(log := io.StringIO()), model="deliver")
    assert log.getvalue() == "seconds,robot,x,y,age,messages,standing\r\n"
