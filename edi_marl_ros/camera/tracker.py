"""The `tracker` node: a fleet's camera as a motion capture."""

import time

import cv2

from edi_marl_ros.camera.pictures.feeds import Frame, open_feed
from edi_marl_ros.camera.pictures.rehearsal import rehearse
from edi_marl_ros.camera.vision.layout import Layout
from edi_marl_ros.camera.vision.tracking import Tracker
from edi_marl_ros.hardware.devices.topics import Sighting, mocap
from edi_marl_ros.hardware.setup.fleet import Part, locate
from edi_marl_ros.nodes.graph.node import PlainNode, serve

PATIENCE = 1.0
"""Seconds for which a trouble must last before it is told."""


class TrackerNode(PlainNode):
    """Publishes `/tracker/<robot>/pose`, in real metres, for each robot that it is sure of."""

    def __init__(self) -> None:
        super().__init__("tracker", clock=True)
        cv2.setNumThreads(1)
        part = self.settings(Part)
        fleet, names = part.load()
        self._tracker, self._arena = Tracker(Layout.of(fleet)), fleet.arena.frame
        names = [name for name in names if fleet.robots[name].on_camera]
        self._show = {name: self.sender(mocap(fleet.source(name), fleet.arena)) for name in names}
        self._since: dict[str, float] = {}
        assert fleet.camera
        self._silence = {"camera": f"no picture comes from {fleet.camera.source}"}
        folder, turn = locate(part.fleet).parent, super().turn
        self._feed = rehearse(self, turn, fleet) if fleet.emulator else open_feed(self, turn, fleet.camera, folder)

    def turn(self, timeout: float = 0.1) -> None:
        """Wait briefly for the next picture and publish what it shows. The end of a video ends the node."""
        super().turn(0)
        try:
            frame = next(self._feed)
        except StopIteration:
            self.done = True
        else:
            self._tell(self._track(frame) if frame else self._silence)

    def _track(self, frame: Frame) -> dict[str, str]:
        for name, place in self._tracker.track(*frame).items():
            if name in self._show:
                self._show[name](Sighting(frame.time, self._arena.then(place)))
        return self._tracker.troubles

    def _tell(self, troubles: dict[str, str]) -> None:
        """Say each trouble once, when it has lasted."""
        now = time.monotonic()
        self._since = {name: self._since.get(name, now) for name in troubles}
        for name, since in self._since.items():
            if now - since > PATIENCE:
                self.say(f"{name}: {troubles[name]}")
                self._since[name] = float("inf")


if __name__ == "__main__":
    serve(TrackerNode)
