"""Finding a rule's number in few episodes, which are dear in an environment that is not batched."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from edi_marl_ros.comm.belief import Estimator
from edi_marl_ros.comm.triggers import LIMITS, Trigger
from edi_marl_ros.sparse.episodes import Outcome, Team
from edi_marl_ros.sparse.trigger import FittedTrigger

COARSE, FINE = 2.5, 1.4
"""The factors between the numbers tried: first on a few episodes, then on all."""

Slack = Callable[[Outcome], float]
"""Positive while a trigger may or must send less, and negative beyond that."""


class Tuned(NamedTuple):
    """A trigger, and its mean return and messages, read off the line between the nearest two that were played."""

    trigger: FittedTrigger
    score: float
    messages: float


def within(budget: float) -> Slack:
    """Return the goal of sending this many messages an episode."""
    return lambda played: played.messages.mean() - budget


def simple_rules(team: Team) -> list[str]:
    """Return the rules that need no fit. Those on position alone differ only if the team shares more than that."""
    more = any(size > 2 for _, size in team.members)
    return ["delta", "near", *["delta_xy", "near_xy"] * more, "periodic"]


def simple(team: Team, rule: str, estimator: Estimator, share: float) -> FittedTrigger:
    """Return a simple rule with a first guess at the number which sends at this share of the steps."""
    period = 1 / np.clip(share, 1e-3, 1)
    value = {"periodic": period, "near": period / 10}.get(rule.removesuffix("_xy"), period * team.features.pace / 2)
    return FittedTrigger(Trigger(rule, float(value)), estimator)


def scaled(trigger: FittedTrigger, factor: float) -> FittedTrigger:
    """Return the trigger with its number multiplied, within its rule's limits."""
    value, limits = float(f"{trigger.rule.value * factor:.4g}"), LIMITS.get(trigger.rule.rule)
    return trigger.at(min(max(value, limits.low), limits.high) if limits else value)


def tune(team: Team, trigger: FittedTrigger, slack: Slack, seeds: Sequence[int], coarse: bool = True) -> Tuned:
    """Return the trigger with the number at which the slack is 0, or as near to that as it comes."""
    if coarse:
        trigger = _cross(team, trigger, slack, seeds[: max(len(seeds) // 8, 4)], COARSE, 12).trigger
    return _cross(team, scaled(trigger, FINE**-0.5), slack, seeds, FINE, 6)


def _cross(team: Team, trigger: FittedTrigger, slack: Slack, seeds: Sequence[int], factor: float, tries: int) -> Tuned:
    """Step the number by a factor until the slack changes sign, and interpolate."""
    here = team.play([trigger] * len(seeds), seeds)
    step = factor if slack(here) > 0 else 1 / factor
    for _ in range(tries):
        further = scaled(trigger, step)
        if further.rule == trigger.rule or (step > 1 and not here.messages.any()):
            break
        there = team.play([further] * len(seeds), seeds)
        if (slack(there) > 0) != (step > 1):
            part = slack(here) / (slack(here) - slack(there))
            score, messages = (1 - part) * np.mean(here, 1) + part * np.mean(there, 1)
            return Tuned(scaled(trigger, (further.rule.value / trigger.rule.value) ** part), score, messages)
        if abs(np.log((there.messages.mean() + 0.1) / (here.messages.mean() + 0.1))) < np.log(factor) / 2:
            step = float(np.clip(step**2, 0.01, 100))  # This rule's messages hardly follow its number.
        trigger, here = further, there
    return Tuned(trigger, *np.mean(here, 1))
