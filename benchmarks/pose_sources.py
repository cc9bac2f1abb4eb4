"""Score and contacts of `tag` on poses that are late or filmed, through the nodes' own classes in simulated time."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from edi_marl_ros.hardware.setup.camera import Camera
from edi_marl_ros.hardware.setup.fleet import Arena, Fleet
from edi_marl_ros.hardware.setup.member import Member
from edi_marl_ros.nodes.graph.match import Match

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
from support.sights import Lab
from support.webcam import Filming

SOURCES = {
    "prompt": ({}, 0.05),
    "late": ({"rate": 15, "delay": 0.15, "loss": 0.05}, 0.2),
    "webcam": ({"rate": 25, "delay": 0.06}, 0.1),
    "ideal-webcam": ({"rate": 25, "delay": 0.06}, 0.1),
}
"""How poses come, and the `latency` that the fleet file then gives. The ideal webcam gives true poses."""


def main() -> None:
    """Print a line for each source of poses."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=16)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--size", type=float, default=1.5, help="the arena's side in metres")
    parser.add_argument("--speed", type=float, default=0.1, help="the Elisa-3s' limit in m/s")
    parser.add_argument("--sources", nargs="+", choices=SOURCES, default=["prompt", "late"])
    options = parser.parse_args()
    for name in options.sources:
        (source, latency), began = SOURCES[name], time.process_time()
        fleet = _fleet(options.size, options.speed, latency, filmed=name.endswith("webcam"))
        filming = Filming(fleet) if name == "webcam" else None
        with tempfile.TemporaryDirectory() as folder:
            match = Match(episodes=options.episodes, seed=options.seed, output=folder)
            lab = Lab(match, fleet, **source, see=filming)
            episodes = lab.play()
        scores = np.array([played.score["thesis_score"] for played in episodes])
        print(
            f"{name}: thesis_score {scores.mean():.1f} ± {scores.std(ddof=1) / len(scores) ** 0.5:.1f}, "
            f"least gap {1000 * lab.least_gap:.1f} mm, {sum(played.missed > 0 for played in episodes)} broken, "
            f"{time.process_time() - began:.0f} processor s",
            flush=True,
        )
        if filming:
            errors = np.percentile(filming.errors, [50, 99, 100]) * 1000
            print(
                f"{len(filming.errors)} poses from {filming.pictures} pictures; median, 99%, worst mm:", errors.round(1)
            )


def _fleet(size: float, speed: float, latency: float, filmed: bool) -> Fleet:
    names, pose = Match().load().game.names, "camera" if filmed else "/mocap/{}"
    robots = {name: Member("elisa3", pose.format(name), str(number)) for number, name in enumerate(names, 1)}
    return Fleet(robots, Arena(size), speed, latency, camera=Camera(2.1) if filmed else None)


if __name__ == "__main__":
    main()
