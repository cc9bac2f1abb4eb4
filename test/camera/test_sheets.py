import re

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import PdfPages
from support.arena import LAYOUT

from edi_marl_ros.camera.pictures.sheets import write_sheets
from edi_marl_ros.camera.vision.detection import detect
from edi_marl_ros.camera.vision.layout import Layout, Marker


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
