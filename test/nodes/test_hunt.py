"""A team whose messages carry a sighting, through the real nodes."""

import numpy as np
import pytest
from support.bus import Graph

import edi_marl_ros as edi
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.play.record import record


@pytest.mark.parametrize("link", [{}, {"loss": 0.3, "delay": 1}], ids=["perfect", "lossy and late"])
def test_the_graph_plays_as_the_batch_does(tmp_path, link):
    graph = Graph(match := Match("hunt", episodes=1, seed=4, output=str(tmp_path), **link))
    (played,) = graph.shuffle().episodes()
    expected = record(match.load(), edi.Trial(1, match.seed, match.link))
    np.testing.assert_array_equal(played.record.send, expected.send)
    np.testing.assert_allclose(played.record.pose[..., :2], expected.pose[..., :2], atol=1e-6)
    assert played.score == pytest.approx(expected.score, abs=1e-4)
    seen = graph.supervisor.outline.message.index("seen")
    assert any(said.values[seen] for name in match.load().game.team for said in graph.sent[topics.STATE.name(name)])
