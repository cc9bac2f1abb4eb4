from dataclasses import replace

import numpy as np
import pytest
import torch

import edi_marl_ros as edi
from edi_marl_ros.learn.pipeline import new_trainer, one_thread, rounds, train_seeds
from edi_marl_ros.learn.ppo import advantages
from edi_marl_ros.learn.recipe_file import load_recipe
from edi_marl_ros.learn.run import train
from edi_marl_ros.play.evaluate import begin, play

TINY = {
    "game": {"robots": 3, "steps": 8},
    "updates": 6,
    "optimiser": {"worlds": 8, "round_updates": 2, "batch": 64},
    "trigger": {"budget": 8, "calibration_episodes": 2},
}


def recipe(**changes):
    return load_recipe("deliver", edi.config.dotted(TINY) | edi.config.dotted(changes))


def test_advantages_match_a_worked_example():
    reward, value = torch.tensor([[1.0, 2]]), torch.tensor([[0.5, 1, 4]])
    assert advantages(reward, value, discount=0.5, trace=0.5).tolist() == [[1 + 0.25 * 3, 3]]


def test_it_learns_to_drive_to_the_goal_and_that_a_lone_robot_need_not_talk():
    """Without a frame the first actor stands still. The robots are far apart, so that messages are worth little."""
    changes = {"game": {"robots": 2, "crowding": 0.25}, "optimiser": {"worlds": 128, "round_updates": 8, "batch": 512}}
    lesson = recipe(**changes, updates=120, ppo={"frame": "none"}, flaws={"loss": 0}, talking={"between": [0.05, 0.1]})
    with one_thread():
        trainer = new_trainer(lesson, [0], "cpu")
        first, *_, last = (progress.scalars for progress in rounds(trainer))
    assert first["return"] < 0.3 < 1.2 < last["return"]
    assert last["messages"] < first["messages"] / 2


def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path):
    def interrupt(progress):
        raise KeyboardInterrupt

    lesson = recipe(lrrl={"kernel": "gaussian", "after": 0})
    with pytest.raises(KeyboardInterrupt):
        train(lesson, tmp_path, report=interrupt)
    resumed = train(lesson, tmp_path, resume=True)
    unbroken, other_seed = train_seeds(replace(lesson, trigger=None), [0, 1])
    (plain,) = train_seeds(recipe(trigger="none"), [0])
    weights = [model.mind.actor.weights[0] for model in (resumed, unbroken, other_seed, plain)]
    assert [np.allclose(weights[0], other, atol=1e-5) for other in weights[1:]] == [True, False, False]
    assert edi.load(tmp_path).fingerprint == resumed.fingerprint
    assert resumed.mind.trigger.rule == "learned"


def test_it_goes_on_from_a_model_with_a_simple_trigger_and_flawed_robots():
    start, flaws = edi.load("deliver"), {"lag": 0.5, "slip": 0.1, "pose_noise": 0.002}
    lesson = recipe(talking={"rule": "delta", "between": [0.05, 0.1]}, flaws=flaws, trigger="none")
    (model,) = train_seeds(lesson, [0], starts=[start])
    assert model.mind.zeta is None
    assert 0 < abs(model.mind.actor.weights[0] - start.mind.actor.weights[0]).max() < 0.05


def test_a_network_with_a_frame_turns_with_the_world():
    model = edi.load("deliver")
    *_, moment = play(model, *begin(model.playing(steps=5).game, edi.Trial(2), range(2)))
    actor, seen, (cos, sin) = model.mind.actor, moment.said.observation, (np.cos(1.0), np.sin(1.0))
    turned = actor.frame.into(seen, cos, sin)
    assert np.allclose(actor.frame.out_of(actor.logits(turned), np.array(cos), np.array(sin)), actor.logits(seen))
    assert np.allclose(model.mind.zeta(turned), model.mind.zeta(seen))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"networks.kind": "perceptron"}, "PPO needs networks.kind: set"),
        ({"talking.between": [0, 1]}, "prices above 0"),
        ({"exploration.floor": 0}, "floor above 0"),
        ({"ppo.frame": "guard"}, "observed vector"),
    ],
)
def test_what_it_cannot_do_is_refused(changes, words):
    with pytest.raises(edi.UserError, match=words):
        load_recipe("deliver", changes)
