"""Score against measured messages, for every trigger on the same starts and opponents."""

from collections.abc import Iterator, Sequence

import numpy as np

from edi_marl_ros.comm.triggers import Trigger
from edi_marl_ros.play.calibrate import dial
from edi_marl_ros.play.evaluate import Trial, scores
from edi_marl_ros.play.runs import Run
from edi_marl_ros.play.score import Score, means
from edi_marl_ros.play.statistics import over_episodes
from edi_marl_ros.study.tables import Row
from edi_marl_ros.team.model import Model

RULES = ("learned", "delta", "predict", "periodic", "random")
EAGERNESS = (0.008, 0.016, 0.03, 0.06, 0.11, 0.2, 0.35, 0.6)


def ladder(model: Model, trial: Trial) -> list[Trigger]:
    """Return triggers from silence to always sending: each rule at every eagerness, and the model's own."""
    dials = [dial(model, rule, trial) for rule in RULES if rule != "learned" or model.mind.zeta]
    rungs = [Trigger("never"), Trigger("always"), model.mind.trigger, *(make(e) for make in dials for e in EAGERNESS)]
    return list(dict.fromkeys(rungs))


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
    for trigger in triggers:
        yield point(name, str(trigger), scores(model.using(trigger), trial, prey), figure)


def recorded(name: str, run: Run, figure: str) -> Iterator[Row]:
    """Yield a point for each trigger that was played in a recorded run, on any base."""
    for trigger, played in run.scores().items():
        yield point(name, trigger, {key: np.array([score[key] for score in played]) for key in played[0]}, figure)
