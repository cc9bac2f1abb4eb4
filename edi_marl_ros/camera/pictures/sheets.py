"""A layout's markers as a PDF, at true size."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import Circle, PathPatch, Rectangle
from matplotlib.path import Path as Outline

from edi_marl_ros import files
from edi_marl_ros.camera.vision.layout import CELLS, CORNER_SIZE, CORNERS, Layout, pattern
from edi_marl_ros.hardware.setup.camera import CARD

PAGE = np.array([210, 297])
"""A4, in millimetres. Drawings are in millimetres from its centre, and stay within what Letter prints too."""
ROOM = np.array([196, 214])
"""The part of a page that cards may fill."""
CAPTION = 14
GUIDE = {"color": "0.55", "linewidth": 0.5}


def write_sheets(layout: Layout, path: Path) -> int:
    """Write a page for each corner, then the robots' cards, and return the number of pages."""
    pages = [*(_corner(layout, number) for number in range(len(CORNERS))), *_cards(layout)]
    with files.replacing(path) as scratch, PdfPages(scratch) as document:
        for page in pages:
            document.savefig(page.figure)
    return len(pages)


def _corner(layout: Layout, number: int) -> Axes:
    place, side = layout.corners[number], 1000 * CORNER_SIZE
    page = _page(
        f"Corner {number}: x {place.real:+.3f} m, y {place.imag:+.3f} m",
        "Tape this whole sheet flat on the floor, any way round. Its lines point at the arena's corner.\n"
        f"Corners 0 to 3 go anticlockwise, {layout.arena:.3f} m apart and {layout.arena * 2**0.5:.3f} m diagonally.",
    )
    _marker(page, number, 0, 0, side)
    for ray in (1, 1j, -1, -1j):
        ends = ray * np.array([0.6, 0.7]) * side
        page.plot(ends.real, ends.imag, **GUIDE)  # type: ignore[arg-type]
    return page


def _cards(layout: Layout) -> Iterator[Axes]:
    width = 1000 * CARD * max(marker.size for marker in layout.robots.values()) + 4
    columns, rows = (ROOM // (width, width + CAPTION)).astype(int)
    for index, (name, marker) in enumerate(layout.robots.items()):
        row, column = divmod(index % (rows * columns), columns)
        if row == column == 0:
            page = _page(
                "Robots", "Cut out each circle and fix it level on its robot, with its centre between the wheels."
            )
            yield page
        x, y = (column - (columns - 1) / 2) * width, ROOM[1] / 2 - (row + 0.5) * (width + CAPTION)
        side, radius = 1000 * marker.size, 500 * CARD * marker.size
        _marker(page, marker.number, x, y, side)
        page.add_patch(Circle((x, y), radius, fill=False, **GUIDE))
        page.text(x, y + 0.72 * side, "▲ front", ha="center", va="center", size=side / 8, color=GUIDE["color"])
        page.text(x, y - radius - 4, f"{name}\nmarker {marker.number}, {side:g} mm", ha="center", va="top", size=7)


def _page(title: str, advice: str) -> Axes:
    (left, bottom), (right, top) = -PAGE / 2, PAGE / 2
    page = Figure(PAGE / 25.4).add_axes((0, 0, 1, 1), xlim=(left, right), ylim=(bottom, top))
    page.set_axis_off()
    page.text(0, 121, title, ha="center", size=14, weight="bold")
    page.text(0, 118, advice, ha="center", va="top", size=9)
    page.plot([-50, -50, 50, 50], [-113, -116, -116, -113], color="black", linewidth=0.6)
    page.text(0, -121, "Print at 100% on matt paper. This line must measure 100 mm.", ha="center", size=9)
    return page


def _marker(page: Axes, number: int, x: float, y: float, side: float) -> None:
    """Draw the white cells as one shape, so that no seams show between them."""
    page.add_patch(Rectangle((x - side / 2, y - side / 2), side, side, color="black", linewidth=0))
    cells = np.argwhere(pattern(number)[::-1].T)[:, None] + [(0, 0), (1, 0), (1, 1), (0, 1)]
    white = Outline.make_compound_path_from_polys((cells / CELLS - 0.5) * side + (x, y))
    page.add_patch(PathPatch(white, color="white", linewidth=0))
