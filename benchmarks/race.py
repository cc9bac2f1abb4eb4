"""How long a learner takes until its `deliver` team makes 24 deliveries a robot. docs/speed.md has the method.

python benchmarks/race.py ours       # our PPO from a random policy, tuned for this race
PYTHON benchmarks/race.py mappo      # BenchMARL's MAPPO, tuned alike, in a Python that has it and this package

With --untuned, each has its shipped settings. --set changes any key of our recipe or of BenchMARL's experiment.

Each trains on one thread. The clock is the processor's, starts after the imports, and stops while a team is scored.
"""

import time
from argparse import ArgumentParser
from collections.abc import Callable
from importlib import import_module
from typing import Any

import torch

import edi_marl_ros as edi
from edi_marl_ros import config
from edi_marl_ros.cli import options
from edi_marl_ros.learn.pipeline import new_trainer, rounds
from edi_marl_ros.learn.recipe_file import load_recipe

GOAL, TRIAL = 24, edi.Trial(episodes=8, seed=1)
TUNED = {
    "optimiser": {"worlds": 32, "round_updates": 12, "batch": 256, "learning_rate": 0.01},
    "ppo": {"horizon": 6, "reach": 0.2, "trace": 0.3, "frame": "none"},
    "exploration.start": 0.4,
    "talking.rule": "always",
    "flaws.loss": 0,
}
"""Changes to the recipe `deliver`. Without a frame, a new policy does not begin by heading for its goal."""


def train(changes: dict[str, Any], seed: int, judge: Callable[[edi.Model], None]) -> None:
    """Train by the recipe `deliver`, and show the team before training and after each round."""
    trainer = new_trainer(load_recipe("deliver", changes), [seed], "cpu")
    judge(trainer.model(0))
    for _ in rounds(trainer):
        judge(trainer.model(0))


def main() -> None:
    """Print the deliveries against the time, until the goal or the limit is reached."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("learner", choices=("ours", "mappo"))
    parser.add_argument("--seconds", type=float, default=60, help="of training, after which it gives up")
    parser.add_argument("--untuned", action="store_true")
    options.add_changes(parser)
    options.add_seed(parser)
    arguments = parser.parse_args()
    learner = import_module(__name__ if arguments.learner == "ours" else "race_mappo")
    changes = ({} if arguments.untuned else config.dotted(learner.TUNED)) | options.changes(arguments)
    began, due = time.process_time(), 0.0

    def judge(model: edi.Model) -> None:
        """Score a team whenever training has taken a fifth longer."""
        nonlocal began, due
        if (seconds := time.process_time() - began) >= due:
            deliveries, due = edi.evaluate(model, TRIAL)["deliveries"], min(1.2 * seconds, arguments.seconds)
            print(f"{seconds:.2f} s: {deliveries:.1f} deliveries", flush=True)
            if deliveries >= GOAL or seconds >= arguments.seconds:
                raise SystemExit
        began = time.process_time() - seconds

    torch.set_num_threads(1)
    learner.train(changes, arguments.seed, judge)


if __name__ == "__main__":
    main()
