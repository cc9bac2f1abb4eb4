import numpy as np
import pytest
from support.teams import random_team

from edi_marl_ros import Link, Trial, evaluate
from edi_marl_ros.play.evaluate import begin, play
from edi_marl_ros.team.belief import Belief


def moments(trigger, link):
    model = random_team(3).using(trigger)
    return list(play(model, *begin(model.game, Trial(link=link), range(50))))


@pytest.mark.parametrize(("burst", "persistence"), [(1, 0.3), (5, 0.86)])
def test_losses_come_at_their_rate_and_in_bursts(burst, persistence):
    lost = Link(0.3, burst).lost(0, range(500), 61, 2)
    assert lost.mean() == pytest.approx(0.3, abs=0.02)
    assert lost[1:][lost[:-1]].mean() == pytest.approx(persistence, abs=0.02)


def test_a_delayed_message_shows_where_the_teammate_was():
    played = moments("always", Link(delay=2))
    assert np.array_equal(played[7].said.view.team[:, 0, 1], played[5].before.world.position[:, 1])
    assert np.array_equal(played[7].said.view.team[:, 2, 1], played[5].before.world.position[:, 0])
    assert played[7].said.view.age[0, 0].tolist() == [0, 2, 2]


def test_a_lost_message_leaves_its_sender_wrong_and_is_counted():
    played = moments("always", Link(loss=1))
    view, start = played[-1].said.view, played[0].before.world.position
    assert np.array_equal(view.team[:, 0, 1], start[:, 1])
    assert np.array_equal(view.team[:, 1, 0], played[-1].before.world.position[:, 1])
    assert evaluate(random_team(3), Trial(5, link=Link(loss=1)))["messages"] == 36


def test_prediction_follows_the_last_two_messages_up_to_the_wall():
    belief = Belief(last=np.array([[0.4, 0.0, 6]]), before=np.array([[0.2, 0.1, 4]]))
    assert belief.extrapolated(8)[0] == pytest.approx([0.6, -0.1])
    assert belief.extrapolated(16)[0] == pytest.approx([1.0, -0.5])
