"""Pictures of a curve's points."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from edi_marl_ros.play.plots import line, messages_axis, panels, plain
from edi_marl_ros.study.tables import Row, distinct, select


def score_against_messages(rows: Sequence[Row], metric: str) -> Figure:
    """Draw a panel for each model and a line for each rule, with 95% intervals (Figure 7-3)."""
    models, rules = distinct(rows, "model"), [r for r in distinct(rows, "rule") if r not in ("always", "never")]
    figure, axes = panels(len(models), share_y=True, width=4.6 if len(models) > 1 else 6.4)
    for axis, model in zip(axes, models, strict=True):
        for number, rule in enumerate(rules):
            if points := select(rows, model=model, rule=rule):
                x, y, low, high, _ = _columns(points, "messages", metric)
                line(axis, number, rule, x, y, (low, high))
        for rule, style in (("always", "--"), ("never", ":")):
            for end in select(rows, model=model, rule=rule):
                axis.axhline(end[metric], color="#444444", linestyle=style, linewidth=1, label=rule)
                axis.plot(end["messages"], end[metric], "o", color="#444444", markersize=4)
        messages_axis(axis, max(row["messages"] for row in rows))
        axis.set(title=plain(model), ylabel=plain(metric))
    lines = {label: handle for axis in axes for handle, label in zip(*axis.get_legend_handles_labels(), strict=True)}
    axes[min(len(axes), 3) - 1].legend(lines.values(), lines, frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def against_threshold(rows: Sequence[Row], metric: str) -> Figure:
    """Draw score and messages against the ζ threshold, a line for each model (Figure 7-2)."""
    figure, (score_axis, message_axis) = panels(2)
    for number, model in enumerate(distinct(rows, "model")):
        x, y, low, high, messages = _columns(select(rows, model=model), "value", metric)
        line(score_axis, number, model, x, y, (low, high))
        line(message_axis, number, model, x, messages)
    score_axis.set(xlabel="ζ threshold", ylabel=plain(metric))
    message_axis.set(xlabel="ζ threshold", ylabel="messages an episode")
    message_axis.legend(frameon=False)
    return figure


def _columns(rows: Sequence[Row], x: str, metric: str) -> list[list[float]]:
    ordered = sorted(rows, key=lambda row: row[x])
    keys = (x, metric, f"{metric}_low", f"{metric}_high", "messages")
    return [[row[key] for row in ordered] for key in keys]
