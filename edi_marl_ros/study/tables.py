"""Rows of results as CSV."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from edi_marl_ros import files

Row = dict[str, Any]


def write_csv(rows: Sequence[Mapping[str, Any]], path: Path) -> None:
    """Write rows that may differ in their keys. Text stays text in a spreadsheet."""
    columns = list(dict.fromkeys(key for row in rows for key in row))
    with files.replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_cell, columns))
        writer.writerows([_cell(row.get(column, "")) for column in columns] for row in rows)


def select(rows: Sequence[Row], **wanted: Any) -> list[Row]:
    """Return the rows with the given values."""
    return [row for row in rows if all(row.get(key) == value for key, value in wanted.items())]


def distinct(rows: Sequence[Row], key: str) -> list[Any]:
    """Return a column's values in order of first appearance."""
    return list(dict.fromkeys(row[key] for row in rows))


def _cell(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return f"{value:.6g}" if isinstance(value, float) else value
