import pytest
from matplotlib.figure import Figure
from support.disk import room

from edi_marl_ros import UserError
from edi_marl_ros.play import plots


def test_a_disk_that_fills_within_the_pdf_is_named(tmp_path):
    figure = Figure((0.2, 0.2))
    figure.text(0, 0, "A picture whose fonts outweigh its pixels")
    plots.save(figure, tmp_path / "whole")
    png, pdf = ((tmp_path / f"whole.{kind}").stat().st_size for kind in ("png", "pdf"))
    assert png < pdf
    for size in range(png, pdf, 1000):
        with pytest.raises(UserError, match=r"cannot write .*cut\.pdf"), room(size):
            plots.save(figure, tmp_path / "cut")
