import pytest
import torch

from edi_marl_ros import load
from edi_marl_ros.learn.collect import stale_observation
from edi_marl_ros.learn.lrrl import Lexicographic
from edi_marl_ros.learn.pipeline import rounds, train_seeds
from edi_marl_ros.learn.recipe import Robustness
from edi_marl_ros.learn.recipe_file import load_recipe
from edi_marl_ros.learn.trainer import Trainer
from edi_marl_ros.study.measures import action_spread


def multiplier_after(performances, active=True):
    lrrl = Lexicographic(Robustness("gaussian"), torch.zeros(1))
    lrrl.active.fill_(active)
    for k1 in performances:
        lrrl.loss(k1[None], torch.zeros(1))
    return float(lrrl.multiplier)


def test_the_multiplier_rises_when_performance_slips_however_slowly():
    steady, slow_decline = torch.full((100,), 10.0), torch.linspace(10, 8, 2000)
    assert multiplier_after(torch.cat([steady, steady - 2])) == pytest.approx(100 * 0.002 * 1.5, rel=0.01)
    assert multiplier_after(slow_decline) == pytest.approx(1500 * 0.002 * 0.75, rel=0.01)
    assert multiplier_after(slow_decline.flip(0)) == multiplier_after(steady - 0.4 * torch.rand(100)) == 0
    assert multiplier_after(slow_decline, active=False) == 0


def test_the_multiplier_shifts_the_weight_to_performance():
    lrrl, k = Lexicographic(Robustness("gaussian"), torch.zeros(1)), torch.ones(2, 1, requires_grad=True)
    for active, multiplier, weights in ((False, 0, [-1, 0]), (True, 0, [-1, 2]), (True, 1.5, [-1, 0.5])):
        lrrl.active.fill_(active), lrrl.multiplier.fill_(multiplier)
        assert torch.autograd.grad(lrrl.loss(*k), k)[0].ravel().tolist() == pytest.approx(weights)


@pytest.mark.parametrize(("kernel", "spread", "reach"), [("uniform", 0.2 / 3**0.5, 0.2), ("gaussian", 0.2, 1.2)])
def test_a_noise_kernel_disturbs_each_number_by_itself_and_clips_nothing(kernel, spread, reach):
    observation, noise = torch.full((20000, 2), 0.9), torch.randn(20000, 2, generator=torch.manual_seed(0))
    change = Lexicographic(Robustness(kernel), torch.zeros(1)).disturb(observation, None, noise) - observation
    assert change.std() == pytest.approx(spread, rel=0.02) and change.abs().max() <= reach + 1e-6
    assert abs(change.mean()) < 0.005 and abs(change.T.corrcoef()[0, 1]) < 0.03


@pytest.mark.parametrize("talking", [{"talking.rule": "always"}, {"talking.rule": "delta", "flaws.loss": 0.5}])
def test_the_stale_kernel_changes_only_the_teammates_position(talking):
    trainer = Trainer(load_recipe("smoke", talking), [0], torch.device("cpu"), [load("tag")])
    scalars = next(rounds(trainer)).scalars
    now, _ = trainer.replay.sample(torch.arange(trainer.replay.transitions(1))[None])
    assert {"told", "ages"} <= set(trainer.mind.layout) and trainer.mind.layout[2] == "teammates"
    assert ((now.stale - now.observation).abs().sum((0, 1, 2)) > 0).nonzero().ravel().tolist() == [4, 5]
    assert {"k1", "k2", "multiplier"} <= set(scalars) and scalars["k2"] > 0


def test_the_stale_kernel_shows_the_message_before_the_last_and_never_a_fresher_one():
    changes = {"talking.rule": "delta", "talking.between": [0.1, 0.6], "flaws.pose_noise": 0, "flaws.loss": 0}
    trainer = Trainer(load_recipe("smoke", changes), [0], torch.device("cpu"), [load("tag")])
    game, moments = trainer.recipe.game, trainer.moments("test")
    last = before = moments[0].before.state.position[..., :2, :]
    for moment in moments:
        position, sent = moment.before.state.position[..., :2, :], moment.said.send[..., None]
        last, before = torch.where(sent, position, last), torch.where(sent, last, before)
        shown = position + stale_observation(game, trainer.mind, moment)[..., 4:6]
        assert torch.allclose(shown, before.flip(-2), atol=1e-6)
    assert (last != before).any()


def test_robustness_alone_gives_a_constant_policy():
    alone = {"lrrl.beta1": 0, "lrrl.eta": 0, "lrrl.after": 0, "optimiser.logit_penalty": 0, "learners": "predators"}
    start, short = load("thesis_vanilla"), {"updates": 488, "optimiser.batch": 128, "trigger": "none"}
    (model,) = train_seeds(load_recipe("thesis_lrrl", alone | short), [0], starts=[start])
    assert action_spread(model) < 0.05 * action_spread(start.using("always"))
