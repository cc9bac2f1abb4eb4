"""Score against measured messages, for every trigger on the same starts and opponents."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from edi_marl_ros.comm.triggers import Trigger
from edi_marl_ros.play.calibrate import HELD_OUT, dial, simple_rules
from edi_marl_ros.play.evaluate import BATCH_PAIRS, Trial, begin, play, scores_of_each
from edi_marl_ros.play.runs import Run
from edi_marl_ros.play.score import Score, means
from edi_marl_ros.play.statistics import over_episodes
from edi_marl_ros.study.tables import Row
from edi_marl_ros.team.model import Model

SHARES = (0.008, 0.016, 0.03, 0.06, 0.11, 0.2, 0.35, 0.6)
"""The shares of always sending's messages at which each rule is measured."""
PROBES, PROBE_EPISODES = 32, 16
"""How many of a rule's numbers are tried to find those shares, and the most episodes that each gets."""


def ladder(model: Model, trial: Trial, prey: Sequence[Model] = ()) -> list[Trigger]:
    """Return triggers from silence to always sending: each rule at every share that it reaches, and the model's own."""
    rules = ["learned"] if model.mind.zeta else []
    rules += [*simple_rules(model.game), "random"]
    rungs = [rung for rule in rules for rung in _rungs(model.against(prey[0]) if prey else model, rule, trial)]
    return list(dict.fromkeys([Trigger("never"), Trigger("always"), model.mind.trigger, *rungs]))


def _rungs(model: Model, rule: str, trial: Trial) -> list[Trigger]:
    """Count the messages at many of a rule's numbers in one batch of held-out episodes, and interpolate."""
    game, make, eagerness = model.game, dial(model, rule, trial), np.linspace(0, 1, PROBES) ** 3
    episodes = range(HELD_OUT, HELD_OUT + min(max(BATCH_PAIRS // (PROBES * game.robots**2), 1), PROBE_EPISODES))
    numbers = np.array([make(eager).value for eager in eagerness])
    probing = model.using(replace(make(0), value=numbers[:, None, None]))
    sent = [moment.said.send.mean((1, 2)) for moment in play(probing, *begin(game, trial, episodes, PROBES))]
    shares = np.maximum.accumulate(np.mean(sent, 0))
    return [make(float(eager)) for eager in np.interp(SHARES, shares, eagerness)]


def rule_and_value(trigger: str) -> Row:
    """Split a trigger's name. A recorded episode whose threshold was changed during play has no one value."""
    rule, _, number = trigger.partition(":")
    return {"rule": rule, "value": None if number == "varied" else float(number or 0)}


def point(name: str, trigger: str, played: Score, figure: str) -> Row:
    """Summarise one trigger's episodes, with an interval for one figure."""
    _, low, high = over_episodes(played[figure])
    interval = {f"{figure}_low": low, f"{figure}_high": high, "episodes": played[figure].size}
    return {"model": name, "trigger": trigger} | rule_and_value(trigger) | means(played) | interval


def sweep(
    name: str, model: Model, triggers: Sequence[Trigger], trial: Trial, prey: Sequence[Model], figure: str
) -> Iterator[Row]:
    """Yield a point for each trigger."""
    played = scores_of_each([model.using(trigger) for trigger in triggers], trial, prey)
    for trigger, score in zip(triggers, played, strict=True):
        yield point(name, str(trigger), score, figure)


def recorded(name: str, run: Run, figure: str) -> Iterator[Row]:
    """Yield a point for each trigger that was played in a recorded run, on any base."""
    for trigger, played in run.scores().items():
        yield point(name, trigger, {key: np.array([score[key] for score in played]) for key in played[0]}, figure)
