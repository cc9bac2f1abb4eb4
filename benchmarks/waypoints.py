"""Score and collisions with the supervisor's waypoints and with onboard ones: `python benchmarks/waypoints.py`.

Both play the same seeded episodes on the embedded graph. Its robots pass through each other, so a collision is an
episode in which two Elisa-3 bodies overlap at any tick. The robots start clear of each other.
"""

import argparse
import tempfile

import numpy as np

from edi_marl_ros.game.body import load_body
from edi_marl_ros.nodes import processes
from edi_marl_ros.nodes.match import Match
from edi_marl_ros.play import runs


def measure(model: str, waypoints: str, episodes: int) -> np.ndarray:
    """Return each episode's score, messages and whether it had a collision, as rows."""
    radius = load_body("elisa3").radius
    with tempfile.TemporaryDirectory() as folder:
        match = Match(model, episodes=episodes, output=folder, waypoints=waypoints, radius=radius)
        with processes.claim(), processes.Running(processes.embedded(match), quiet=True) as graph:
            graph.wait(np.inf)
        played = runs.read(folder).episodes()
        return np.array([(p.score.thesis_score, p.score.messages, 100 * (p.closest < 2 * radius)) for p in played]).T


def main() -> None:
    """Print means with 95% intervals, and their paired differences."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="tag")
    parser.add_argument("--episodes", type=int, default=500)
    arguments = parser.parse_args()
    processes.localhost()
    results = {mode: measure(arguments.model, mode, arguments.episodes) for mode in ("supervisor", "onboard")}
    results["difference"] = results["onboard"] - results["supervisor"]
    print("| Waypoints | thesis_score | Messages | Episodes with a collision, % |\n| --- | --- | --- | --- |")
    for name, rows in results.items():
        cells = [f"{row.mean():.1f} ± {1.96 * row.std(ddof=1) / len(row) ** 0.5:.1f}" for row in rows]
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
