"""Tuning a model's trigger to a budget of messages, or to a tolerated loss in some metric."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from edi_marl_ros.comm import calibration
from edi_marl_ros.comm.triggers import Trigger
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.rules import Game
from edi_marl_ros.play import score
from edi_marl_ros.play.evaluate import BATCH_PAIRS, Trial, begin, evaluate, play, run_jobs
from edi_marl_ros.team import sightings
from edi_marl_ros.team.model import Model

HELD_OUT = 10**8
"""Episodes from this number on serve calibration and checkpoint choice; no evaluation reaches them."""
OVERSHOOT = 1.1
"""How far a rule may exceed its budget on other episodes than those that tuned it, and still be chosen."""
KEPT = 0.95
"""The share of what messages gain that a trigger keeps, if it is given neither a budget nor a loss."""


def simple_rules(game: Game) -> tuple[str, ...]:
    """Return the rules that need no learning, against which a learned trigger is checked."""
    return ("delta", "predict", "near", "periodic", *sightings.RULES * sightings.are_reported(game.shapes.message))


def dial(model: Model, rule: str, trial: Trial) -> Callable[[float], Trigger]:
    """Return a map from eagerness to trigger. Eagerness, from 0 to 1, is roughly the share of steps that send."""
    game, heartbeat = model.game, model.mind.trigger.heartbeat
    numbers: dict[str, calibration.Dial] = {
        "periodic": calibration.period_dial(game.steps * game.robots),
        "seeing": calibration.period_dial(game.steps),
        "random": lambda eager: eager,
    }
    if rule == "learned":
        episodes = range(HELD_OUT, HELD_OUT + max(min(256, BATCH_PAIRS // game.robots**2), 1))
        # Some episodes are silent and some talk at every step, so that the thresholds reach both ends.
        chances = np.linspace(0, 1, len(episodes))[:, None] ** 4
        moments = play(model.using(Trigger("random", chances)), *begin(game, trial, episodes))
        numbers[rule] = calibration.threshold_dial(np.array([moment.said.cue.zeta for moment in moments]))
    number = numbers.get(rule, lambda eager: min(0.15 * (max(eager, 1e-9) ** -0.6 - 1), 3.0 * game.arena))
    return lambda eager: Trigger(rule, float(f"{number(eager):.4g}"), heartbeat)


def calibrate(
    model: Model,
    trial: Trial,
    budget: float | None,
    tolerated_loss: float | None = None,
    rule: str = "learned",
    prey: Sequence[Model] = (),
    metric: str | None = None,
) -> Model:
    """Return the model with a rule's number set on held-out episodes.

    Args:
        model: The team.
        trial: How many episodes to judge by, and on what link.
        budget: The team's messages an episode. With neither this nor a loss, it keeps 95% of what messages gain.
        tolerated_loss: If given, send as little as keeps `metric` this near to always sending.
        rule: The trigger whose number is set.
        prey: Models whose opponents to play.
        metric: By default the task's score. For any other, the side on which silence lies counts as the loss.
    """
    trial, trigger, name = replace(trial, first=HELD_OUT), dial(model, rule, trial), score.metric(model.game, metric)

    @cache
    def measure(eager: float) -> dict[str, float]:
        return evaluate(model.using(trigger(eager)), trial, prey)

    if budget is None or tolerated_loss is not None:
        best, silent = measure(1.0)[name], measure(0.0)[name]
        sign = -1 if name not in (model.game.task.score, "return") and silent > best else 1
        loss = (1 - KEPT) * abs(best - silent) if tolerated_loss is None else tolerated_loss
        eager = calibration.least_eager(lambda eager: sign * (best - measure(eager)[name]) <= loss)
    elif model.mind.trigger.heartbeat and (least := measure(0.0)["messages"]) > budget:
        raise UserError(f"the heartbeat alone sends {least:.1f} messages, more than the budget of {budget:g}")
    else:
        eager = calibration.most_eager(lambda eager: measure(eager)["messages"] <= budget)
    chosen = trigger(eager)
    if rule == "learned" and model.mind.zeta_limit is not None and not eager:  # No threshold would make it silent.
        return replace(model.using(replace(chosen, rule="never", value=0.0)), threshold=chosen.value)
    return replace(model.using(chosen), threshold=chosen.value if rule == "learned" else model.threshold)


def against_simple_rules(
    model: Model, trial: Trial, budget: float | None, tolerated_loss: float | None = None, metric: str | None = None
) -> Model:
    """Return a calibrated model with its own trigger or, if one does better, a simple rule that is tuned alike.

    Within a budget the best score wins, and otherwise the fewest messages. `notes["rivals"]` holds each one's figures.
    """
    on_budget, name = budget is not None and tolerated_loss is None, model.game.task.score
    tuning = replace(trial, episodes=max(trial.episodes // 4, min(trial.episodes, 256))) if on_budget else trial

    def tune(rule: str) -> Trigger:
        return calibrate(model, tuning, budget, tolerated_loss, rule, metric=metric).mind.trigger

    rivals = [model, *map(model.using, run_jobs([partial(tune, rule) for rule in simple_rules(model.game)], [model]))]
    played = [evaluate(rival, replace(trial, first=2 * HELD_OUT)) for rival in rivals]
    allowed = OVERSHOOT * budget if budget and on_budget else 0
    best = min(range(len(rivals)), key=lambda at: (max(played[at]["messages"], allowed), -played[at][name]))
    figures = {str(rival.mind.trigger): means for rival, means in zip(rivals, played, strict=True)}
    return replace(rivals[best], notes=model.notes | {"rivals": figures})
