"""How much of its `diffdrive` score a model keeps on rigid bodies. The figures are MuJoCo's, not Webots'.

python benchmarks/webots_score.py tag tag_mpc --episodes 300
"""

import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path

import numpy as np

from edi_marl_ros import Trial
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.play.evaluate import scores

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
from support.graph import free_domain
from support.webots.session import ONE_TICK, play


def interval(values: np.ndarray) -> str:
    """Return a mean and the half-width of its 95% interval."""
    return f"{values.mean():.1f} ± {1.96 * values.std(ddof=1) / values.size**0.5:.1f}"


def main() -> None:
    """Play each model through the real nodes and plugins, and print a Markdown table."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", metavar="MODEL")
    parser.add_argument("--prey", default="", metavar="MODEL", help="default: each model's own")
    parser.add_argument("--robot", default="elisa3", help="as in the launch file")
    parser.add_argument("--episodes", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print("| Model | Motion | `thesis_score` | Kept | Tags | Messages | Worst tilt |\n" + "| --- " * 7 + "|")
    for name in arguments.models:
        match = Match(name, arguments.prey, episodes=arguments.episodes, seed=arguments.seed)
        ideal = scores(match.load(), Trial(4000, arguments.seed))
        rows = [("`diffdrive`", ideal["thesis_score"], ideal["tags"], ideal["messages"], "")]
        for motion, delay in (("MuJoCo", 0), ("MuJoCo, commands 65 ms late", ONE_TICK)):
            with tempfile.TemporaryDirectory() as folder, free_domain():
                run, engine = play(Path(folder), match, arguments.robot, delay)
                score, _, tags, messages = np.array([played.score for played in run.episodes()], float).T
            rows.append((motion, score, tags, messages, f"{engine.worst_tilt:.0f}°"))
        for motion, score, tags, messages, tilt in rows:
            kept = f"{score.mean() / ideal['thesis_score'].mean():.0%}" if ideal["thesis_score"].mean() > 0 else ""
            cells = (f"`{name}`", motion, interval(score), kept, f"{tags.mean():.1f}", f"{messages.mean():.1f}", tilt)
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
