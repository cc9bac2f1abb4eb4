"""The thesis's hypotheses as claims that the data can support or contradict.

A claim is that a quantity, one value a seed, is positive. It is supported if its 95% interval lies above zero and
contradicted if it lies below. A hypothesis falls with any of its claims, and stands only with all.
"""

from collections.abc import Iterable

import numpy as np
from scipy.stats import spearmanr

from edi_marl_ros.play.statistics import over_seeds
from edi_marl_ros.study.results import BySeed, Results, difference
from edi_marl_ros.study.tables import Row

LEAST_SEEDS = 3
MESSAGES = (4, 8, 16, 32, 64, 122)
"""Where two teams are compared at equal messages."""
SIMILAR = 5.0
"""Points of `thesis_score` within which two teams count as alike."""
CONSTANT = 0.05
"""The share of a trained policy's action spread below which a policy counts as constant."""
PAIRS = {"particle": ("vanilla", "lrrl"), "diffdrive": ("vanilla_b", "lrrl_b"), "webots": ("vanilla", "lrrl")}
"""The vanilla and LRRL teams that chapter 7 compares in each environment."""


def verdict(claims: Iterable[BySeed]) -> str:
    """Return `supported`, `contradicted` or `undecided`."""
    estimates = [over_seeds([*claim.values()]) if len(claim) >= LEAST_SEEDS else None for claim in claims]
    if any(estimate and estimate.high < 0 for estimate in estimates):
        return "contradicted"
    return "supported" if estimates and all(estimate and estimate.low > 0 for estimate in estimates) else "undecided"


def gain(results: Results, environment: str, messages: Iterable[float] = MESSAGES) -> BySeed:
    """Return the LRRL team's score less the vanilla team's, averaged over levels of messages (Figure 7-10)."""

    def score(rows: list[Row]) -> float:
        sent, scored = zip(*sorted((row["messages"], row["thesis_score"]) for row in rows), strict=True)
        return float(np.interp([*messages], sent, scored).mean())

    curves = results.where(measure="curve", environment=environment)
    vanilla, lrrl = (curves.where(variant=name).by_seed(score) for name in PAIRS[environment])
    return difference(lrrl, vanilla)


def hypotheses(results: Results) -> dict[str, dict[str, BySeed]]:
    """Return each hypothesis's claims, by what they measure."""
    curves, vanilla = results.where(measure="curve"), results.where(variant="vanilla")
    learned = vanilla.where(measure="curve", environment="particle", trigger="learned")
    ran = [environment for environment in PAIRS if curves.where(environment=environment).rows]
    moved = {name: curves.where(environment=name, trigger="always") for name in ran if name != "particle"}
    noise = {name: _lrrl_lead(results.where(measure="noise", noise=name)) for name in ("none", "uniform", "gaussian")}
    spread = {name: results.where(measure="spread", variant=name).column("spread") for name in ("vanilla", "constant")}
    allowed = {seed: CONSTANT * value for seed, value in spread["vanilla"].items()}
    return {
        "1. LRRL gives the same score on fewer messages": {
            f"LRRL's lead at equal messages, {name}": gain(results, name) for name in ran
        },
        "2. LRRL does better on moving to a more real environment": {
            f"LRRL's lead, trained in particle and played in {name}": _lrrl_lead(rows) for name, rows in moved.items()
        },
        "4. ζ grows with the steps between two states": {
            "rank correlation": _trend(vanilla.where(measure="apart", environment="particle"), "steps", "zeta")
        },
        "5. The loss of return stays within ζ/(1−γ)": {
            "least margin over the thresholds": vanilla.where(measure="bound").by_seed(
                lambda rows: min(row["bound"] - row["loss"] for row in rows)
            )
        },
        "6. Score and messages fall as the threshold rises": {
            f"rank correlation of the fall in {key}": _trend(learned, "value", key, sign=-1)
            for key in ("thesis_score", "messages")
        },
        "7. Robustness alone gives a constant policy": {
            f"{CONSTANT:.0%} of the vanilla action spread, less its own": difference(allowed, spread["constant"])
        },
        "8. LRRL scores alike without noise and better with it": {
            f"{SIMILAR:g} points less the gap without noise": {k: SIMILAR - abs(v) for k, v in noise["none"].items()},
            "LRRL's lead under uniform noise": noise["uniform"],
            "LRRL's lead under Gaussian noise": noise["gaussian"],
        },
    }


def _lrrl_lead(results: Results) -> BySeed:
    return difference(results.where(variant="lrrl").column(), results.where(variant="vanilla").column())


def _trend(results: Results, x: str, y: str, sign: int = 1) -> BySeed:
    def correlation(rows: list[Row]) -> float:
        xs, ys = [row[x] for row in rows], [row[y] for row in rows]
        return sign * float(spearmanr(xs, ys)[0]) if len(set(ys)) > 1 else 0.0

    return results.by_seed(correlation)
