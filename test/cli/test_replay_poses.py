import json

import numpy as np
import pytest

from edi_marl_ros.cli import main


@pytest.fixture
def drive(tmp_path):
    """Twenty seconds along a line at 0.12 m/s, ten poses a second."""
    times = np.arange(201) / 10
    np.savetxt(path := tmp_path / "drive.csv", np.c_[times, 0.12 * times, 0 * times], delimiter=",", header="t,x,y")
    return str(path)


def test_it_counts_each_way_of_keeping_the_tolerance(drive, capsys):
    assert main(["replay-poses", drive, "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    counts = {way: 20 * rate for way, rate in result["messages_a_second"].items()}
    assert counts == pytest.approx({"streaming": 201, "throttled": 41, "on_delta": 41, "shared": 3}, abs=0.1)
    assert (result["worst_error"], result["within_tolerance"]) == pytest.approx((0.048, 1))


def test_a_link_that_loses_everything_keeps_no_sample_within_the_tolerance(drive, capsys):
    assert main(["replay-poses", drive, "--loss", "1"]) == 0
    said = capsys.readouterr().out
    assert "nothing heard" in said
    assert "\n0.0% of the samples" in said
