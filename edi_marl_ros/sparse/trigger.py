"""A trigger with everything that it needs to run, and its file."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from edi_marl_ros import archive, config
from edi_marl_ros.comm.belief import Estimator
from edi_marl_ros.comm.triggers import Trigger
from edi_marl_ros.errors import UserError
from edi_marl_ros.sparse.features import Features
from edi_marl_ros.sparse.zeta import Zeta
from edi_marl_ros.team.network import Network

FORMAT = 2
"""Format 1 had no correction."""
FOR_TASKS = ("moved", "changed", "blocked", "blocking", "seeing", "news")


@dataclass(frozen=True, eq=False)
class FittedTrigger:
    """What `fit_trigger` returns. Printed, it tells which rule won and how the others fared."""

    rule: Trigger
    """The rule that won, and its threshold or period."""
    estimator: Estimator = Estimator()  # noqa: RUF009
    """How a shared vector is taken to move between messages."""
    zeta: Zeta | None = None
    """What the rule `learned` compares with its threshold."""
    team: tuple[tuple[str, int], ...] = ()
    """Each agent's name and how many numbers it shares, if ζ was fitted to them."""
    report: str = ""
    """Each rule's messages and return on the fit's held-out episodes."""

    def __str__(self) -> str:
        return self.report or f"{self.rule} with the estimator {self.estimator}"

    def at(self, value: float) -> "FittedTrigger":
        """Return the same rule with another threshold or period. A higher one sends less."""
        return replace(self, rule=replace(self.rule, value=value), report="")

    def check(self, agents: Sequence[Any], sizes: Sequence[int]) -> None:
        """Refuse a team other than the one that ζ was fitted to. An agent that is absent has the size 0."""
        fitted, given = dict(self.team), dict(zip(map(str, agents), sizes, strict=True))
        if self.zeta and (list(fitted) != list(given) or any(given[name] not in (0, fitted[name]) for name in given)):
            raise UserError(f"this trigger was fitted to agents that share {fitted} numbers, not {given}")

    def save(self, path: str | Path) -> None:
        """Write an `.npz` file that holds no pickle, for `load_trigger`."""
        about = {"trigger_format": FORMAT, "rule": str(self.rule), "heartbeat": self.rule.heartbeat}
        about |= {"estimator": str(self.estimator), "team": self.team, "report": self.report}
        arrays = {}
        if zeta := self.zeta:
            about |= {"features": asdict(zeta.features), "fallback": zeta.fallback, "corrected": bool(zeta.correction)}
            arrays = {"limits": zeta.limits, "gains": zeta.gains}
            for name, network in (("network", zeta.network), ("correction", zeta.correction)):
                arrays |= {f"{name}_{number}": array for number, array in enumerate(network.arrays if network else ())}
        archive.write(Path(path).expanduser(), arrays | {"about": np.array(json.dumps(about))})


def load_trigger(path: str | Path) -> FittedTrigger:
    """Read what `FittedTrigger.save` wrote. It needs only NumPy."""
    if not (path := Path(path).expanduser()).is_file():
        raise UserError(f"there is no file {path}")
    with archive.opened(path, "a fitted trigger") as arrays:
        about, zeta = json.loads(str(arrays["about"])), None
        archive.check_format(about["trigger_format"], FORMAT)
        if "features" in about:
            features, network = config.build(Features, about["features"]), _network(arrays, "network")
            correction = _network(arrays, "correction") if about.get("corrected") else None
            zeta = Zeta(features, network, arrays["limits"], arrays["gains"], about["fallback"], correction)
            if len(zeta.gains) < 2:
                raise ValueError("it has too few gains")
            if not np.isfinite(zeta.logarithm(zeta.terms(zeta.limits, np.ones(2)))):
                raise UserError("its ζ-network holds numbers that are not finite")
        rule, team = Trigger.parse(about["rule"], heartbeat=about["heartbeat"]), tuple(map(tuple, about["team"]))
        return FittedTrigger(rule, Estimator.parse(about["estimator"]), zeta, team, about["report"])


def _network(arrays: Mapping[str, np.ndarray], name: str) -> Network:
    """Read a network's numbered arrays: the weights, and then the biases."""
    stored = tuple(arrays[f"{name}_{number}"] for number in range(sum(key.startswith(name) for key in arrays)))
    return Network(stored[: len(stored) // 2], stored[len(stored) // 2 :], output="linear")


def resolve(trigger: FittedTrigger | Path | str, estimator: str | None = None, heartbeat: int = 0) -> FittedTrigger:
    """Accept a fitted trigger, the path of its `.npz` file, or a rule as text."""
    wanted = Estimator.parse(estimator or "hold")
    if isinstance(trigger, Path) or (isinstance(trigger, str) and trigger.lower().endswith(".npz")):
        trigger = load_trigger(trigger)
    elif isinstance(trigger, str):
        if (rule := Trigger.parse(trigger)).rule in FOR_TASKS:
            raise UserError(f"the trigger {rule.rule} reads what only a task of this package has")
        trigger = FittedTrigger(rule, Estimator("line") if rule.rule == "predict" else wanted)
    elif not isinstance(trigger, FittedTrigger):
        raise UserError(f"trigger must be text such as 'delta:0.2', or what fit_trigger returns, not {trigger!r}")
    if estimator and trigger.estimator != wanted:
        raise UserError(f"the trigger {trigger.rule} goes with the estimator {trigger.estimator}, not {wanted}")
    return replace(trigger, rule=replace(trigger.rule, heartbeat=heartbeat)) if heartbeat else trigger
