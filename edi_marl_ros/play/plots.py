"""One style for all plots, which prints well and survives colour blindness."""

from io import BytesIO
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

from edi_marl_ros import files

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
