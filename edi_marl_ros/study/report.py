"""A study's report: one self-contained HTML page, with each table as CSV and each picture as PNG and PDF."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jinja2 import Environment
from matplotlib.figure import Figure

from edi_marl_ros import files
from edi_marl_ros.play import plots
from edi_marl_ros.play.statistics import Estimate
from edi_marl_ros.study.tables import Row, write_csv

PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{ title }}</title>
<style>
  body { font: 16px/1.5 system-ui, sans-serif; color: #222; max-width: 64rem; margin: 2rem auto; padding: 0 1rem }
  h2 { margin-top: 2.5rem; font-size: 1.2rem }
  img { max-width: 100%; max-height: 26rem }
  div { overflow-x: auto }
  table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 0.92rem }
  th, td { padding: 0.25rem 0.7rem; text-align: left; vertical-align: top; border-bottom: 1px solid #ddd }
</style>
<h1>{{ title }}</h1>
{% for section in sections %}
<h2 id="{{ section.name }}">{{ section.title }}</h2>
<p>{{ section.text }}</p>
{% if section.figure %}
<img alt="{{ section.title }}" src="data:image/png;base64,{{ pictures[section.name] }}">
{% endif %}
{% if section.rows %}
<div><table>
<tr>{% for column in section.rows[0] %}<th>{{ column }}</th>{% endfor %}</tr>
{% for row in section.rows %}<tr>{% for value in row.values() %}<td>{{ value | cell }}</td>{% endfor %}</tr>
{% endfor %}</table></div>
{% endif %}
{% endfor %}
</html>
"""


@dataclass(frozen=True)
class Section:
    """A heading and a paragraph, then a picture, a table or both."""

    name: str
    """The stem of its files."""
    title: str
    text: str
    rows: list[Row] = field(default_factory=list)
    figure: Figure | None = None


def write_report(title: str, sections: Sequence[Section], out: Path) -> Path:
    """Write the page and its parts, and return the page."""
    pictures = {}
    for section in sections:
        if section.rows:
            write_csv([_spread_out(row) for row in section.rows], out / "tables" / f"{section.name}.csv")
        if section.figure:
            plots.save(section.figure, path := out / "figures" / f"{section.name}.png")
            pictures[section.name] = base64.b64encode(path.read_bytes()).decode()
    environment = Environment(autoescape=True, trim_blocks=True)
    environment.filters["cell"] = _cell
    page = environment.from_string(PAGE).render(title=title, sections=sections, pictures=pictures)
    files.write_text(out / "report.html", page)
    return out / "report.html"


def _cell(value: Any) -> str:
    if isinstance(value, Estimate):
        return format(value, ".1f" if max(map(abs, value)) > 1 else ".3f")
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _spread_out(row: Row) -> Row:
    """Give an interval's ends columns of their own."""
    flat: Row = {}
    for key, value in row.items():
        ends = isinstance(value, Estimate)
        flat |= dict(zip((key, f"{key} low", f"{key} high"), value, strict=True)) if ends else {key: value}
    return flat
