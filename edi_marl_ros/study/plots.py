"""Pictures of curves, in one style that prints well and survives colour blindness."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

from edi_marl_ros import files
from edi_marl_ros.study.tables import Row, distinct, select

COLOURS = ("#D55E00", "#0072B2", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000", "#999999")
MARKERS = "osD^vPX*"


def panels(count: int, share_y: bool = False, width: float = 4.6) -> tuple[Figure, list[Axes]]:
    """Return a figure of up to three panels a row."""
    columns = min(count, 3)
    lines = -(-count // columns)
    figure = Figure(figsize=(width * columns + 0.6, 3.7 * lines), layout="constrained")
    axes = list(figure.subplots(lines, columns, squeeze=False, sharey=share_y).flat)
    for axis in axes:
        axis.spines[["top", "right"]].set_visible(False)
        axis.grid(alpha=0.25)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def line(axis: Axes, number: int, label: str, x: Any, y: Any, band: tuple[Any, Any] | None = None) -> None:
    """Draw the `number`-th series, with its interval."""
    colour, marker = COLOURS[number % len(COLOURS)], MARKERS[number % len(MARKERS)]
    axis.plot(x, y, marker=marker, markersize=3.5, color=colour, label=plain(label), zorder=20 - min(number, 10))
    if band:
        axis.fill_between(x, *band, color=colour, alpha=0.15, linewidth=0)


def messages_axis(axis: Axes, most: float) -> None:
    """Make the horizontal axis show messages, from silence up, spreading out the low end."""
    axis.set_xscale("symlog", linthresh=2, linscale=0.4)
    axis.set_xticks([tick for tick in (0, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024) if tick < 1.1 * most])
    axis.xaxis.set_major_formatter(ScalarFormatter())
    axis.minorticks_off()
    axis.set(xlabel="messages an episode", xlim=(-0.15, 1.15 * max(most, 1)))


def plain(text: str) -> str:
    """Keep a user's name from being read as mathematics, or hidden from a legend."""
    return text.replace("$", r"\$").replace("_", " _", text.startswith("_"))


def save(figure: Figure, path: Path) -> None:
    """Write a picture as PNG, and as PDF for a paper."""
    for kind in ("png", "pdf"):
        figure.savefig(picture := BytesIO(), format=kind, dpi=160)  # Its PDF writer crashes on a full disk.
        with files.replacing(path.with_suffix(f".{kind}")) as scratch:
            scratch.write_bytes(picture.getvalue())


def score_against_messages(rows: Sequence[Row]) -> Figure:
    """Draw a panel for each model and a line for each rule, with 95% intervals (Figure 7-3)."""
    models, rules = distinct(rows, "model"), [r for r in distinct(rows, "rule") if r not in ("always", "never")]
    figure, axes = panels(len(models), share_y=True, width=4.6 if len(models) > 1 else 6.4)
    for axis, model in zip(axes, models, strict=True):
        for number, rule in enumerate(rules):
            if points := select(rows, model=model, rule=rule):
                x, y, low, high, _ = _columns(points, "messages")
                line(axis, number, rule, x, y, (low, high))
        for rule, style in (("always", "--"), ("never", ":")):
            for end in select(rows, model=model, rule=rule):
                axis.axhline(end["thesis_score"], color="#444444", linestyle=style, linewidth=1, label=rule)
                axis.plot(end["messages"], end["thesis_score"], "o", color="#444444", markersize=4)
        messages_axis(axis, max(row["messages"] for row in rows))
        axis.set(title=plain(model), ylabel="thesis_score")
    lines = {label: handle for axis in axes for handle, label in zip(*axis.get_legend_handles_labels(), strict=True)}
    axes[min(len(axes), 3) - 1].legend(lines.values(), lines, frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def against_threshold(rows: Sequence[Row]) -> Figure:
    """Draw score and messages against the ζ threshold, a line for each model (Figure 7-2)."""
    figure, (score_axis, message_axis) = panels(2)
    for number, model in enumerate(distinct(rows, "model")):
        x, y, low, high, messages = _columns(select(rows, model=model), "value")
        line(score_axis, number, model, x, y, (low, high))
        line(message_axis, number, model, x, messages)
    score_axis.set(xlabel="ζ threshold", ylabel="thesis_score")
    message_axis.set(xlabel="ζ threshold", ylabel="messages an episode")
    message_axis.legend(frameon=False)
    return figure


def _columns(rows: Sequence[Row], x: str) -> list[list[float]]:
    ordered = sorted(rows, key=lambda row: row[x])
    keys = (x, "thesis_score", "thesis_score_low", "thesis_score_high", "messages")
    return [[row[key] for row in ordered] for key in keys]
