"""The report that repeats the thesis: its tables and figures under their own numbers, and a verdict on each claim."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from edi_marl_ros.play import plots
from edi_marl_ros.play.statistics import over_seeds
from edi_marl_ros.study.report import Section
from edi_marl_ros.study.results import METHOD, Results, estimate
from edi_marl_ros.study.tables import Row
from edi_marl_ros.study.thesis import published
from edi_marl_ros.study.thesis.verdicts import LEAST_SEEDS, MESSAGES, PAIRS, gain, hypotheses, verdict

TITLE = "Efficient Communication in Robust Multi-agent Reinforcement Learning (de Gooijer, 2023), repeated"
LETTERS = {"particle": "A", "diffdrive": "B", "webots": "C"}


def sections(results: Results) -> list[Section]:
    """Lay out the report. What needs Webots results that were not given says so."""
    a = results.where(environment="particle")
    parts = [
        _verdicts(results),
        _figure("3-3", "The game with its original reward", _by_threshold(a, ["chase"])),
        _figure("4-4", "ζ for states further apart", _apart(a, ["vanilla"])),
        _figure("4-5", "Score and messages by threshold", _by_threshold(a, ["vanilla"])),
        _bound(results.where(variant="vanilla", measure="bound")),
        _noise(results.where(measure="noise")),
        *(_always_sending(results, number) for number in published.ALWAYS_SENDING),
    ]
    for first, (environment, letter) in zip((1, 4, 7), LETTERS.items(), strict=True):
        there, teams = results.where(environment=environment), PAIRS[environment]
        every_team = [*PAIRS["particle"], *teams] if environment == "diffdrive" else teams
        parts += [
            _figure(f"7-{first}", f"ζ for states further apart, {letter}", _apart(there, teams)),
            _figure(f"7-{first + 1}", f"Score and messages by threshold, {letter}", _by_threshold(there, teams)),
            _figure(f"7-{first + 2}", f"Score against messages, {letter}", _curves(there, environment, every_team)),
        ]
    parts.append(_figure("7-10", "What LRRL gains at equal messages", _gains(results)))
    return [*parts, _grid(results.where(measure="grid"))]


def _verdicts(results: Results) -> Section:
    rows = []
    for name, claims in hypotheses(results).items():
        for number, (claim, values) in enumerate(claims.items()):
            head = (name, verdict(claims.values())) if number == 0 else ("", "")
            rows.append({"hypothesis": head[0], "verdict": head[1], "must be positive": claim, "is": estimate(values)})
    rule = (
        f"A hypothesis is supported if all its intervals lie above zero, and contradicted if one lies below; each "
        f"needs {LEAST_SEEDS} seeds. Only environments that ran count. Teams ending in _b were trained further in B."
    )
    return Section("verdicts", "Verdicts", f"Scores are thesis_score. {METHOD} {rule}", rows)


def _bound(results: Results) -> Section:
    rows = [
        {
            "ζ threshold": threshold,
            "ζ/(1−γ)": results.where(value=threshold).values("bound")[0],
            "loss of return": estimate(results.where(value=threshold).column("loss")),
            "messages": estimate(results.where(value=threshold).column("messages")),
            "thesis (loss of thesis_score)": published.RETURN_LOST.get(threshold, ""),
        }
        for threshold in results.values("value")
    ]
    text = "The vanilla team against its own prey, with Algorithm 6 labels. The return is discounted by the critic's γ."
    return Section("table-4-1", "Table 4-1. The loss of return against its bound", text, rows)


def _noise(results: Results) -> Section:
    rows = [
        {"noise": noise, "team": team, "ours": estimate(results.where(noise=noise, variant=team).column()), "thesis": n}
        for noise, theirs in published.UNDER_NOISE.items()
        for team, n in theirs.items()
    ]
    text = "Uniform ±0.1 or Gaussian σ = 0.2 on each number that a predator observes. The prey's view is clean."
    return Section("table-5-1", "Table 5-1. Scores under observation noise", text, rows)


def _always_sending(results: Results, number: str) -> Section:
    environment, theirs = published.ALWAYS_SENDING[number]
    there = results.where(measure="curve", environment=environment, trigger="always")
    rows = [
        {"team": team, "ours": estimate(there.where(variant=team).column()), "thesis": n} for team, n in theirs.items()
    ]
    return Section(f"table-{number}", f"Table {number}. Always sending in environment {LETTERS[environment]}", "", rows)


def _grid(results: Results) -> Section:
    figure, (axis,) = plots.panels(1, width=6.4)
    for number, name in enumerate(results.values("trigger")):
        rows = results.where(trigger=name).rows
        plots.line(axis, number, name, [row["messages_a_step"] for row in rows], [row["return"] for row in rows])
    axis.set(xlabel="messages a step", ylabel="discounted return")
    table: list[Row] = [{key.replace("_", " "): row[key] for key in row if key != "measure"} for row in results.rows]
    text = (
        "Algorithms 4 and 5 on a grid. With the exact Γ no step loses more than ζ in Q, so the return is within the "
        "bound of the optimal. The ζ rule sees only the sender's own news and has no such guarantee."
    )
    return Section("grid", "The original method: Γ beside ζ", text, table, _labelled(figure))


def _figure(number: str, title: str, figure: Figure | None) -> Section:
    return Section(f"figure-{number}", f"Figure {number}. {title}", "" if figure else "Not run.", figure=figure)


def _apart(results: Results, teams: Sequence[str]) -> Figure | None:
    figure, (axis,) = plots.panels(1, width=6.4)
    for number, team in enumerate(teams):
        if (rows := results.where(measure="apart", variant=team)).rows:
            steps, (zeta, low, high) = rows.series("steps", "zeta")
            plots.line(axis, number, team, steps, zeta, (low, high))
    axis.set(xlabel="steps apart", ylabel="mean ζ")
    return _labelled(figure)


def _by_threshold(results: Results, teams: Sequence[str]) -> Figure | None:
    figure, axes = plots.panels(2)
    for axis, key in zip(axes, ("thesis_score", "messages"), strict=True):
        for number, team in enumerate(teams):
            curve = results.where(measure="curve", variant=team)
            if (learned := curve.where(trigger="learned")).rows:
                thresholds, (value, low, high) = learned.series("value", key)
                plots.line(axis, number, team, thresholds, value, (low, high))
            if always := curve.where(trigger="always").column(key):
                level, colour = over_seeds([*always.values()]).value, plots.COLOURS[number]
                axis.axhline(level, color=colour, linestyle="--", linewidth=1, label=f"{team}, always sending")
        axis.set(xlabel="ζ threshold", ylabel=key)
    return _labelled(figure)


def _curves(results: Results, environment: str, teams: Sequence[str]) -> Figure | None:
    figure, (axis,) = plots.panels(1, width=6.4)
    for number, team in enumerate(teams):
        curve = results.where(measure="curve", variant=team)
        settings = dict.fromkeys((row["trigger"], row["value"]) for row in curve.rows)
        points = [curve.where(trigger=trigger, value=value) for trigger, value in settings]
        if measured := sorted((_mean(p, "messages")[0], *_mean(p, "thesis_score")) for p in points):
            messages, score, low, high = zip(*measured, strict=True)
            plots.line(axis, number, team, messages, score, (low, high))
            if theirs := published.CURVES.get((environment, team)):
                axis.plot(*np.transpose(theirs), ":", color=plots.COLOURS[number], label=f"{team} in the thesis")
    axis.set(xlabel="messages an episode", ylabel="thesis_score")
    return _labelled(figure)


def _gains(results: Results) -> Figure | None:
    figure, (axis,) = plots.panels(1, width=6.4)
    for number, (environment, letter) in enumerate(LETTERS.items()):
        if gain(results, environment):
            value, low, high = np.transpose([over_seeds([*gain(results, environment, [m]).values()]) for m in MESSAGES])
            plots.line(axis, number, f"environment {letter}", MESSAGES, value, (low, high))
    axis.axhline(0, color="#444444", linewidth=1)
    axis.set(xlabel="messages an episode", ylabel="LRRL less vanilla, thesis_score")
    return _labelled(figure)


def _mean(results: Results, key: str) -> tuple[float, float, float]:
    return over_seeds([*results.column(key).values()])


def _labelled(figure: Figure) -> Figure | None:
    """Add the legend, or return None if nothing was drawn."""
    if not figure.axes[-1].get_legend_handles_labels()[0]:
        return None
    figure.axes[-1].legend(frameon=False, fontsize="small")
    return figure
