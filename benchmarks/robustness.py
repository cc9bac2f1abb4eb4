"""Does LRRL give the same score on a quarter fewer messages, or a better one in conditions that training did not show?

python benchmarks/robustness.py hunt --out runs/robustness --seeds 9 --variants all  # tuning, on a seed of its own
python benchmarks/robustness.py hunt --out runs/robustness                           # five seeds

Each seed is trained once up to `lrrl.after`, and then finished with and without LRRL, so differences are paired.
"""

import sys
import tempfile
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

import edi_marl_ros as edi
from edi_marl_ros.game.rules import Drivetrain
from edi_marl_ros.learn.pipeline import AnyTrainer, finish, new_trainer, one_thread, rounds
from edi_marl_ros.learn.recipe import Recipe
from edi_marl_ros.learn.recipe_file import load_recipe
from edi_marl_ros.motion.drive import TICK
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.play.calibrate import calibrate
from edi_marl_ros.play.evaluate import begin
from edi_marl_ros.play.score import add_step, no_score
from edi_marl_ros.play.statistics import Estimate
from edi_marl_ros.play.step import act, move, talk

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
from support.webots.session import play


class Setting(NamedTuple):
    """How a task is trained and played here."""

    changes: dict[str, Any]
    rule: str
    budget: float
    """The team's messages an episode."""
    tolerances: tuple[float, float]
    """A tight one and a loose one, in the units of the critic."""
    chosen: str
    """The variant that did best on the tuning seed."""


SPARED = {"flaws.lag": 0, "flaws.slip": 0, "flaws.pose_noise": 0, "flaws.loss": 0, "candidates": 1, "trigger": "none"}
"""Training shows none of the flaws that the teams are then tested under."""
SETTINGS = {
    "hunt": Setting({"updates": 8000}, "news", 18, (0.5, 4), "stale_100_tight"),
    "tag4": Setting({"updates": 8000, "optimiser.worlds": 128}, "delta", 48, (0.5, 4), "gaussian_10_loose"),
    "deliver": Setting({"updates": 720}, "learned", 400, (0.02, 0.3), "stale_100_tight"),
}
AFTER, POSE_NOISE, SEED = 0.6, 0.005, 1


def variants(setting: Setting) -> dict[str, dict[str, Any]]:
    """Return the settings of LRRL that are tried: a kernel, the weight of K2, and a tolerance."""
    tight, loose = setting.tolerances
    tried = {
        "stale_10_loose": ("stale", 10, loose),
        "stale_100_tight": ("stale", 100, tight),
        "stale_100_loose": ("stale", 100, loose),
        "gaussian_10_loose": ("gaussian", 10, loose),
    }
    keys = ("lrrl.kernel", "lrrl.beta2", "lrrl.tolerance")
    return {name: dict(zip(keys, values, strict=True)) for name, values in tried.items()}


def train(task: str, seeds: Sequence[int], names: Sequence[str], out: Path) -> None:
    """Train each named variant, and `plain`, from one common beginning."""
    common = SPARED | SETTINGS[task].changes | {"lrrl.after": AFTER, "lrrl.size": 0.03}
    endings = {"plain": {"lrrl.kernel": "none"}} | variants(SETTINGS[task])
    trunk = new_trainer(load_recipe(task, common | {"lrrl.kernel": "stale"}), seeds, "cpu")
    while trunk.progress < AFTER:
        trunk.round()
    for name in names:
        branch = fork(trunk, load_recipe(task, common | endings[name]))
        for _ in rounds(branch):
            pass
        for seed, model in zip(seeds, finish(branch), strict=True):
            edi.save(model, out / f"{task}_{name}_{seed}.npz")


def fork(trunk: AnyTrainer, recipe: Recipe) -> AnyTrainer:
    """Return a trainer that goes on from another. The replay's last columns, for the stale kernel, may fall away."""
    branch, state = new_trainer(recipe, trunk.seeds, "cpu"), trunk.state
    for name, tensor in branch.state.items():
        tensor.copy_(state[name][..., : tensor.shape[-1]] if name == "replay" else state[name])
    branch.turn = trunk.turn
    return branch


def flawed(model: edi.Model, trial: edi.Trial, noise: float, drivetrain: Drivetrain | None = None) -> float:
    """Return the score with noisy poses, from which velocities are derived, or with flawed wheels."""
    game, rng = model.game, np.random.default_rng(trial.seed)
    (now, draws), score = begin(game, trial, range(trial.episodes)), no_score(game)
    for step, draw in enumerate(draws):
        state = now.state
        error, earlier = rng.normal(0, noise, (2, *state.position.shape))
        measured = state.replace(position=state.position + error, velocity=state.velocity + (error - earlier) / TICK)
        heard, said = talk(game, model.mind, now, draw, measured)
        heard, action = act(game, model.mind, heard, said, model.prey)
        arrived, now = move(game, heard, action, draw, drivetrain)
        score = add_step(game, score, step, state, arrived, said.send)
    return float(score[game.task.score].mean())


def rigid(model: edi.Model, episodes: int) -> float:
    """Return the score on MuJoCo's rigid bodies."""
    with tempfile.TemporaryDirectory() as folder:
        edi.save(model, path := Path(folder, "model.npz"))
        run, _ = play(Path(folder), Match(str(path), episodes=episodes, seed=SEED))
        return float(np.mean([played.score[model.game.task.score] for played in run.episodes()]))


def measure(
    setting: Setting, model: edi.Model, prey: Sequence[edi.Model], episodes: int, on_bodies: int
) -> dict[str, float]:
    """Return a team's score in each condition, with its trigger set to the task's budget on held-out episodes."""
    name, trial = model.game.task.score, edi.Trial(episodes, SEED)
    few = replace(trial, episodes=max(episodes // 8, 4))
    full, fewer = (calibrate(model, few, share * setting.budget, rule=setting.rule, prey=prey) for share in (1, 0.75))
    games = [full.against(other) for other in prey] or [full]
    scores = {
        "always sending": edi.evaluate(model.using("always"), trial, prey)[name],
        "on the budget": edi.evaluate(full, trial, prey)[name],
        "a quarter fewer": edi.evaluate(fewer, trial, prey)[name],
        "30% loss": edi.evaluate(full, replace(trial, link=edi.Link(loss=0.3)), prey)[name],
        "5 mm pose noise": float(np.mean([flawed(game, trial, POSE_NOISE) for game in games])),
        "late, slipping wheels": float(np.mean([flawed(game, trial, 0, Drivetrain(1.0, 0.9)) for game in games])),
    }
    return scores | ({"rigid bodies": rigid(games[0], on_bodies)} if on_bodies else {})


def mean_of_seeds(values: Sequence[float]) -> str:
    """Give a mean, with Student's 95% interval if there are several seeds."""
    mean = float(np.mean(values))
    if len(values) == 1:
        return f"{mean:.2f}"
    return f"{Estimate(mean, *stats.t.interval(0.95, len(values) - 1, mean, stats.sem(values))):.2f}"


def table(scores: dict[str, list[dict[str, float]]]) -> Iterator[str]:
    """Give the plain teams' scores, and each variant's paired differences from them."""
    plain, others = scores["plain"], [rows for name, rows in scores.items() if name != "plain"]
    yield f"| Condition | {' | '.join(scores)} |"
    pairs = {name: (name, name) for name in plain[0]} | {"Hypothesis 1": ("a quarter fewer", "on the budget")}
    for label, (with_lrrl, without) in pairs.items():
        gaps = [[own[with_lrrl] - base[without] for own, base in zip(rows, plain, strict=True)] for rows in others]
        yield f"| {label} | {np.mean([row[without] for row in plain]):.2f} | {' | '.join(map(mean_of_seeds, gaps))} |"


def main() -> None:
    """Train what the folder lacks, then print a Markdown table."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=SETTINGS)
    parser.add_argument("--out", type=Path, required=True, help="a folder that keeps the models")
    parser.add_argument("--seeds", type=int, nargs="+", default=range(1, 6))
    parser.add_argument("--variants", choices=("chosen", "all"), default="chosen")
    parser.add_argument("--episodes", type=int, default=200, help="against each prey")
    parser.add_argument("--rigid", type=int, default=0, metavar="N", help="episodes a team in MuJoCo")
    arguments = parser.parse_args()
    task, seeds, out, setting = arguments.task, arguments.seeds, arguments.out, SETTINGS[arguments.task]
    names = ["plain", *(variants(setting) if arguments.variants == "all" else [setting.chosen])]
    out.mkdir(parents=True, exist_ok=True)
    if missing := [name for name in names if not all((out / f"{task}_{name}_{seed}.npz").is_file() for seed in seeds)]:
        with one_thread():
            train(task, seeds, missing, out)
    teams = {name: [edi.load(out / f"{task}_{name}_{seed}.npz") for seed in seeds] for name in names}
    # A prey knows the team that it grew up with, so the prey come from elsewhere.
    prey = [edi.load(task)] if teams["plain"][0].prey else []
    scores = {
        name: [measure(setting, team, prey, arguments.episodes, arguments.rigid) for team in teams[name]]
        for name in names
    }
    print("\n".join(table(scores)))


if __name__ == "__main__":
    main()
