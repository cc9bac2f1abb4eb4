"""Trajectories in text, as loggers, spreadsheets, `rostopic echo -p`, PlotJuggler and TUM's tools save them."""

import csv
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

import numpy as np

from edi_marl_ros.errors import UserError
from edi_marl_ros.nodes.graph.frames import yaw

TITLES = {
    "time": "t|time|timestamp|time stamp|stamp|secs?|seconds|date ?time|elapsed|.*header stamp",
    "x": "(pos |pose |p|t)?x|x pos(ition)?|(.* )?(position|translation) x",
    "y": "(pos |pose |p|t)?y|y pos(ition)?|(.* )?(position|translation) y",
    "heading": "(.* )?(heading|yaw|theta)|θ|psi|angle|orientation",
    "robot": "robot|robot (name|id)|name|agent|vehicle",
    **{f"q{axis}": f"q ?{axis}|(.* )?(orientation|rotation|quat|quaternion) {axis}" for axis in "xyzw"},
}
"""What each column may be called, in lower case and with a space for any punctuation."""
LENGTHS = {"m": 1, "metres": 1, "meters": 1, "cm": 1e-2, "mm": 1e-3}
UNITS: dict[str, dict[str, float]] = {
    "time": {"s": 1, "sec": 1, "seconds": 1, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9},
    "x": LENGTHS,
    "y": LENGTHS,
    "heading": {"rad": 1, "radians": 1, **dict.fromkeys(("deg", "degrees", "°"), math.pi / 180)},
}
UNTITLED = {3: "time x y", 4: "time x y heading", 8: "time x y z qx qy qz qw"}
"""The columns of a table without titles, by their number."""
DELIMITERS = "\t;,| "
GAPS = ("", "na", "n/a", "#n/a", "null", "none", "-")


class Column(NamedTuple):
    """Where a quantity stands, and the size of its unit if the title names one."""

    position: int
    scale: float | None = None


def read_table(text: str) -> dict[str, np.ndarray]:
    """Return each robot's rows of seconds, x, y and heading. A missing value is NaN."""
    if "\0" in text:
        raise UserError("it is not UTF-8 text; save it as CSV in UTF-8")
    lines = [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip(DELIMITERS + '"')]
    start, delimiter, columns, titles = _layout(lines)
    tracks = defaultdict(list)
    for number, line in lines[start:]:
        if line.lstrip().startswith("#") or (cells := _cells(line, delimiter)) == titles:
            continue
        if titles and any(cells[len(titles) :]):
            raise UserError(f"line {number} has {len(cells)} values under {len(titles)} titles")
        row = {name: "".join(cells[column.position :][:1]) for name, column in columns.items()}
        name = row.pop("robot", "robot")
        values = {key: _number(cell, f"line {number}: {key}") * (columns[key].scale or 1) for key, cell in row.items()}
        if not columns["time"].scale:
            values["time"] /= _epoch_unit(values["time"])
        if name or not math.isnan(values["time"]):  # Otherwise it is a row of dashes under the titles.
            tracks[name].append((values["time"], values["x"], values["y"], _heading(values)))
    return {name: np.array(rows) for name, rows in tracks.items()}


def _layout(lines: list[tuple[int, str]]) -> tuple[int, str, dict[str, Column], list[str]]:
    """Return the first line of values, the delimiter, the columns and their titles."""
    for index, delimiter, cells in _readings(lines):
        if {"time", "x", "y"} <= (columns := _columns(cells)).keys():
            return index + 1, delimiter, columns, cells
    for index, delimiter, cells in _readings(lines):
        if len(cells) in UNTITLED and all(re.fullmatch(r"[-+]?[\d.,]+([eE][-+]?\d+)?", cell) for cell in cells):
            if index and not lines[index - 1][1].lstrip().startswith("#"):
                break
            return index, delimiter, {name: Column(at) for at, name in enumerate(UNTITLED[len(cells)].split())}, []
    raise UserError("it has no line of titles with `time`, `x` and `y`; `heading` and `robot` may be added")


def _readings(lines: list[tuple[int, str]]) -> Iterator[tuple[int, str, list[str]]]:
    for index, (_, line) in enumerate(islice(lines, 50)):
        for delimiter in DELIMITERS:
            yield index, delimiter, _cells(line.lstrip("#% "), delimiter)


def _cells(line: str, delimiter: str) -> list[str]:
    if len(line) > csv.field_size_limit():
        raise UserError(f"a line may have at most {csv.field_size_limit():,} characters")
    cells = next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _columns(titles: list[str]) -> dict[str, Column]:
    """Recognise titles such as `X`, `time (ms)`, `yaw_deg` and `field.pose.position.x`."""
    columns: dict[str, Column] = {}
    for position, title in enumerate(titles):
        words = re.findall(r"[^\W_]+|°", title[-200:].lower())
        for name, pattern in TITLES.items():
            units, scale = UNITS.get(name, {}), None
            if words and words[-1] in units and re.fullmatch(pattern, " ".join(words[:-1])):
                scale = units[words[-1]]
            elif not re.fullmatch(pattern, " ".join(words)):
                continue
            if name in columns and name in ("x", "y"):
                raise UserError(f"both {titles[columns[name].position]!r} and {title!r} could be {name}; keep one")
            columns.setdefault(name, Column(position, scale))
    return columns


def _number(cell: str, what: str) -> float:
    """Read a number with a decimal point or comma, or an ISO date and time as seconds."""
    try:
        return math.nan if cell.lower() in GAPS else float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        try:
            moment = datetime.fromisoformat(cell if what.endswith("time") else "")
        except ValueError:
            raise UserError(f"{what} must be a number, not {cell[:40]!r}") from None
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _epoch_unit(time: float) -> float:
    """Return how many units make a second, for a time so large that it must count from 1970."""
    return next((unit for unit in (1e9, 1e6, 1e3) if time > 1e8 * unit), 1)


def _heading(values: dict[str, float]) -> float:
    if "heading" in values or not {"qz", "qw"} <= values.keys():
        return values.get("heading", 0.0)
    return yaw(*(values.get(f"q{axis}", 0.0) for axis in "xyzw"))
