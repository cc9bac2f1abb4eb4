from dataclasses import replace

import numpy as np
import pytest
import torch
from support.teams import random_team

import edi_marl_ros as edi
from edi_marl_ros.learn.progress import quiet
from edi_marl_ros.learn.recipe_file import load_recipe
from edi_marl_ros.learn.refit import fit_trigger
from edi_marl_ros.learn.reinforce import reinforce
from edi_marl_ros.learn.zeta import frozen_trainer
from edi_marl_ros.play.calibrate import against_simple_rules, calibrate

STARTS = {"predator_0": (0.1, 0.2), "predator_1": (-0.5, 0.0)}


def sends(model, position):
    robot = model.robot("predator_0")
    robot.reset(STARTS)
    return robot.sense(position, (0, 0), (0.6, 0.6), (0, 0.1)) is not None


@pytest.fixture(scope="module")
def fitted():
    recipe = load_recipe("smoke", {"trigger.practice": 2, "trigger.budget": 8, "optimiser.worlds": 16})
    return fit_trigger(random_team().playing(steps=12), recipe, edi.Trial())


def test_whatever_its_threshold_it_is_silent_when_known_and_speaks_when_far_off(fitted, tmp_path):
    edi.save(fitted, tmp_path / "fitted.npz")
    model = edi.load(tmp_path / "fitted.npz")
    eager, mute, limit = model.using("learned:-1000"), model.using("learned:1000"), model.mind.zeta_limit
    assert not sends(eager, (0.1, 0.2)) and sends(eager, (0.101, 0.2))
    assert not sends(mute, (0.1, 0.2 - 0.9 * limit)) and sends(mute, (0.1, 0.2 - 1.1 * limit))
    assert edi.evaluate(calibrate(model, edi.Trial(20), 0), edi.Trial(20))["messages"] == 0


def test_it_returns_the_best_of_its_rivals(fitted):
    rivals = fitted.notes["rivals"]
    assert [name.partition(":")[0] for name in rivals] == ["learned", "delta", "predict", "near", "periodic"]
    within = [means["thesis_score"] for means in rivals.values() if means["messages"] <= 8.8]
    assert len(within) > 1 and rivals[str(fitted.mind.trigger)]["thesis_score"] == max(within)


def test_a_simple_rule_replaces_a_trigger_that_sends_at_the_wrong_moments():
    team, trial = edi.load("thesis_lrrl").playing(steps=20), edi.Trial(64)
    zeta = replace(team.mind.zeta, weights=(*team.mind.zeta.weights[:-1], -team.mind.zeta.weights[-1]))
    perverse = calibrate(replace(team, mind=replace(team.mind, zeta=zeta)), trial, 6)
    assert against_simple_rules(perverse, trial, 6).mind.trigger.rule != "learned"
    assert against_simple_rules(team.using("always"), trial, 6).mind.trigger.rule != "always"


def test_practice_alone_improves_a_poor_trigger():
    team, trial = edi.load("thesis_lrrl").playing(steps=30), edi.Trial(300)
    recipe = replace(load_recipe("fit", {"trigger.budget": 6, "optimiser.worlds": 128}), game=team.game)
    trainer, before = (
        frozen_trainer(recipe, recipe.trigger, [team], [0], torch.device("cpu")),
        calibrate(team, trial, 6),
    )
    zeta, _ = reinforce(trainer, before, 6, 70, quiet)
    after = calibrate(replace(team, mind=replace(team.mind, zeta=zeta)), trial, 6)
    assert np.diff([edi.evaluate(model)["thesis_score"] for model in (before, after)]) > 2
