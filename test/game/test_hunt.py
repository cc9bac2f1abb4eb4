import numpy as np
import pytest

import edi_marl_ros as edi
from edi_marl_ros.game.checks import check_symmetries
from edi_marl_ros.play.evaluate import begin, play
from edi_marl_ros.team import sightings


def moments(trigger, episodes=40):
    model = edi.load("hunt").using(trigger)
    return list(play(model, *begin(model.game, edi.Trial(), range(episodes))))


def test_hunt_has_the_symmetries_that_its_networks_assume():
    game = edi.Game(task="hunt")
    assert (game.robots, game.task.symmetries) == (3, 8)
    check_symmetries(game)


@pytest.mark.parametrize("trigger", ["always", "never"])
def test_a_robot_knows_where_the_prey_is_from_its_own_eyes_or_a_teammates_message(trigger):
    told = 0
    for moment in moments(trigger):
        state, view = moment.before.state, moment.said.view
        offset, lead = state.position[:, -1:] - state.position[:, :-1], sightings.lead(view)
        sees = np.linalg.norm(offset, axis=-1) <= 0.4
        knows = sees | (sees.any(-1, keepdims=True) & (trigger == "always"))
        assert lead[knows][:, :2] == pytest.approx(offset[knows], abs=1e-6)
        assert ((lead[..., -1] == 1) == knows).all()
        assert trigger == "always" or not lead[~sees].any()
        told += (knows & ~sees).sum()
    assert (told > 1000) == (trigger == "always")


def test_a_message_gives_away_no_prey_that_its_sender_cannot_see():
    for moment in moments("always", 8):
        senses = moment.said.view.senses
        sent = moment.said.view.schema.unpack(moment.said.view.believed[..., 0, :])
        blind = senses.seen[..., 0] == 0
        assert sent["sighting"][blind] == pytest.approx(senses.position[blind], abs=1e-6)
        assert not sent["prey_velocity"][blind].any()


def test_seeing_sends_while_it_sees_and_waits_between_messages():
    played = moments("seeing:3")
    sent = np.array([moment.said.send for moment in played])
    seen = np.array([moment.said.view.senses.seen[..., 0] > 0 for moment in played])
    rested = ~sent[2:-1] & ~sent[1:-2]
    assert sent.sum() > 200 and (sent[3:] == (seen[3:] & rested)).all()


def test_news_keeps_every_robot_within_its_distance_of_a_prey_that_anyone_sees():
    played = moments("news:0.2")
    for moment in played:
        state, view = moment.before.state, moment.said.view
        miss = np.linalg.norm(state.position[:, -1:] - state.position[:, :-1] - sightings.lead(view)[..., :2], axis=-1)
        assert (miss[view.senses.seen.any((1, 2))] <= 0.2 + 1e-6).all()
        assert not moment.said.send[view.senses.seen[..., 0] == 0].any()
    assert 0.05 < np.mean([moment.said.send for moment in played]) < 0.3


@pytest.mark.parametrize("trigger", ["seeing:2", "news:0.2"])
def test_a_trigger_for_sightings_refuses_a_task_without_them(trigger):
    with pytest.raises(edi.UserError, match="messages carry sighting"):
        edi.evaluate(edi.load("tag").using(trigger), edi.Trial(1))


def test_the_shipped_team_catches_the_panels_prey_by_talking():
    model, trial = edi.load("hunt"), edi.Trial(60)
    prey = edi.panel(model.game)
    own, silent = (edi.evaluate(model.using(trigger), trial, prey) for trigger in (None, "never"))
    assert own["tags"] > 1.25 * silent["tags"] and own["messages"] < 0.11 * 3 * model.game.steps
