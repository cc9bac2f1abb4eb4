"""Score and collisions with the supervisor's waypoints and with onboard ones: `python benchmarks/waypoints.py`.

Both play the same seeded episodes in lock-step, with the nodes' classes on the tests' in-process bus. Robots pass
through each other there, so a collision is two Elisa-3 bodies overlapping at any tick. They start clear of each other.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

from edi_marl_ros.motion.body import load_body
from edi_marl_ros.nodes.graph.match import Match

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
from support.bus import Graph

COLUMNS = ("Waypoints", "`thesis_score`", "Messages", "Teammates collide, % of episodes", "A predator hits the prey, %")


def measure(model: str, waypoints: str, episodes: int) -> np.ndarray:
    """Return a row of each episode's figures for each column."""
    radius = load_body("elisa3").radius
    with tempfile.TemporaryDirectory() as folder:
        run = Graph(Match(model, episodes=episodes, output=folder, waypoints=waypoints, radius=radius)).shuffle()
        figures = [(p.score["thesis_score"], p.score["messages"], p.closest, p.closest_to_prey) for p in run.episodes()]
    rows = np.array(figures).T
    rows[2:] = 100 * (rows[2:] < 2 * radius)
    return rows


def main() -> None:
    """Print means with 95% intervals, and their paired differences."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="tag")
    parser.add_argument("--episodes", type=int, default=400)
    arguments = parser.parse_args()
    results = {mode: measure(arguments.model, mode, arguments.episodes) for mode in ("supervisor", "onboard")}
    results["difference"] = results["onboard"] - results["supervisor"]
    print(f"| {' | '.join(COLUMNS)} |\n|{' --- |' * len(COLUMNS)}")
    for name, rows in results.items():
        cells = [f"{row.mean():.1f} ± {1.96 * row.std(ddof=1) / len(row) ** 0.5:.1f}" for row in rows]
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
