from dataclasses import replace

import numpy as np
import pytest
import torch
from support.teams import random_team

from edi_marl_ros import Trial, evaluate, load
from edi_marl_ros.game.tag import THESIS_LAYOUT
from edi_marl_ros.learn.labels import LABELS
from edi_marl_ros.learn.recipe_file import load_recipe
from edi_marl_ros.learn.refit import fit_trigger
from edi_marl_ros.learn.zeta import frozen_trainer
from edi_marl_ros.play.calibrate import calibrate


def labels_of(model, kind):
    recipe = replace(load_recipe("smoke", {"trigger.labels": kind, "networks.symmetric": False}), game=model.game)
    trainer = frozen_trainer(recipe, recipe.trigger, [model], [0], torch.device("cpu"))
    return LABELS[kind](trainer, recipe.trigger, trainer.moments("test"))


def test_a_message_that_nobody_listens_to_is_worth_nothing():
    model = load("thesis_vanilla").playing(steps=12)
    assert model.mind.layout == THESIS_LAYOUT
    model.mind.actor.weights[0][1, 4:6] = 0  # predator_1 ignores predator_0.
    _, labels = labels_of(model, "rollout")
    assert labels[..., 0].abs().max() == 0 < labels[..., 1].abs().mean()


def test_algorithm_6_gives_both_predators_one_label_and_no_age():
    inputs, labels = labels_of(random_team(), "thesis")
    assert torch.equal(labels[..., 0], labels[..., 1]) and labels.std() > 0 and not inputs[..., -1].any()
    assert not load("thesis_lrrl").mind.zeta.weights[0][:, -1].any()


def test_a_fitted_trigger_leaves_the_actors_alone_and_beats_sending_at_random():
    team = load("thesis_lrrl")
    short = {"critic_updates": 1500, "samples": 150_000, "updates": 700, "calibration_episodes": 100, "budget": 16}
    short["practice"] = 0
    recipe = load_recipe("fit", {f"trigger.{key}": value for key, value in short.items()} | {"optimiser.batch": 256})
    model = fit_trigger(team, recipe, Trial())
    assert all(map(np.array_equal, model.mind.actor.arrays, team.mind.actor.arrays))
    played, by_chance = evaluate(model.using("learned")), evaluate(calibrate(team, Trial(200), 16, rule="random"))
    assert played["messages"] == pytest.approx(16, abs=1.5)
    assert played["thesis_score"] > by_chance["thesis_score"] + 10
