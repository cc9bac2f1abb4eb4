"""An arena under a rendered camera."""

import pytest

pytest.importorskip("cv2")

from edi_marl_ros.camera.pictures.scene import Card
from edi_marl_ros.camera.vision.layout import Layout, Marker
from edi_marl_ros.hardware.floor.place import Place

LAYOUT = Layout(1.5, 2.0, {"low": Marker(4, 0.045, 0.03), "tall": Marker(5, 0.046, 0.19)})
PLACES = {"low": Place(0.1, -0.3, 2.0), "tall": Place(-0.7, 0.45, -0.6)}


def cards(places=PLACES):
    return [Card(LAYOUT.robots[name], place) for name, place in places.items()]


def near(place, true):
    miss = true.to(place)
    return abs(miss.point) < 0.005 and abs(miss.heading) < 0.05
