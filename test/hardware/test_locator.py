import math

import pytest

from edi_marl_ros.hardware.floor.locator import Marker, Odometer
from edi_marl_ros.hardware.floor.place import Place
from edi_marl_ros.hardware.setup.fleet import Arena
from edi_marl_ros.hardware.setup.member import Member


def test_a_marker_that_freezes_under_a_driven_robot_is_lost_until_it_moves():
    marker, here = Marker(Arena(), Member("elisa3", "/a", "1")), Place(0.1, 0.2, 0.3)
    lost = [
        math.isnan(marker.locate(place, driven, now).x)
        for place, driven, now in [
            (here, False, 0),
            (here, False, 5),
            (here, True, 5.2),
            (here, True, 5.4),
            (here, False, 9),
            (Place(0.1, 0.2001, 0.3), False, 10),
        ]
    ]
    assert lost == [False, False, False, True, True, False]


def test_odometry_may_pass_through_zero_but_not_jump_there():
    odometer = Odometer(Place(0.5, 0, 0))
    assert [odometer.locate(Place(x), True, 0).x for x in (0, 0.02, 0, 0.3)] == pytest.approx([0.5, 0.52, 0.5, 0.8])
    assert all(math.isnan(odometer.locate(Place(x), True, 0).x) for x in (0, 0.01, 0.3))
