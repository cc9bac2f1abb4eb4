"""A fleet's camera for a `Lab`."""

from edi_marl_ros.camera.pictures.rehearsal import photographer
from edi_marl_ros.camera.vision.layout import Layout
from edi_marl_ros.camera.vision.tracking import Tracker


class Filming:
    """Renders the true places and returns those that the tracker reads from the picture."""

    def __init__(self, fleet):
        self._photograph, self._tracker = photographer(fleet), Tracker(Layout.of(fleet))
        self.pictures, self.errors = 0, []

    def __call__(self, places, time):
        seen = self._tracker.track(self._photograph(places), time)
        self.pictures += 1
        self.errors += [abs(place.point - places[name].point) for name, place in seen.items()]
        return seen
