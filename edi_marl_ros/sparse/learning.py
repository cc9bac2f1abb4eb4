"""Learning ζ: predict what a message does to teammates' actions, then practise on the team's returns."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from edi_marl_ros.comm.calibration import threshold_dial
from edi_marl_ros.comm.triggers import Trigger
from edi_marl_ros.sparse.episodes import Team
from edi_marl_ros.sparse.labels import Samples
from edi_marl_ros.sparse.practice import Decisions, Practice
from edi_marl_ros.sparse.regression import regress
from edi_marl_ros.sparse.trigger import FittedTrigger
from edi_marl_ros.sparse.tuning import scaled, tune, within
from edi_marl_ros.sparse.zeta import Zeta

LABELLED, PRACTISED = 0.08, 0.68
"""The shares of all episodes that the labels and the practice take."""
MIN_SAMPLES, SAMPLES_AN_UPDATE, MAX_UPDATES = 32, 100, 40_000
ROUNDS, MIN_ROUND_STEPS = 80, 2000
REVIEWS = (0.35, 0.5, 0.65, 0.8)
"""After which shares of the practice the budget is reviewed."""


def learn(
    team: Team, delta: FittedTrigger, budget: float, episodes: int, review: Callable[[FittedTrigger], float] | None
) -> FittedTrigger | None:
    """Return a learned trigger that sends about `budget` messages, or None if no message changes any action.

    Args:
        team: What plays.
        delta: Tuned send-on-delta. It plays the labelled episodes, and serves far outside their data.
        budget: The team's messages an episode.
        episodes: How many the whole fit may play.
        review: If the budget is only a guess, this returns the factor by which the trigger so far should send more.
    """
    team.bar.set_description("labels")
    rng, seeds = np.random.default_rng(team.seed), team.seeds("labels", max(round(LABELLED * episodes), 8))
    logged = team.label([scaled(delta, factor) for factor in rng.lognormal(0.5, 0.6, len(seeds))], seeds)
    samples = Samples(*map(np.concatenate, zip(*logged, strict=True)))
    if samples.present.sum() < MIN_SAMPLES or not samples.effects.any():
        return None
    zeta, terms = _regressed(team, samples, delta.rule.value, budget)
    trigger = FittedTrigger(Trigger("learned", 1.0), delta.estimator, zeta, team.members)
    zeta.gains[-1] -= np.log(tune(team, trigger, within(budget), seeds[: len(seeds) // 16 + 4]).trigger.rule.value)

    team.bar.set_description("practice")
    practised = _practised(team, trigger, budget, round(PRACTISED * episodes), review, rng)
    # Practice sharpens ζ. A power of it decides alike at the threshold 1, and follows other thresholds as before.
    before, after = (each.logarithm(terms).std() + 1e-9 for each in (zeta, practised))
    return replace(trigger, zeta=practised.power(before / after))


def _regressed(team: Team, samples: Samples, fallback: float, budget: float) -> tuple[Zeta, np.ndarray]:
    """Return the root of the predicted effect as ζ, scaled so that 1 roughly meets the budget, and some terms."""
    inputs, effects = samples.inputs[samples.present], samples.effects[samples.present]
    updates = min(len(inputs) // SAMPLES_AN_UPDATE + 500, MAX_UPDATES)
    network = regress(inputs, inputs[:, 0], effects, updates, team.seed)
    zeta = Zeta(team.features, network, np.array([inputs.min(0), inputs.max(0)]), np.array([0.5, 0]), fallback)
    stride = len(inputs) // 50_000 + 1
    terms = zeta.terms(samples.inputs[::stride], samples.present[::stride])
    eagerness = budget / (team.length * sum(size > 0 for _, size in team.members))
    zeta.gains[-1] = -threshold_dial(zeta.logarithm(terms))(min(eagerness, 0.9))
    return zeta, terms


def _practised(
    team: Team,
    trigger: FittedTrigger,
    budget: float,
    episodes: int,
    review: Callable[[FittedTrigger], float] | None,
    rng: np.random.Generator,
) -> Zeta:
    """Return the trigger's ζ after rounds of practice, or as it is if there are too few episodes for that."""
    assert trigger.zeta
    rounds = min(int(episodes * team.length / MIN_ROUND_STEPS), episodes // 4, ROUNDS)
    if rounds < 2:
        return trigger.zeta

    def play(zeta: Zeta, number: int) -> Decisions:
        played = team.practise(replace(trigger, zeta=zeta), team.seeds(f"practice {number}", episodes // rounds))
        return Decisions(*map(np.concatenate, zip(*played, strict=True)))

    practice = Practice(trigger.zeta, play(trigger.zeta, 0), rng)
    for number in range(1, rounds):
        if review and number in [round(share * rounds) for share in REVIEWS]:
            budget *= review(replace(trigger, zeta=practice.zeta))
        practice.learn(play(practice.zeta, number), budget, pace=min(2 - 2 * number / rounds, 1))
    return practice.zeta
