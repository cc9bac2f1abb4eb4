"""The tracker's accuracy and speed on rendered 720p video of a 1.5 m arena. Needs no ROS."""

import argparse
import time
from collections.abc import Iterator

import cv2
import numpy as np

from edi_marl_ros.camera.pictures.scene import Card, Scene, Webcam
from edi_marl_ros.camera.vision.layout import Layout, Marker
from edi_marl_ros.camera.vision.tracking import Tracker
from edi_marl_ros.camera.vision.trust import PROOF
from edi_marl_ros.hardware.floor.place import Place

ARENA, RATE, EXPOSURE = 1.5, 30, 0.01
ROBOTS = {f"robot_{n}": Marker(4 + n, *kind) for n, kind in enumerate([(0.045, 0.03), (0.046, 0.045)] * 3)}
"""Three Elisa-3s and three e-pucks."""


def webcam(random: np.random.Generator) -> Webcam:
    """Draw a camera and a room."""
    draw = random.uniform
    return Webcam(
        height=draw(1.6, 2.6),
        tilt=draw(0, 20),
        bearing=draw(0, 360),
        roll=draw(-4, 4),
        fill=draw(0.9, 0.96),
        distortion=(k1 := draw(-0.2, 0.08), -k1 * draw(0, 0.5), draw(-0.001, 0.001), draw(-0.001, 0.001)),
        off_centre=(draw(-12, 12), draw(-12, 12)),
        blur=draw(0.5, 1.0),
        noise=draw(2, 5),
        shade=draw(0.25, 0.6),
        floor=draw(0.08, 0.7),
    )


def drive(random: np.random.Generator, frames: int) -> Iterator[dict[str, Card]]:
    """Drive each robot along an arc, from anywhere in the arena and clear of the others."""
    while True:
        starts = random.uniform(-1, 1, (len(ROBOTS), 3)) * (ARENA / 2, ARENA / 2, np.pi)
        speeds = random.uniform((0, 0, -3), (0.3, 0, 3), (len(ROBOTS), 3))
        tracks = [[Place(*start) for start in starts]]
        for _ in range(frames - 1):
            tracks.append([at.then(Place(*speed / RATE)) for at, speed in zip(tracks[-1], speeds, strict=True)])
        points = np.array([[at.point for at in places] for places in tracks])
        gaps = abs(points[:, None] - points[..., None]) + np.eye(len(ROBOTS))
        if gaps.min() > 0.08 and max(abs(points.real).max(), abs(points.imag).max()) < ARENA / 2 + 0.03:
            break
    for places in tracks:
        cards = zip(ROBOTS, places, speeds, strict=True)
        yield {name: Card(ROBOTS[name], at, Place(*speed * EXPOSURE)) for name, at, speed in cards}


def measure(seed: int, frames: int, misplaced: float) -> tuple[list[tuple[float, float]], list[float]]:
    """Return one scene's errors in mm and degrees, and the processor's seconds to decode and track each frame."""
    random = np.random.default_rng(seed)
    camera = webcam(random)
    layout = Layout(ARENA, camera.height + random.uniform(-0.05, 0.05), ROBOTS)
    scene, tracker, errors, costs = Scene(layout, camera, seed, misplaced), Tracker(layout), [], []
    for frame, cards in enumerate([{}, *drive(random, frames)]):
        colour = cv2.cvtColor(scene.picture(cards.values()), cv2.COLOR_GRAY2BGR)
        jpeg = cv2.imencode(".jpg", colour, [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
        began = time.process_time()
        places = tracker.track(cv2.cvtColor(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), cv2.COLOR_BGR2GRAY), frame / RATE)
        costs.append(time.process_time() - began)
        misses = [cards[name].place.to(place) for name, place in places.items()]
        errors += [(1000 * abs(miss.point), abs(np.degrees(miss.heading))) for miss in misses]
    return errors, costs


def main() -> None:
    """Print the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1000, help="the first scene; those below 1000 served for tuning")
    parser.add_argument("--scenes", type=int, default=60)
    parser.add_argument("--frames", type=int, default=20, help="of each scene")
    parser.add_argument("--misplaced", type=float, default=0.001, help="s.d. of the corners' places, in metres")
    given = parser.parse_args()
    cv2.setNumThreads(1)
    scenes = [measure(given.seed + scene, given.frames, given.misplaced) for scene in range(given.scenes)]
    errors, costs = (np.array([value for scene in scenes for value in scene[part]]) for part in (0, 1))
    due = given.scenes * (given.frames - PROOF + 1) * len(ROBOTS)
    print(f"OpenCV {cv2.__version__}: {len(errors):,} poses of {due:,} ({len(errors) / due:.1%})")
    print(f"scenes with no pose: {sum(not errors for errors, _ in scenes)}")
    for name, values in (("mm", errors[:, 0]), ("degrees", errors[:, 1]), ("ms a frame", 1000 * costs)):
        median, high, worst = np.percentile(values, [50, 99, 100])
        print(f"{name}: median {median:.2f}, 99th percentile {high:.2f}, worst {worst:.2f}")
    print(f"{1 / costs.mean():.0f} frames a second of one core")


if __name__ == "__main__":
    main()
