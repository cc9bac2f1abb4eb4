"""Measure the messages that four outside teams need for 95% of what always sending gains over silence.

python benchmarks/outsiders/run.py spread orca consensus pretrained

Each team is fitted with the defaults of `fit_trigger`. Every rule's number is then stepped, on episodes that the fit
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
from edi_marl_ros.arrays import norm
from edi_marl_ros.comm.triggers import trigger
from edi_marl_ros.sparse.episodes import Outcome, Team, playing
from edi_marl_ros.sparse.knowledge import Knowledge
from edi_marl_ros.sparse.trigger import resolve
from edi_marl_ros.sparse.tuning import SIMPLE, scaled, simple, tune

KEEP, FACTOR = 0.95, 1.3
EPISODES = {"spread": 1000, "orca": 300, "consensus": 200, "pretrained": 500}
"""More where returns vary more."""


@trigger
def delta_xy(sender: Knowledge, metres: float) -> np.ndarray:
    """Send as `delta` does, but ignore an error in a shared velocity."""
    return norm(sender.truth - sender.believed[..., 0, :]) > metres


@trigger
def near_xy(sender: Knowledge, ratio: float) -> np.ndarray:
    """Send as `near` does, but ignore an error in a shared velocity."""
    return delta_xy(sender, ratio * sender.nearest)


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


def needs(team: Team, start: edi.FittedTrigger, seeds: list[int], always: Outcome, never: Outcome) -> np.ndarray:
    """Return the messages at which a rule keeps 95%: first on the episodes as played, then on 1,000 resamplings."""
    floor = KEEP * always.returns + (1 - KEEP) * never.returns
    first = tune(team, start, lambda x: (x.returns - floor[: len(x.returns)]).mean(), seeds[: len(seeds) // 8])
    setting, played = first.trigger, [team.play([first.trigger] * len(seeds), seeds)]
    above = (played[0].returns - floor).mean() > 0
    while len(played) < 10 and ((played[-1].returns - floor).mean() > 0) == above:
        setting = scaled(setting, FACTOR if above else 1 / FACTOR)
        played.append(team.play([setting] * len(seeds), seeds))
    draws = np.vstack([np.arange(len(seeds)), np.random.default_rng(0).integers(len(seeds), size=(1000, len(seeds)))])
    (slack, other_slack), (sent, other_sent) = (
        [values[draws].mean(1) for values in pair]
        for pair in zip(*[(x.returns - floor, x.messages) for x in played[-2:]], strict=True)
    )
    rise = slack[0] - other_slack[0]
    return sent + slack / rise * (other_sent - sent)


def main() -> None:
    """Fit and measure each team."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("teams", nargs="+", choices=EPISODES)
    parser.add_argument("--steps", type=int, default=200_000)
    parser.add_argument("--cores", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs/outsiders"), help="where the triggers are saved")
    arguments = parser.parse_args()
    for name in arguments.teams:
        setup, began, spent = outsider(name), time.perf_counter(), sum(os.times()[:4])
        fitted = edi.fit_trigger(
            **setup, seed=arguments.seed, steps=arguments.steps, cores=arguments.cores, progress=False
        )
        fitted.save(arguments.out / f"{name}.npz")
        print(
            f"{name}: fitted in {time.perf_counter() - began:.0f} s, {sum(os.times()[:4]) - spent:.0f} s of processor"
        )
        print(fitted, flush=True)
        with playing(**setup, seed=arguments.seed, cores=arguments.cores, progress=False) as team:
            seeds = team.seeds("benchmark", EPISODES[name])
            always, never = (team.play([resolve(rule)] * len(seeds), seeds) for rule in ("always", "never"))
            print(
                f"always {always.returns.mean():.2f} on {always.messages.mean():.1f}, never {never.returns.mean():.2f}"
            )
            ours = needs(team, fitted, seeds, always, never)
            print(f"fitted    {_interval(ours)}")
            for rule in SIMPLE + ("delta_xy", "near_xy") * (team.members[0][1] > 2):
                start = simple(team, rule, fitted.estimator, 1.5 * ours[0] / always.messages.mean())
                theirs = needs(team, start, seeds, always, never)
                print(f"{rule:<10}{_interval(theirs)}; fitted needs {_interval(ours / theirs)} of that", flush=True)


def _interval(values: np.ndarray) -> str:
    low, high = np.quantile(values[1:], [0.025, 0.975])
    return f"{values[0]:.2f} [{low:.2f}, {high:.2f}]"


if __name__ == "__main__":
    main()
