import os

import numpy as np
import pytest
from support.teams import random_team, standing

import edi_marl_ros as edi
from edi_marl_ros import Game, Link, Trial, evaluate, load
from edi_marl_ros.learn.thesis_import import import_thesis
from edi_marl_ros.play.calibrate import calibrate
from edi_marl_ros.play.evaluate import scores, scores_of_each
from edi_marl_ros.play.score import add_step, no_score

TEAMS = ("vanilla", "lrrl_uniform", "lrrl_gaussian")

TABLE = {
    "particle": [[25.2, 24.9, 11.5], [1.9, 27.8, 13.8], [5.6, 14.5, 33.2]],
    "diffdrive": [[28.5, 12.5, 2.7], [12.6, 27.8, 8.5], [10.1, 16.0, 24.3]],
}


@pytest.fixture(scope="module")
def panel(reference):
    return [import_thesis(reference / "networks" / name) for name in TEAMS]


def test_the_thesis_score_favours_the_last_step_and_the_return_the_first():
    near, far = np.array([[0.5, 0], [-0.5, 0], [0.6, 0]]), np.array([[0.5, 0], [-0.5, 0], [0.5, 0.5]])
    score = no_score(Game())
    for step, (position, send) in enumerate([(near, [True, True]), (far, [True, False])]):
        score = add_step(Game(), score, step, standing(position), standing(position), np.array(send))
    assert score == pytest.approx({"thesis_score": 0.99 * 9.8 - 1, "return": 9.8 - 0.99, "tags": 1, "messages": 3})


@pytest.mark.parametrize(
    ("trigger", "heartbeat", "messages"), [("always", 0, 122), ("never", 0, 0), ("periodic:3", 0, 40), ("never", 16, 6)]
)
def test_messages_are_counted(trigger, heartbeat, messages):
    assert evaluate(load("tag").using(trigger, heartbeat), Trial(3))["messages"] == messages


def test_an_episode_does_not_depend_on_its_batch_or_on_the_other_prey():
    model, prey = random_team().using("random:0.3"), [random_team(seed=seed) for seed in (1, 2)]
    whole = scores(model, Trial(600, 5, Link(0.3, 2, 1)), prey)
    part = scores(model, Trial(3, 5, Link(0.3, 2, 1), first=510), prey[1:])
    assert np.array([*whole.values()])[:, 1:, 510:513] == pytest.approx(np.array([*part.values()]))


@pytest.mark.parametrize("environment", TABLE)
def test_the_imported_teams_score_as_published(panel, environment):
    table = [
        scores(team.playing(environment=environment), Trial(2000), panel)["thesis_score"].mean(1) for team in panel
    ]
    assert np.array(table) == pytest.approx(np.array(TABLE[environment]), abs=1.5)


@pytest.mark.parametrize(("name", "score", "messages"), [("tag", 42, 4), ("tag_particle", 32, 6)])
def test_the_shipped_teams_meet_their_targets_on_the_published_prey(panel, name, score, messages):
    played = evaluate(load(name), Trial(500), panel)
    assert played["thesis_score"] > score and 0 < played["messages"] < messages


def test_tag_keeps_its_score_on_a_bad_radio():
    model, bad = load("tag"), Trial(3000, link=Link(loss=0.3, delay=1))
    played = evaluate(model.using(heartbeat=16), bad)
    assert played["thesis_score"] > 0.95 * evaluate(model, Trial(3000))["thesis_score"] and played["messages"] < 12


@pytest.mark.parametrize(("name", "episodes", "loss"), [("search", 1100, 0.2), ("deliver", 300, 0)])
def test_scores_and_calibration_are_equal_to_the_last_bit_on_any_number_of_cores(name, episodes, loss, monkeypatch):
    model, trial, results = load(name).playing(steps=3), Trial(episodes, 2, Link(loss)), []
    for cores in (1, 2, 5):
        monkeypatch.setattr(os, "sched_getaffinity", lambda _, cores=cores: range(cores))
        each = [score["return"].tolist() for score in scores_of_each([model, model.using("never")], trial)]
        tuned = calibrate(model, trial, 2.0, rule="delta").mind.trigger if name == "search" else None
        results.append((each, evaluate(model, trial), tuned))
    assert results[0] == results[1] == results[2] and each[0] != each[1]
    assert each[0] == scores(model, trial)["return"].tolist()


@pytest.mark.usefixtures("registries")
def test_batches_are_played_in_other_processes_unless_the_policy_is_a_users(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(2))
    here = os.getpid()

    @edi.trigger
    def elsewhere(cue, _):
        return (cue.age >= 0) & (os.getpid() != here)

    @edi.policy(batched=True)
    def idle(view):
        return 0 * view.senses.position

    for name, messages in (("tag", 2), ("idle", 0)):
        assert evaluate(load(name).playing(steps=1).using("elsewhere"), Trial(1000))["messages"] == messages
