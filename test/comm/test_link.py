import numpy as np
import pytest
from support.teams import random_team

from edi_marl_ros import Game, Link, Trial, UserError, evaluate
from edi_marl_ros.comm import link
from edi_marl_ros.comm.belief import Belief, Estimator
from edi_marl_ros.comm.fields import Field, Schema
from edi_marl_ros.play.evaluate import begin, play


def moments(trigger, radio):
    model = random_team(3).using(trigger)
    return list(play(model, *begin(model.game, Trial(link=radio), range(50))))


@pytest.mark.parametrize(("burst", "persistence"), [(1, 0.3), (5, 0.86)])
def test_losses_come_at_their_rate_and_in_bursts(burst, persistence):
    lost = link.lost(Link(0.3, burst), 0, range(500), 61, 2)
    assert lost.mean() == pytest.approx(0.3, abs=0.02)
    assert lost[1:][lost[:-1]].mean() == pytest.approx(persistence, abs=0.02)


def test_a_delayed_message_shows_where_the_teammate_was():
    played = moments("always", Link(delay=2))
    assert np.array_equal(played[7].said.view.team[:, 0, 1], played[5].before.state.position[:, 1])
    assert np.array_equal(played[7].said.view.team[:, 2, 1], played[5].before.state.position[:, 0])
    assert played[7].said.view.age[0, 0].tolist() == [0, 2, 2]


def test_a_lost_message_leaves_its_sender_wrong_and_is_counted():
    played = moments("always", Link(loss=1))
    view, start = played[-1].said.view, played[0].before.state.position
    assert np.array_equal(view.team[:, 0, 1], start[:, 1])
    assert np.array_equal(view.team[:, 1, 0], played[-1].before.state.position[:, 1])
    assert evaluate(random_team(3), Trial(5, link=Link(loss=1)))["messages"] == 36


def test_prediction_follows_the_last_two_messages_up_to_the_wall():
    belief = Belief(last=np.array([[0.4, 0.0, 6]]), before=np.array([[0.2, 0.1, 4]]))
    assert Estimator("line").predict(belief, 8, Game().shapes.message, 1)[0] == pytest.approx([0.6, -0.1])
    assert Estimator("line").predict(belief, 16, Game().shapes.message, 1)[0] == pytest.approx([1.0, -0.5])


def test_a_message_is_heard_only_within_range():
    moment = moments("always", Link(range=0.8))[-1]
    position = moment.before.state.position
    near = np.linalg.norm(position[:, 0] - position[:, 1], axis=-1) <= 0.8
    assert np.array_equal(moment.said.view.age[:, 0, 1] == 0, near) and 0 < near.mean() < 1


def test_the_goal_estimator_moves_a_teammate_to_its_goal_and_no_further():
    schema = Schema((Field("position", "point", (2,)), Field("goal", "point", (2,))))
    last = np.array([[0.0, 0.0, 0.3, 0.4, 2]])
    believed = [Estimator.parse("goal:0.1").predict(Belief(last, last), step, schema)[0] for step in (2, 4, 50)]
    assert np.array(believed) == pytest.approx(
        np.array([[0, 0, 0.3, 0.4], [0.12, 0.16, 0.3, 0.4], [0.3, 0.4, 0.3, 0.4]])
    )
    with pytest.raises(UserError, match="named `goal`"):
        random_team().using(estimator="goal:0.1")
