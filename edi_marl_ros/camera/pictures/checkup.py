"""`edi-marl doctor --fleet`, for a fleet with a camera."""

import time
from itertools import islice, takewhile
from pathlib import Path

from edi_marl_ros import files
from edi_marl_ros.camera.pictures.feeds import RATE, Frame, open_feed
from edi_marl_ros.camera.pictures.findings import examine
from edi_marl_ros.camera.pictures.rehearsal import photographer
from edi_marl_ros.camera.vision.layout import Layout
from edi_marl_ros.errors import Finding
from edi_marl_ros.hardware.setup.fleet import load_fleet, locate
from edi_marl_ros.nodes.graph.node import visit

PATIENCE = 15.0
"""Seconds for which to wait for pictures."""
PICTURES = 30


def check_camera(file: str, picture: Path) -> list[Finding]:
    """Look through a fleet's camera for about a second, and save what it saw."""
    files.check_suffix("--picture", picture, ".png")
    layout = Layout.of(fleet := load_fleet(file))
    assert fleet.camera
    if fleet.emulator:
        photograph, places = photographer(fleet), {name: fleet.start(name) for name in layout.robots}
        return examine(layout, (Frame(photograph(places), count / RATE) for count in range(PICTURES)), picture)
    with visit("doctor") as node:
        feed, deadline = open_feed(node, node.turn, fleet.camera, locate(file).parent), time.monotonic() + PATIENCE
        # A camera that has just been opened takes a moment to find its exposure, so only the later half counts.
        frames = list(islice(filter(None, takewhile(lambda _: time.monotonic() < deadline, feed)), 2 * PICTURES))
    if not frames:
        return [(False, f"camera: no picture from {fleet.camera.source}; it must be a file or an `Image` topic in use")]
    return examine(layout, frames[-PICTURES:], picture)
