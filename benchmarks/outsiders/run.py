"""Measure the messages that four outside teams need for 95% of what always sending gains over silence.

python benchmarks/outsiders/run.py spread orca consensus pretrained

Each team is fitted by `fit_trigger`, with no budget. Every rule's number is then stepped, on episodes that the fit
has not played, until two settings enclose 95%. The intervals resample those episodes.
"""

import argparse
import os
import runpy
import time
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

import edi_marl_ros as edi
from edi_marl_ros.sparse.episodes import Team, playing
from edi_marl_ros.sparse.trigger import resolve
from edi_marl_ros.sparse.tuning import scaled, simple, simple_rules, tune

KEEP, FACTOR = 0.95, 1.4
EPISODES = {"spread": 500, "orca": 200, "consensus": 120, "pretrained": 1000}
"""More where returns vary more."""


def outsider(name: str) -> dict[str, Any]:
    """Return a team as the arguments of `fit_trigger`."""
    if name == "spread":
        example = runpy.run_path(str(Path(__file__).parents[2] / "examples/spread.py"))
        return {key: example[key] for key in ("make_env", "policy", "share", "patch")}
    module = import_module(name)
    if name == "pretrained":
        module.weights()
    env = getattr(module, name.title())
    return {
        "make_env": env,
        "policy": module.policy,
        "share": env.share,
        "patch": env.patch,
        "estimator": env.estimator,
    }


def needs(team: Team, setting: edi.FittedTrigger, seeds: list[int], floor: np.ndarray) -> np.ndarray:
    """Return the messages at which returns meet `floor`: on the episodes as played, then on 1,000 resamplings."""
    played = [team.play([setting] * len(seeds), seeds)]
    above = (played[0].returns - floor).mean() > 0
    while len(played) < 10 and ((played[-1].returns - floor).mean() > 0) == above:
        setting = scaled(setting, FACTOR if above else 1 / FACTOR)
        played.append(team.play([setting] * len(seeds), seeds))
    draws = np.vstack([np.arange(len(seeds)), np.random.default_rng(0).integers(len(seeds), size=(1000, len(seeds)))])
    slack = np.array([(outcome.returns - floor)[draws].mean(1) for outcome in played[-2:]])
    sent = np.array([outcome.messages[draws].mean(1) for outcome in played[-2:]])
    return sent[0] + slack[0] / (slack[0, 0] - slack[1, 0]) * (sent[1] - sent[0])


def measure(team: Team, fitted: edi.FittedTrigger, episodes: int) -> None:
    """Print what each rule needs. One that is far behind on a sixth of the episodes is not played on all."""
    seeds = team.seeds("benchmark", episodes)
    always, never = (team.play([resolve(rule)] * episodes, seeds) for rule in ("always", "never"))
    floor, most, least = KEEP * always.returns + (1 - KEEP) * never.returns, always.messages.mean(), np.inf
    print(f"always {always.returns.mean():.2f} on {most:.1f}, never {never.returns.mean():.2f}, {episodes} episodes")
    ours = needs(team, fitted, seeds, floor)
    print(f"fitted    {_interval(ours)}", flush=True)
    for rule in sorted(simple_rules(team), key=lambda rule: not rule.endswith("_xy")):
        start = simple(team, rule, fitted.estimator, 2 * ours[0] / most)
        rough = tune(team, start, lambda x: (x.returns - floor[: len(x.returns)]).mean(), seeds[: episodes // 6])
        if rough.messages > 1.6 * least:
            print(f"{rule:<10}about {rough.messages:.1f}", flush=True)
            continue
        theirs = needs(team, rough.trigger, seeds, floor)
        least = min(least, theirs[0])
        print(f"{rule:<10}{_interval(theirs)}; fitted needs {_interval(ours / theirs)} of that", flush=True)


def main() -> None:
    """Fit each team, unless its trigger is already saved, and measure it."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("teams", nargs="+", choices=EPISODES)
    parser.add_argument("--steps", type=int, default=400_000)
    parser.add_argument("--episodes", type=int, help="how many to measure on (default: by team)")
    parser.add_argument("--cores", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs/outsiders"), help="where the triggers are saved")
    arguments = parser.parse_args()
    for name in arguments.teams:
        setup = outsider(name) | {"seed": arguments.seed, "cores": arguments.cores, "progress": False}
        if not (path := arguments.out / f"{name}-{arguments.steps}-{arguments.seed}.npz").exists():
            began, spent = time.perf_counter(), sum(os.times()[:4])
            edi.fit_trigger(**setup, steps=arguments.steps).save(path)
            print(f"Fitted in {time.perf_counter() - began:.0f} s, {sum(os.times()[:4]) - spent:.0f} s of processor")
        print(f"{name}: {(fitted := edi.load_trigger(path))}", flush=True)
        with playing(**setup) as team:
            measure(team, fitted, arguments.episodes or EPISODES[name])


def _interval(values: np.ndarray) -> str:
    low, high = np.quantile(values[1:], [0.025, 0.975])
    return f"{values[0]:.2f} [{low:.2f}, {high:.2f}]"


if __name__ == "__main__":
    main()
