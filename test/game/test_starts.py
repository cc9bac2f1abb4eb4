import numpy as np
import pytest
from scipy.spatial.distance import pdist

from edi_marl_ros import UserError, chance
from edi_marl_ros.game import starts


def test_an_episode_is_the_same_in_any_batch_and_differs_by_seed_and_purpose():
    batch = chance.uniform(3, "a", range(50), 4, 2)
    assert np.array_equal(batch[17:20], chance.uniform(3, "a", range(17, 20), 4, 2))
    assert not np.intersect1d(batch, [chance.uniform(4, "a", range(50), 8), chance.uniform(3, "b", range(50), 8)]).size


def test_solid_robots_start_clear_of_walls_and_each_other():
    for episode in range(100):
        position = starts.clear_start(0, episode, 7, 0.1)[:, :2]
        assert abs(position).max() <= 0.9 and pdist(position).min() >= 0.2
    with pytest.raises(UserError, match="do not fit"):
        starts.clear_start(0, 0, 17, 0.5)
