"""How the team's size changes training time, the worth of talking (G) and messages.

python benchmarks/scaling.py --updates 4000

Each size trains tag4's recipe, and the same in silence. Both teams play both prey.
"""

import os
from argparse import ArgumentParser

import numpy as np

from edi_marl_ros import Trial
from edi_marl_ros.learn.pipeline import train_seeds
from edi_marl_ros.learn.recipe_file import load_recipe
from edi_marl_ros.play.evaluate import scores
from edi_marl_ros.play.statistics import over_episodes

MESSAGES_A_ROBOT = 11


def main() -> None:
    """Print a row for each size."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=4000)
    parser.add_argument("--predators", type=int, nargs="+", default=[2, 4, 8, 16])
    arguments = parser.parse_args()
    print("| Predators | Processor s to train | G | Learned less always | Messages a robot |")
    for n in arguments.predators:
        size = {"game.predators": n, "updates": arguments.updates, "candidates": 1, "optimiser.worlds": 512 // n}
        fit = {"budget": MESSAGES_A_ROBOT * n, "critic_updates": 500, "samples": 200_000, "calibration_episodes": 200}
        began = sum(os.times()[:4])  # It counts the processes that calibrate too.
        (team,) = train_seeds(load_recipe("tag4", size | {f"trigger.{key}": value for key, value in fit.items()}), [0])
        seconds = sum(os.times()[:4]) - began
        quiet = {"talking.rule": "never", "lrrl.kernel": "none", "trigger": "none"}
        (silent,) = train_seeds(load_recipe("tag4", size | quiet), [0])
        learned, always, never = (scores(m, Trial(300), [team, silent]) for m in (team, team.using("always"), silent))
        gap, loss = (
            over_episodes(a["thesis_score"] - b["thesis_score"]) for a, b in ((always, never), (learned, always))
        )
        print(f"| {n} | {seconds:.0f} | {gap} | {loss} | {np.mean(learned['messages']) / n:.1f} |", flush=True)


if __name__ == "__main__":
    main()
