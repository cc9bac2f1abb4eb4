import math

import pytest

from edi_marl_ros.hardware.floor.locator import Odometer
from edi_marl_ros.hardware.floor.place import Place


def test_odometry_may_pass_through_zero_but_not_jump_there():
    odometer = Odometer(Place(0.5, 0, 0))
    assert [odometer.locate(Place(x), 0).x for x in (0, 0.02, 0, 0.3)] == pytest.approx([0.5, 0.52, 0.5, 0.8])
    assert all(math.isnan(odometer.locate(Place(x), 0).x) for x in (0, 0.01, 0.3))


def test_a_bridge_that_restarts_near_the_start_is_noticed_too():
    odometer = Odometer(Place())
    assert odometer.locate(Place(), 0) == Place() != odometer.locate(Place(0.03, 0, 0.5), 0.1)
    assert math.isnan(odometer.locate(Place(), 1.5).x)
