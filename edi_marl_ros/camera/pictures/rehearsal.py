"""The camera of a rehearsal: rendered pictures of the emulated robots."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from edi_marl_ros.camera.pictures.feeds import Feed, Frame
from edi_marl_ros.camera.pictures.scene import Card, Scene, Webcam
from edi_marl_ros.camera.vision.layout import Layout
from edi_marl_ros.hardware.devices.topics import Sighting, mocap
from edi_marl_ros.hardware.floor.place import Place
from edi_marl_ros.hardware.setup.fleet import Fleet
from edi_marl_ros.nodes.graph.topics import Bus


def photographer(fleet: Fleet) -> Callable[[Mapping[str, Place]], np.ndarray]:
    """Return a function from the places of a fleet's markers in the arena to a picture of them."""
    layout = Layout.of(fleet)
    assert fleet.camera
    scene = Scene(layout, Webcam(fleet.camera.height, fill=0.9, resolution=fleet.camera.resolution))
    return lambda places: scene.picture(Card(layout.robots[name], place) for name, place in places.items())


def rehearse(bus: Bus, wait: Callable[[], None], fleet: Fleet) -> Feed:
    """Give a picture whenever the emulator has told where all of its markers are."""
    photograph, names = photographer(fleet), list(Layout.of(fleet).robots)
    news: dict[str, Sighting] = {}
    for name in names:
        bus.listen(mocap(fleet.marker_topic(name), fleet.arena), partial(news.__setitem__, name))
    while True:
        if len(news) < len(names):
            wait()
            yield None
        else:
            places = {name: fleet.arena.frame.to(seen.place) for name, seen in news.items()}
            frame = Frame(photograph(places), min(seen.time for seen in news.values()))
            news.clear()
            yield frame
