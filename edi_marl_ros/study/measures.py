"""What a study measures of one trained team. Each function returns rows that say their `measure`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from edi_marl_ros.arrays import Array
from edi_marl_ros.comm.triggers import Trigger
from edi_marl_ros.play.calibrate import calibrate
from edi_marl_ros.play.evaluate import Trial, begin, evaluate, play
from edi_marl_ros.play.runs import Run
from edi_marl_ros.study.tables import Row
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.network import Network
from edi_marl_ros.team.triggers import zeta_inputs

THRESHOLDS = (0.1, 0.2, 0.4, 0.6, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 9.0)
TRIGGERS = (Trigger("always"), Trigger("never"), *(Trigger("learned", threshold) for threshold in THRESHOLDS))
NOISES = {
    "none": lambda rng, shape: 0.0,
    "uniform": lambda rng, shape: rng.uniform(-0.1, 0.1, shape),
    "gaussian": lambda rng, shape: rng.normal(0.0, 0.2, shape),
}
EARLY_STEPS = 20


def for_comparison(model: Model, prey: Sequence[Model], episodes: int) -> list[Row]:
    """Score the model's own trigger, always and never sending, and send-on-delta tuned to as many messages."""
    trial = _shared_out(episodes, prey)
    own = evaluate(model, trial, prey)
    rows = [{"trigger": "own"} | own]
    if model.mind.trigger.rule == "learned":
        tuned = calibrate(model, _shared_out(episodes // 2, prey), own["messages"], rule="delta", prey=prey)
        rows.append({"trigger": "delta"} | evaluate(tuned, trial, prey))
        rows += [{"trigger": rule} | evaluate(model.using(rule), trial, prey) for rule in ("always", "never")]
    return [{"measure": "score"} | row for row in rows]


def for_thesis(model: Model, prey: Sequence[Model], episodes: int) -> list[Row]:
    """Make the measurements of chapters 3 to 7, in the model's environment and in the more real one."""
    always, trial = model.using("always"), _shared_out(episodes, prey)
    rows: list[Row] = [{"measure": "spread", "spread": action_spread(always)}]
    if model.mind.zeta is None:
        return rows
    for environment in dict.fromkeys([model.game.environment, "diffdrive"]):
        match, where = model.playing(environment=environment), {"environment": environment}
        rows += [_point("curve", t) | where | evaluate(match.using(t), trial, prey) for t in TRIGGERS]
        rows += [where | row for row in _zeta_by_steps_apart(match.using("always"), min(episodes, 1000))]
    for name, noise in NOISES.items():
        noisy = replace(always, mind=replace(always.mind, actor=_Noisy(**vars(always.mind.actor), noise=noise)))
        rows.append({"measure": "noise", "noise": name, **evaluate(noisy, trial, prey)})
    # The theorem speaks of the critic's own game: its opponent and its discount.
    own_game = Trial(episodes, discount=model.notes["recipe"]["optimiser"]["discount"])
    bounded = [_point("bound", t) | evaluate(model.using(t), own_game) for t in TRIGGERS if t.rule != "never"]
    best = bounded[0]["return"]
    return rows + [r | {"loss": best - r["return"], "bound": r["value"] / (1 - own_game.discount)} for r in bounded[1:]]


def from_webots(run: Run) -> list[Row]:
    """Read what `for_thesis` would measure from recorded episodes. ζ by steps apart needs some played with `never`."""
    steady = {trigger: means for trigger, means in run.means().items() if _has_one_rule(trigger)}
    rows = [_point("curve", Trigger.parse(trigger)) | means for trigger, means in steady.items()]
    if silent := [played.record.zeta.mean(1) for played in run.whole_episodes() if played.trigger == "never"]:
        rows += _apart(np.mean(silent, 0)[1:])
    return [row | {"environment": "webots"} for row in rows]


def action_spread(model: Model) -> float:
    """Return how much the team's actions vary from state to state: the root of their mean variance."""
    moments = play(model, *begin(model.game, Trial(), range(64)))
    return float(np.sqrt(np.concatenate([moment.action[:, : model.game.robots] for moment in moments]).var(0).mean()))


def _zeta_by_steps_apart(model: Model, episodes: int) -> list[Row]:
    """Ask the ζ-network about one of each episode's first steps and the steps after it (Figure 4-4)."""
    seen = np.array([moment.said.observation for moment in play(model, *begin(model.game, Trial(), range(episodes)))])
    early, each = min(EARLY_STEPS, len(seen) // 2 + 1), np.arange(episodes)
    old, means = seen[each % early, each], []
    assert model.mind.zeta
    for apart in range(1, len(seen) - early + 1):
        age = np.full_like(old[..., :1], apart)
        means.append(model.mind.zeta(zeta_inputs(seen[each % early + apart, each], old, age)).mean())
    return _apart(np.array(means))


def _has_one_rule(trigger: str) -> bool:
    return not (trigger.endswith(":varied") or trigger.startswith("heartbeat:"))


def _apart(zetas: np.ndarray) -> list[Row]:
    return [{"measure": "apart", "steps": steps, "zeta": zeta} for steps, zeta in enumerate(zetas.tolist(), 1)]


def _point(measure: str, trigger: Trigger) -> Row:
    return {"measure": measure, "trigger": trigger.rule, "value": trigger.value}


def _shared_out(episodes: int, prey: Sequence[Model]) -> Trial:
    """Return a trial that divides so many episodes among the opponents."""
    return Trial(max(episodes // max(len(prey), 1), 1))


@dataclass(frozen=True, eq=False)
class _Noisy(Network):
    """An actor whose observations are disturbed. The opponent's are not."""

    noise: Any = None
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    def logits(self, x: Array) -> Array:
        return super().logits(x + self.noise(self.rng, x.shape))
