"""The doctor's findings about a camera's pictures, in words and drawn on the last picture."""

import math
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from edi_marl_ros import files
from edi_marl_ros.camera.vision.detection import detect
from edi_marl_ros.camera.vision.layout import CORNERS, Layout
from edi_marl_ros.camera.vision.tracking import Tracker
from edi_marl_ros.camera.vision.trust import PROOF
from edi_marl_ros.errors import Finding

MIN_SHARE = 0.9
"""The share of the pictures in which a robot must be found."""
MIN_PIXELS = 12
"""The least side of a robot's marker, where the arena is farthest from the camera."""
GOOD, BAD = (0, 220, 90), (255, 70, 70)
FONT = cv2.FONT_HERSHEY_SIMPLEX


def examine(layout: Layout, frames: Iterable[tuple[np.ndarray, float]], path: Path) -> list[Finding]:
    """Track through some grey pictures with their times, and save the last at `path` with what was found."""
    tracker, troubles = Tracker(layout), []
    for picture, time in frames:
        places = tracker.track(picture, time)
        troubles.append(tracker.troubles)
    troubles = troubles[PROOF - 1 :] or troubles
    findings = list(_check_view(tracker, picture))
    for name in layout.robots if tracker.view else ():
        reasons = Counter(filter(None, (trouble.get(name) or trouble.get("camera") for trouble in troubles)))
        share = 1 - reasons.total() / len(troubles)
        ok = share >= MIN_SHARE and name in places
        advice = "" if ok else f"; {reasons.most_common(1)[0][0]}"
        findings.append((ok, f"{name}: found in {share:.0%} of the pictures{advice}"))
    with files.replacing(path) as scratch:
        Image.fromarray(_drawn(tracker, picture, findings)).save(scratch, "PNG")
    return [*findings, (True, f"camera: {path} shows what was found")]


def _check_view(tracker: Tracker, picture: np.ndarray) -> Iterator[Finding]:
    layout, view = tracker.layout, tracker.view
    if not view:
        mirrored = len(detect(cv2.flip(picture, 1), layout.numbers)) > len(tracker.found)
        trouble = "the picture is mirrored; switch that off in the camera" if mirrored else tracker.survey.trouble
        yield False, f"camera: {trouble}"
        return
    yield True, f"camera: {picture.shape[1]} by {picture.shape[0]} pixels, tilted by {view.tilt:.0f} degrees"
    corners = np.array([found.centre for found in tracker.found if found.number < len(CORNERS)])
    pixel = max(abs(view.lift(corners + step) - view.lift(corners)).max() for step in np.eye(2))
    side = math.floor(min(marker.size for marker in layout.robots.values()) / pixel)
    advice = "" if side >= MIN_PIXELS else "; let the arena fill the picture, or raise its resolution or marker_size"
    yield side >= MIN_PIXELS, f"camera: the smallest marker has {side} pixels a side ({MIN_PIXELS} are needed){advice}"
    rows, columns = picture.shape
    rim = np.concatenate(
        [np.argwhere(np.ones((2, rows))) * (columns - 1, 1), np.argwhere(np.ones((columns, 2))) * (1, rows - 1)]
    )
    edges = [(view.lift(rim, marker.height), marker.size) for marker in layout.robots.values()]
    room = min(np.maximum(abs(at.real), abs(at.imag)).min() - size for at, size in edges) - layout.arena / 2
    advice = "" if room > 0 else "; raise or turn the camera, or make the arena smaller"
    yield room > 0, f"camera: robots stay in the picture up to {room:.2f} m beyond the arena{advice}"


def _drawn(tracker: Tracker, picture: np.ndarray, findings: list[Finding]) -> np.ndarray:
    canvas = cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB)
    names = {marker.number: name for name, marker in tracker.layout.robots.items()}
    for found in tracker.found:
        name = names.get(found.number, f"corner {found.number}")
        colour = BAD if name in tracker.troubles or not tracker.view else GOOD
        cv2.polylines(canvas, [found.outline.round().astype(np.int32)], True, colour, 1, cv2.LINE_AA)
        if found.number in names:
            ahead = found.centre + 4 * (found.outline[:2].mean(0) - found.centre)
            cv2.arrowedLine(canvas, _pixel(found.centre), _pixel(ahead), colour, 1, cv2.LINE_AA, tipLength=0.25)
        (width, height), _ = cv2.getTextSize(name, FONT, 0.5, 1)
        corner = found.centre + np.array([found.side, found.side / 2 + height])
        cv2.rectangle(
            canvas,
            _pixel(corner + 4 * np.array([-1, 1])),
            _pixel(corner + np.array([width, -height - 2])),
            (0, 0, 0),
            -1,
        )
        cv2.putText(canvas, name, _pixel(corner), FONT, 0.5, colour, 1, cv2.LINE_AA)
    lines = [(ok, line) for ok, text in findings for line in textwrap.wrap(text, canvas.shape[1] // 10)]
    footer = np.zeros((24 * len(lines) + 10, *canvas.shape[1:]), np.uint8)
    for row, (ok, line) in enumerate(lines, 1):
        cv2.putText(footer, line, (10, 24 * row), FONT, 0.55, GOOD if ok else BAD, 1, cv2.LINE_AA)
    return np.vstack([canvas, footer])


def _pixel(point: np.ndarray) -> tuple[int, int]:
    return round(point[0]), round(point[1])
