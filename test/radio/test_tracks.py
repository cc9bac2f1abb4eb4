import math

import numpy as np
import pytest

from edi_marl_ros.errors import UserError
from edi_marl_ros.radio.tracks.files import read_tracks

TRACK = [[0, 1.5, -2, 0], [0.5, 1.75, -2, math.pi / 2]]
EPOCH = 1_800_000_000
ROSTOPIC = ",".join(f"field.pose.{part}" for part in ("position.x", "position.y", "orientation.z", "orientation.w"))


def read(tmp_path, text):
    (path := tmp_path / "track.csv").write_bytes(text.encode())
    return read_tracks(path)


@pytest.mark.parametrize(
    "text",
    [
        "time,x,y,heading\n0,1.5,-2,0\n0.5,1.75,-2,1.5708\n",
        '\ufeffRun 3\r\n\r\n"Yaw (°)"; X [mm] ;Y_cm;Time (ms);note\r\n'
        '90;1750;-200;500;"a;b"\r\n;;;;\r\n0;1500,0;-200;0;\r\n',
        "__time,/odom/pose/pose/position/x,/odom/pose/pose/position/y,/odom/twist/twist/linear/x,/odom/yaw\n"
        "0,1.5,-2,9,0\n0.5,1.75,-2,9,1.5708",
        "time,robot,x,y,heading\n-,,-,-,-\n0,robot,1.5,-2,0\n0.5,robot,1.75,-2,1.5708\n",
        "0 1.5  -2 0\n0.25 nan nan nan\n5e-1 1.75 -2 1.5708",
        "# timestamp tx ty tz qx qy qz qw\n0 1.5 -2 0 0 0 0 1\n0.5 1.75 -2 0 0 0 0.7071 0.7071",
        "# a TUM file\n0\t1.5\t-2\t0\t0\t0\t0\t1\n0.5\t1.75\t-2\t0\t0\t0\t0.7071\t0.7071",
        f"%time,{ROSTOPIC}\n{EPOCH}000000000,1.5,-2,0,1\n{EPOCH}500000000,1.75,-2,0.7071,0.7071",
        ",t,x,y,theta\n0,2027-01-02 10:00:00,1.5,-2,0\n1,2027-01-02 10:00:00.2,,,\n"
        "2,2027-01-02T10:00:00.5Z,1.75,-2,1.5708",
    ],
)
def test_tables_as_people_save_them_give_the_same_track(tmp_path, text):
    (track,) = read(tmp_path, text).values()
    np.testing.assert_allclose(track - [track[0, 0], 0, 0, 0], TRACK, atol=1e-4)


def test_several_robots_come_from_a_column_or_an_archive(tmp_path):
    table = read(tmp_path, "robot,t,x,y\na,0,1,2\nb,0,3,4\na,1,1,2\nb,1,5,6")
    np.savez(path := tmp_path / "team.npz", **table)
    for tracks in (table, read_tracks(path)):
        assert {name: track.tolist() for name, track in tracks.items()} == {
            "a": [[0, 1, 2, 0], [1, 1, 2, 0]],
            "b": [[0, 3, 4, 0], [1, 5, 6, 0]],
        }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no line of titles"),
        ("x,y,z\n1,2,3\n2,3,4", "no line of titles"),
        ("t,x,y\n", "from 2 to 1,000,000 poses"),
        ("t,x,y\n0,,2\n1,,2", "x holds no number"),
        ("t,x,y\n0,1,2", "two different times"),
        ("t,x,y\n0,1,2\n1,one,2", "line 3: x must be a number, not 'one'"),
        ("t,x,y\n0,1,5,2\n1,1,5,2", "line 2 has 4 values under 3 titles"),
        ("t,x,y\n0,1,2\n50,1,2", r"time \(ms\)"),
        ("t,x,y,yaw\n0,1,2,90\n0.05,1,2,91", r"heading \(deg\)"),
        ("t,x,y\n0,1,2\n0,5,5\n1,1,2\n1,5,5", "add a column `robot`"),
        ("t,a/position/x,b/position/x,y\n0,1,2,3", "could be x"),
    ],
)
def test_what_is_ambiguous_or_broken_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(UserError, match=f"track.csv: .*{cause}"):
        read(tmp_path, text)
