import numpy as np
import pytest

from edi_marl_ros.play.statistics import over_episodes, over_seeds


@pytest.mark.parametrize(("values", "middle"), [([4], 4), ([1, 2, 6], 3), ([-100, 1, 2, 6, 7], 3)])
def test_seeds_give_the_mean_of_their_middle_half(values, middle):
    value, low, high = over_seeds(values)
    assert value == middle and min(values) <= low <= value <= high <= max(values)


def test_an_interval_covers_the_truth_though_the_prey_share_their_starts():
    rng = np.random.default_rng(0)
    estimates = [over_episodes(rng.normal(size=100) + rng.normal(size=(3, 100)) / 3) for _ in range(600)]
    assert np.mean([low < 0 < high for _, low, high in estimates]) == pytest.approx(0.95, abs=0.025)
