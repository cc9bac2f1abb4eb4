"""`fit_trigger`: learn ζ for somebody else's team, and check it against the tuned simple rules."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from edi_marl_ros.comm.belief import Estimator
from edi_marl_ros.comm.link import Link
from edi_marl_ros.settings import Range
from edi_marl_ros.sparse.episodes import Outcome, Team, playing
from edi_marl_ros.sparse.learning import learn
from edi_marl_ros.sparse.trigger import FittedTrigger, resolve
from edi_marl_ros.sparse.tuning import FINE, Tuned, scaled, simple, simple_rules, tune, within
from edi_marl_ros.sparse.vectors import Patch, Share

BUDGETS, KEEPS, STEPS = Range(0, 10**9), Range(0.01, 1), Range(1000, 10**7)
HELD_OUT, SAVING = 0.015, 0.5
"""The share of all episodes on which a setting is scored, and the share of `delta`'s messages that ζ is meant for."""


def fit_trigger(
    make_env: Callable[[], Any],
    policy: Any,
    *,
    share: Share,
    patch: Patch,
    budget: float | None = None,
    keep: float = 0.95,
    seed: int = 0,
    link: Link | None = None,
    estimator: str | None = None,
    senses_teammates: bool = False,
    steps: int = 400_000,
    cores: int | None = None,
    progress: bool = True,
) -> FittedTrigger:
    """Return the trigger with which a frozen team earns most for its messages: a learned one, or a simple rule.

    Args:
        make_env: Returns a new PettingZoo `ParallelEnv`, whose `reset(seed=...)` should fix the episode.
        policy: `policy(agent, observation)` returns an action; if it has a method `reset`, that is called before each
            episode. A recurrent `policy(agent, observation, state)` returns the action and the next state, which is
            None at first. A Stable-Baselines3 model serves as it is, and so does a dictionary of policies by agent.
        share: As for `SparseEnv`.
        patch: As for `SparseEnv`.
        budget: The team's mean messages an episode.
        keep: Without a budget, send just enough to keep this share of what always sending gains over silence.
        seed: Fixes the result, on any number of cores.
        link: The loss, delay and range of the radio that the team will use.
        estimator: As for `SparseEnv`. By default the better of `hold` and `line` is taken.
        senses_teammates: As for `SparseEnv`.
        steps: About how many steps of the environment to play. A quarter of the default gives a rougher trigger.
        cores: How many processes play at once; by default, one for each core. 0 plays in this process, as a debugger
            or a policy on a GPU needs.
        progress: Whether to draw a progress bar on standard error.
    """
    for name, value, limits in (("budget", budget or 0, BUDGETS), ("keep", keep, KEEPS), ("steps", steps, STEPS)):
        limits.check(name, value)
    estimators = [Estimator.parse(text) for text in ([estimator] if estimator else ["hold", "line"])]
    wrapping = {"share": share, "patch": patch, "link": link, "senses_teammates": senses_teammates}
    with playing(make_env, policy, seed, cores, progress, **wrapping) as team:
        team.bar.total = steps
        trigger = fit(team, estimators, budget, keep, round(steps / team.length))
        team.bar.total = team.bar.n
    return trigger


def fit(team: Team, estimators: list[Estimator], budget: float | None, keep: float, episodes: int) -> FittedTrigger:
    """Tune every rule on held-out episodes, and return the one that earns most for the same messages."""
    team.bar.set_description("simple rules")
    # A short fit holds out a larger share, since it takes dozens of episodes to set a threshold.
    seeds = team.seeds("held out", max(round(HELD_OUT * episodes), min(episodes // 20, 60), 8))
    ends = [resolve(rule, str(estimators[0])) for rule in ("always", "never")]
    best, worst = (team.play([trigger] * len(seeds), seeds) for trigger in ends)
    always, never = (Tuned(t, x.returns.mean(), x.messages.mean()) for t, x in zip(ends, (best, worst), strict=True))
    if budget == 0 or (budget is None and always.score <= never.score):
        return _reported(never.trigger, [always, never], len(seeds))

    tolerated = (1 - keep) * (always.score - never.score)

    def kept(played: Outcome) -> float:
        return tolerated - (best.returns[: len(played.returns)] - played.returns).mean()

    def review(trigger: FittedTrigger) -> float:
        """Losses fall about threefold with half as many messages again. The step is small, since they are noisy."""
        lost = tolerated - kept(team.play([trigger] * len(seeds), seeds))
        return float(np.clip(lost / (tolerated + 1e-30), 0.6, 1.8) ** 0.35)

    goal, guess = (kept, 0.1) if budget is None else (within(budget), budget / always.messages)
    some = seeds[: len(seeds) // 2]
    deltas = [tune(team, simple(team, "delta", estimator, guess), goal, some) for estimator in estimators]
    delta = max(deltas, key=lambda tuned: -tuned.messages if budget is None else tuned.score)
    learned = learn(
        team, delta.trigger, budget or max(SAVING * delta.messages, 0.1), episodes, None if budget else review
    )

    team.bar.set_description("checking")
    rivals = [tune(team, learned or delta.trigger, goal, seeds, coarse=False)]
    # A ζ that stays far from the goal at every threshold says nothing about how many messages the goal takes.
    failed = always.score - rivals[0].score > 2 * tolerated
    allowed = budget or (delta if failed else rivals[0]).messages
    for rule in simple_rules(team)[learned is None :]:
        start = simple(team, rule, delta.trigger.estimator, allowed / always.messages)
        rivals.append(tune(team, start, within(allowed), seeds))
    rivals += [always, never]
    winner = max((tuned for tuned in rivals if tuned.messages <= 1.02 * allowed), key=lambda x: (x.score, -x.messages))
    trigger = winner.trigger
    if budget and winner not in (always, never):
        trigger = _settled(team, trigger, budget, len(seeds))
    elif winner not in (rivals[0], always, never):
        trigger = tune(team, trigger, goal, seeds, coarse=False).trigger
    return _reported(trigger, rivals, len(seeds))


def _settled(team: Team, trigger: FittedTrigger, budget: float, episodes: int) -> FittedTrigger:
    """Play the chosen number itself on new episodes, and raise it while it sends too much."""
    seeds = team.seeds("settling", episodes)
    for attempt in range(8):
        if (excess := team.play([trigger] * episodes, seeds).messages.mean() / budget) <= 1.03:
            break
        trigger = scaled(trigger, min(excess**2 ** (attempt + 1), FINE ** (attempt + 1)))
    return trigger


def _reported(trigger: FittedTrigger, rivals: list[Tuned], episodes: int) -> FittedTrigger:
    lines = [f"Chose {trigger.rule} with the estimator {trigger.estimator}. On {episodes} held-out episodes:"]
    lines.append(f"{'rule':<10}{'estimator':<15}{'messages':>9}{'return':>12}")
    for rival, score, messages in rivals:
        lines.append(f"{rival.rule.rule:<10}{rival.estimator!s:<15}{messages:>9.1f}{score:>12.5g}")
    return replace(trigger, report="\n".join(lines))
