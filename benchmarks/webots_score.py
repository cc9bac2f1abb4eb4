"""How much of its `diffdrive` score a model keeps on rigid bodies. The figures are MuJoCo's, not Webots'.

python benchmarks/webots_score.py deliver tag --episodes 20
"""

import sys
import tempfile
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

import numpy as np

from edi_marl_ros import Trial
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.play.evaluate import scores
from edi_marl_ros.webots.world import TIME_STEP

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
from support.webots.session import play


def interval(values: np.ndarray) -> str:
    """Return a mean and the half-width of its 95% interval."""
    return f"{values.mean():.1f} ± {1.96 * values.std(ddof=1) / values.size**0.5:.1f}"


def main() -> None:
    """Play each model through the nodes' loops and the plugins, and print a Markdown table."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", metavar="MODEL")
    parser.add_argument("--prey", default="", metavar="MODEL", help="default: each model's own")
    parser.add_argument("--robot", default="elisa3", help="as in the launch file")
    parser.add_argument("--episodes", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--robots", type=int, help="another team size")
    parser.add_argument("--loss", type=float, default=0.0, help="share of messages that are lost")
    parser.add_argument("--late", type=int, nargs="+", default=[0, 65], metavar="MS", help="delays of the commands")
    arguments = parser.parse_args()
    print("| Model | Motion | Score | Kept | Messages | Nearest centres, mm | Worst tilt |\n" + "| --- " * 7 + "|")
    for name in arguments.models:
        match = Match(name, arguments.prey, arguments.robots, episodes=arguments.episodes, seed=arguments.seed)
        match = replace(match, loss=arguments.loss)
        model = match.load()
        metric, ideal = model.game.task.score, scores(model, Trial(match.episodes, match.seed, match.link))
        rows = [("`diffdrive`", ideal, "", "")]
        for late in arguments.late:
            with tempfile.TemporaryDirectory() as folder:
                run, engine = play(Path(folder), match, arguments.robot, late // TIME_STEP)
                episodes = list(run.episodes())
            own = {key: np.array([played.score[key] for played in episodes]) for key in (metric, "messages")}
            nearest = min(min(played.closest, played.closest_to_prey) for played in episodes)
            motion = f"MuJoCo, commands {late} ms late" if late else "MuJoCo"
            rows.append((motion, own, f"{1000 * nearest:.0f}", f"{engine.worst_tilt:.0f}°"))
        for motion, own, *bodies in rows:
            kept = f"{own[metric].mean() / ideal[metric].mean():.0%}" if ideal[metric].mean() > 0 else ""
            cells = (f"`{name}`", motion, interval(own[metric]), kept, f"{own['messages'].mean():.1f}", *bodies)
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
