"""Return against messages, for a fitted trigger and every simple rule."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from edi_marl_ros.comm.link import Link
from edi_marl_ros.play import plots
from edi_marl_ros.play.statistics import Estimate, over_episodes
from edi_marl_ros.settings import Range
from edi_marl_ros.sparse.episodes import Outcome, Team, playing
from edi_marl_ros.sparse.trigger import FittedTrigger, resolve
from edi_marl_ros.sparse.tuning import scaled, simple, simple_rules
from edi_marl_ros.sparse.vectors import Patch, Share

EPISODES, FACTOR, MAX_POINTS = Range(2, 10**6), 2.0, 7


class Point(NamedTuple):
    """One setting of a rule, with its mean messages and return an episode."""

    rule: str
    value: float
    messages: float
    score: Estimate
    """The return. All settings meet the same episodes, so the 95% interval is that of its gap to always sending."""


def trigger_curve(
    make_env: Callable[[], Any],
    policy: Any,
    *,
    share: Share,
    patch: Patch,
    trigger: FittedTrigger | Path | str | None = None,
    out: Path | str | None = "curve.png",
    episodes: int = 100,
    seed: int = 0,
    link: Link | None = None,
    estimator: str | None = None,
    senses_teammates: bool = False,
    cores: int | None = None,
    progress: bool = True,
) -> list[Point]:
    """Play each rule at several settings, draw them to `out` as PNG and PDF, and return the points.

    The simple rules use the trigger's estimator, and `predict` always uses `line`.

    Args:
        make_env: As for `fit_trigger`.
        policy: As for `fit_trigger`.
        share: As for `SparseEnv`.
        patch: As for `SparseEnv`.
        trigger: What `fit_trigger` returned, or the path of its file. Without one, only the simple rules are drawn.
        out: The picture's path, or None to draw nothing.
        episodes: How many episodes make a point. All points meet the same ones, which no fit has played.
        seed: Fixes the episodes.
        link: The loss, delay and range of the radio.
        estimator: As for `SparseEnv`.
        senses_teammates: As for `SparseEnv`.
        cores: As for `fit_trigger`.
        progress: Whether to draw a progress bar on standard error.
    """
    EPISODES.check("episodes", episodes)
    fitted = resolve(trigger or "always", estimator)
    wrapping = {"share": share, "patch": patch, "link": link, "senses_teammates": senses_teammates}
    with playing(make_env, policy, seed, cores, progress, **wrapping) as team:
        rules = [fitted] * (fitted.rule.rule == "learned")
        rules += [simple(team, rule, fitted.estimator, 0.1) for rule in simple_rules(team)]
        if fitted.estimator.rule != "line":
            rules.append(resolve(f"predict:{team.features.pace}"))
        seeds = team.seeds("curve", episodes)
        always, never = (team.play([resolve(rule)] * episodes, seeds) for rule in ("always", "never"))
        played = [(resolve("always"), always), (resolve("never"), never)]
        played += [setting for rule in rules for setting in _sweep(team, rule, seeds, always.messages.mean())]
    luck = always.returns - always.returns.mean()
    points = [
        Point(t.rule.rule, t.rule.value, float(x.messages.mean()), over_episodes(x.returns - luck)) for t, x in played
    ]
    if out is not None:
        _draw(points, Path(out).expanduser())
    return points


def _sweep(team: Team, start: FittedTrigger, seeds: list[int], most: float) -> Iterator[tuple[FittedTrigger, Outcome]]:
    """Go from a setting towards silence, and then towards sending at half the steps."""
    team.bar.set_description(start.rule.rule)
    for factor, trigger in ((FACTOR, start), (1 / FACTOR, scaled(start, 1 / FACTOR))):
        for _ in range(MAX_POINTS):
            yield trigger, (played := team.play([trigger] * len(seeds), seeds))
            if played.messages.mean() < min(0.02 * most, 2) if factor > 1 else played.messages.mean() > 0.35 * most:
                break
            trigger = scaled(trigger, factor)


def _draw(points: list[Point], path: Path) -> None:
    figure, (axis,) = plots.panels(1, width=6.4)
    for number, rule in enumerate(dict.fromkeys(point.rule for point in points[2:])):
        line = sorted((point.messages, *point.score) for point in points if point.rule == rule)
        messages, score, low, high = zip(*line, strict=True)
        plots.line(axis, number, rule, messages, score, (low, high))
    for end, style in zip(points, ("--", ":"), strict=False):
        axis.axhline(end.score.value, color="#444444", linestyle=style, linewidth=1, label=end.rule)
    plots.messages_axis(axis, points[0].messages)
    axis.set(ylabel="return")
    axis.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    plots.save(figure, path)
