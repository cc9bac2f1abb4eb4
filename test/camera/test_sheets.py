import re

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import PdfPages
from support.arena import LAYOUT

from edi_marl_ros.camera.pictures.sheets import write_sheets
from edi_marl_ros.camera.vision.detection import detect
from edi_marl_ros.camera.vision.layout import Layout, Marker, pattern
from edi_marl_ros.hardware.setup.fleet import load_fleet


def test_the_markers_that_a_lab_has_printed_keep_their_meaning():
    layout = Layout.of(load_fleet("webcam"))
    expected = {"predator_0": (4, 0.045), "predator_1": (5, 0.045), "prey": (6, 0.045)}
    assert {name: marker[:2] for name, marker in layout.robots.items()} == expected
    assert layout.corners.tolist() == [-0.75 - 0.75j, 0.75 - 0.75j, 0.75 + 0.75j, -0.75 + 0.75j]
    assert pattern(0)[1:-1, 1:-1].tolist() == [[1, 0, 1, 1], [0, 1, 0, 1], [0, 0, 1, 1], [0, 0, 1, 0]]
    assert pattern(4)[1:-1, 1:-1].tolist() == [[0, 1, 0, 1], [0, 1, 0, 0], [1, 0, 0, 1], [1, 1, 1, 0]]


@pytest.mark.parametrize(("count", "size", "pages"), [(7, 0.045, 6), (2, 0.115, 6)])
def test_every_marker_is_printed_once_upright_and_at_true_size(count, size, pages, tmp_path, monkeypatch):
    layout, figures = Layout(LAYOUT.arena, 2, {f"robot_{n}": Marker(4 + n, size, 0) for n in range(count)}), []
    save = PdfPages.savefig
    monkeypatch.setattr(PdfPages, "savefig", lambda self, figure: figures.append(figure) or save(self, figure))
    assert write_sheets(layout, tmp_path / "markers.pdf") == pages
    assert len(re.findall(rb"MediaBox \[ 0 0 595\.\d+ 841\.\d+ \]", (tmp_path / "markers.pdf").read_bytes())) == pages
    tops = []
    for figure in figures:
        figure.set_dpi(2 * 25.4)
        (canvas := FigureCanvasAgg(figure)).draw()
        found = detect(np.array(canvas.buffer_rgba())[..., 0].copy(), layout.numbers)
        tops += [(marker.number, *(marker.outline[1] - marker.outline[0]) / 2) for marker in found]
    expected = [(number, 140 if number < 4 else 1000 * size, 0) for number in layout.numbers]
    assert np.array(sorted(tops)) == pytest.approx(np.array(expected), abs=0.6)
