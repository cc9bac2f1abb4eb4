"""Learning ζ: label episodes, regress, do so again on the trigger's own episodes, then search on returns."""

from dataclasses import replace

import numpy as np

from edi_marl_ros.comm.calibration import threshold_dial
from edi_marl_ros.comm.triggers import Trigger
from edi_marl_ros.sparse.episodes import Team
from edi_marl_ros.sparse.features import GENERAL
from edi_marl_ros.sparse.labels import Samples
from edi_marl_ros.sparse.regression import regress
from edi_marl_ros.sparse.search import search
from edi_marl_ros.sparse.trigger import FittedTrigger
from edi_marl_ros.sparse.tuning import scaled, tune
from edi_marl_ros.sparse.zeta import Zeta

LABELLED, SEARCHED, GENERATIONS = (0.08, 0.16), 0.4, 24
"""The shares of all episodes that each round of labels and the search take, and the search's steps."""
MIN_SAMPLES, MIN_PAIRS, UPDATES_A_STEP, MAX_UPDATES = 32, 25, 0.35, 40_000


def learn(team: Team, delta: FittedTrigger, budget: float, episodes: int) -> FittedTrigger | None:
    """Return a learned trigger that sends about `budget` messages, or None if there is nothing to learn from.

    Args:
        team: What plays.
        delta: Send-on-delta, tuned to the budget. It plays the first round, and serves far outside the data.
        budget: Messages an episode.
        episodes: How many the whole fit may play.
    """
    trigger, rng, logged = delta, np.random.default_rng(team.seed), list[Samples]()
    for number, share in enumerate(LABELLED):
        team.bar.set_description(f"labels {number + 1}")
        seeds = team.seeds(f"labels {number}", max(round(share * episodes), 4))
        logged += team.label([scaled(trigger, factor) for factor in rng.lognormal(0.5, 0.6, len(seeds))], seeds)
        samples = Samples(*map(np.concatenate, zip(*logged, strict=True)))
        if samples.present.sum() < MIN_SAMPLES or not samples.effects.any():
            return None
        team.bar.set_description(f"network {number + 1}")
        updates = min(round(UPDATES_A_STEP * len(seeds) * team.length) + 300, MAX_UPDATES)
        zeta, terms = _regressed(team, samples, delta.rule.value, budget, updates)
        trigger = FittedTrigger(Trigger("learned", 1.0), delta.estimator, zeta, team.members)
        trigger = tune(
            team, trigger, lambda played: played.messages.mean() - budget, seeds[: len(seeds) // 16 + 4]
        ).trigger
    team.bar.set_description("search")
    return _searched(team, trigger, zeta, terms, budget, round(SEARCHED * episodes / 2))


def _regressed(team: Team, samples: Samples, fallback: float, budget: float, updates: int) -> tuple[Zeta, np.ndarray]:
    """Return ζ, scaled so that a threshold of 1 roughly meets the budget, and its terms for the samples."""
    inputs, effects = samples.inputs[samples.present], samples.effects[samples.present]
    effects /= effects.mean(0) + 1e-30
    effects[:, 1] += 0.03 * effects[:, 0]  # Rewards may show no harm at all, as when they come only at the end.
    network = regress(inputs, inputs[:, 0], effects, updates, team.seed)
    gains = np.concatenate([[0.5, 0.5], np.zeros(GENERAL + 1)])
    zeta = Zeta(team.features, network, np.array([inputs.min(0), inputs.max(0)]), gains, fallback)
    stride = len(samples.inputs) // 20_000 + 1
    terms = zeta.terms(samples.inputs[::stride], samples.present[::stride])
    eagerness = budget / (team.length * sum(size > 0 for _, size in team.members))
    gains[-1] = -threshold_dial(terms @ gains[:-1])(min(eagerness, 0.9))
    return zeta, terms


def _searched(
    team: Team, trigger: FittedTrigger, zeta: Zeta, terms: np.ndarray, budget: float, pairs: int
) -> FittedTrigger:
    """Adjust the gains. Changes are measured among the samples near the threshold, so they hardly shift it."""
    if not (generations := min(pairs // MIN_PAIRS, GENERATIONS)):
        return trigger
    pairs //= generations
    distance = abs(terms @ zeta.gains[:-1] + zeta.gains[-1] - np.log(trigger.rule.value))
    close = terms[distance <= np.quantile(distance, 0.2)]
    centre, spread = close.mean(0), np.maximum(close.std(0), 0.2)

    def changed(change: np.ndarray) -> np.ndarray:
        gains = change[:-1] / spread
        return zeta.gains + np.append(gains, change[-1] - gains @ centre - np.log(trigger.rule.value))

    def using(gains: np.ndarray) -> FittedTrigger:
        return replace(trigger, zeta=replace(zeta, gains=gains)).at(1.0)

    def play(changes: np.ndarray, generation: int) -> tuple[np.ndarray, np.ndarray]:
        triggers = [using(changed(change)) for change in np.concatenate(changes)]
        played = team.play(triggers, team.seeds(f"search {generation}", pairs) * 2)
        return played.returns.reshape(2, -1), played.messages.reshape(2, -1)

    gains = changed(search(play, len(zeta.gains), budget, generations, pairs, team.seed))
    # A power of ζ decides alike at the threshold 1. In this one, messages follow the threshold about as in `delta`.
    return using(gains * 0.6 * (np.std(terms @ zeta.gains[:-1]) + 1e-9) / (np.std(terms @ gains[:-1]) + 1e-9))
