"""What talk is worth in hunt, over five seeds. Seed 0 is the shipped model, and the others are its panel.

python benchmarks/hunt.py --out runs/hunt

Every team plays the prey of the other seeds, of talking and of silent teams alike.
"""

from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from robustness import mean_of_seeds

import edi_marl_ros as edi
from edi_marl_ros.learn.pipeline import train_seeds
from edi_marl_ros.learn.recipe_file import load_recipe
from edi_marl_ros.learn.refit import fit_trigger
from edi_marl_ros.play.calibrate import calibrate, simple_rules

SEEDS, BUDGET = range(5), 18
FIT = {"critic_updates": 4000, "samples": 400_000, "updates": 3000, "practice": 25, "calibration_episodes": 500}
PERIODS = (1, 3, 4, 5, 7)
"""Of `seeing`, the best simple rule. It takes whole steps, and 7 meets the budget."""


def trained(out: Path, name: str, changes: dict[str, object]) -> list[edi.Model]:
    """Return every seed's team, training them if the folder lacks one."""
    paths = [out / f"{name}_{seed}.npz" for seed in SEEDS]
    if not all(path.is_file() for path in paths):
        for path, model in zip(paths, train_seeds(load_recipe("hunt", changes), SEEDS), strict=True):
            edi.save(model, path)
    return [edi.load(path) for path in paths]


def fitted(path: Path, model: edi.Model, seed: int) -> edi.Model:
    """Return the team with a fitted trigger, as `edi-marl fit-trigger` gives it."""
    if not path.is_file():
        changes = {f"trigger.{key}": value for key, value in FIT.items()} | {"trigger.budget": BUDGET}
        recipe = load_recipe("fit", changes | {"networks.critic": [96, 96]})
        edi.save(fit_trigger(model, recipe, edi.Trial(seed=seed)), path)
    return edi.load(path)


def measure(team: edi.Model, silent: edi.Model, prey: Sequence[edi.Model], trial: edi.Trial) -> dict[str, dict]:
    """Play one seed's teams. Simple rules are tuned to the budget on other episodes, as the learned one was."""
    tuning = replace(trial, episodes=128)
    players = {"trained in silence": silent, "always": team.using("always"), "learned": team.using("learned")}
    players |= {f"learned, {times} times the budget": calibrate(team, tuning, times * BUDGET) for times in (1.5, 2)}
    rules = [rule for rule in simple_rules(team.game) if rule != "seeing"]
    players |= {rule: calibrate(team, tuning, BUDGET, rule=rule) for rule in rules}
    players |= {f"seeing:{period}": team.using(f"seeing:{period}") for period in PERIODS}
    played = {name: edi.evaluate(player, trial, prey) for name, player in players.items()}
    return played | {"all messages lost": edi.evaluate(team, replace(trial, link=edi.Link(loss=1.0)), prey)}


def main() -> None:
    """Train what the folder lacks, then print a Markdown table."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="a folder that keeps the models")
    parser.add_argument("--episodes", type=int, default=100, help="against each prey")
    arguments = parser.parse_args()
    (out := arguments.out).mkdir(parents=True, exist_ok=True)
    talking = trained(out, "talking", {})
    teams = [fitted(out / f"fitted_{seed}.npz", model, seed) for seed, model in enumerate(talking)]
    silent = trained(out, "silent", {"talking.rule": "never"})
    seeds = []
    for seed in SEEDS:
        prey = [group[other] for group in (teams, silent) for other in SEEDS if other != seed]
        seeds.append(measure(teams[seed], silent[seed], prey, edi.Trial(arguments.episodes, seed=100 + seed)))
    tags = {name: np.array([played[name]["tags"] for played in seeds]) for name in seeds[0]}
    floor, gain = tags["trained in silence"], tags["always"] - tags["trained in silence"]
    print("| Trigger | Messages | Tags | Share of the gain | Tags less the learned trigger's |")
    for name, own in tags.items():
        messages, share = np.mean([played[name]["messages"] for played in seeds]), (own - floor).mean() / gain.mean()
        gap = "" if name == "learned" else mean_of_seeds(own - tags["learned"])
        print(f"| {name} | {messages:.1f} | {mean_of_seeds(own)} | {share:.0%} | {gap} |")


if __name__ == "__main__":
    main()
