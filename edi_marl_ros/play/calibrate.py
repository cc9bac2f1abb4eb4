"""Setting a trigger's number by what it should cost: a message budget or a tolerated loss."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from edi_marl_ros.errors import UserError
from edi_marl_ros.play.evaluate import Trial, begin, evaluate, play
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.triggers import Trigger

HELD_OUT = 10**8
"""Episodes from this number on serve calibration and checkpoint choice; no evaluation reaches them."""
HALVINGS = 10


def dial(model: Model, rule: str, trial: Trial) -> Callable[[float], Trigger]:
    """Return a map from eagerness to trigger. Eagerness, from 0 to 1, is roughly the share of steps that send."""
    heartbeat, steps = model.mind.trigger.heartbeat, model.game.steps

    def make(value: float) -> Trigger:
        return Trigger(rule, float(f"{value:.4g}"), heartbeat)

    if rule == "learned":
        talker = model.using(Trigger("random", 0.1))
        moments = play(talker, *begin(model.game, trial, range(HELD_OUT, HELD_OUT + 256)))
        zetas = np.array([moment.said.cue.zeta for moment in moments])
        far = 10 * np.ptp(zetas) + 1  # The ends must be sure to mean silence and sending every step.
        return lambda eager: make(np.quantile(zetas, 1 - eager) + far * ((eager == 0) - (eager == 1)))
    if rule == "periodic":
        return lambda eager: make(1 / max(eager, 1 / (steps * model.game.predators + 1)))
    if rule == "random":
        return make
    return lambda eager: make(min(0.15 * (max(eager, 1e-9) ** -0.6 - 1), 3.0))


def calibrate(
    model: Model,
    trial: Trial,
    budget: float,
    tolerated_loss: float | None = None,
    rule: str = "learned",
    prey: Sequence[Model] = (),
) -> Model:
    """Return the model with the most eager trigger within the budget, found on held-out episodes.

    Given `tolerated_loss`, return the least eager one whose `thesis_score` is within that of always sending.
    """
    trial, trigger = replace(trial, first=HELD_OUT), dial(model, rule, trial)

    def measure(eager: float) -> dict[str, float]:
        return evaluate(model.using(trigger(eager)), trial, prey)

    if tolerated_loss is not None:
        floor = measure(1.0)["thesis_score"] - tolerated_loss
        eager = _bisect(lambda eager: measure(eager)["thesis_score"] >= floor, good=1.0, bad=0.0)
    elif model.mind.trigger.heartbeat and (least := measure(0.0)["messages"]) > budget:
        raise UserError(f"the heartbeat alone sends {least:.1f} messages, more than the budget of {budget:g}")
    else:
        eager = _bisect(lambda eager: measure(eager)["messages"] <= budget, good=0.0, bad=1.0)
    chosen = trigger(eager)
    return replace(model.using(chosen), threshold=chosen.value if rule == "learned" else model.threshold)


def _bisect(acceptable: Callable[[float], bool], good: float, bad: float) -> float:
    """Return the acceptable eagerness nearest to `bad`. Halving its cube root gives finer steps near silence."""
    if acceptable(bad):
        return bad
    for _ in range(HALVINGS):
        middle = (good + bad) / 2
        good, bad = (middle, bad) if acceptable(middle**3) else (good, middle)
    return good**3
