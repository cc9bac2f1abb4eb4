import pytest
from support.bus import Port
from support.lab import mixed_fleet, save_fleet

from edi_marl_ros.hardware.emulator import Floor
from edi_marl_ros.hardware.floor.place import Place
from edi_marl_ros.hardware.setup.fleet import load_fleet


def test_each_contact_is_reported_once(domain, tmp_path):
    entries, port = mixed_fleet(domain), Port(None, 0)
    for robot, x in zip(entries["robots"].values(), (-0.3, 0.3, 0), strict=True):
        robot |= {"pose": "odometry", "marker": [0, 0, 0], "start": [x, 0, 0]}
    fleet = load_fleet(save_fleet(entries, tmp_path))
    with Floor(port, fleet, fleet.names) as floor:
        for x in (0.24, 0.25, 0.26, 0.0, -0.23, -0.24):
            floor.robots["prey"].start = Place(x)
            floor.film()
    assert port.said == ["contact 1: predator_1 and prey touch", "contact 2: predator_0 and prey touch"]
    assert floor.least_gap == pytest.approx(0.04 - 0.054)
