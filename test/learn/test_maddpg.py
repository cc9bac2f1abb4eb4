import pytest
import torch
from support.teams import same_networks

from edi_marl_ros import Trial, evaluate, load, reward, save
from edi_marl_ros.learn.maddpg import TEAM
from edi_marl_ros.learn.pipeline import one_thread, rounds, train_seeds
from edi_marl_ros.learn.recipe_file import load_recipe
from edi_marl_ros.learn.trainer import Trainer

CPU = torch.device("cpu")


def smoke(**changes):
    return load_recipe(
        "smoke", {key.replace("__", "."): value for key, value in ({"trigger": "none"} | changes).items()}
    )


def trained(recipe, seeds=(0,), starts=()):
    with one_thread():
        trainer = Trainer(recipe, seeds, CPU, starts)
        list(rounds(trainer))
    return trainer


def test_the_default_recipe_learns_to_catch_a_prey_that_it_never_met():
    recipe, prey = (
        load_recipe("tag", {"updates": 1536, "optimiser.worlds": 128, "trigger": "none"}),
        [load("thesis_lrrl")],
    )
    before = evaluate(Trainer(recipe, [0], CPU).model(0), Trial(200), prey)
    after = evaluate(trained(recipe).model(0), Trial(200), prey)
    assert before["thesis_score"] < -100 and after["thesis_score"] > -30 and after["tags"] > 5 > before["tags"]


def test_equal_seeds_agree_and_others_differ():
    first, again, other = (train_seeds(load_recipe("smoke"), [seed])[0] for seed in (1, 1, 2))
    assert same_networks(first, again) and first.threshold == again.threshold and not same_networks(first, other)


@pytest.mark.parametrize(
    "device", ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))]
)
def test_a_stacked_seed_learns_what_it_would_alone(device):
    recipe = smoke(updates=40, networks__twin=True, networks__shared=False, candidates=1)
    (alone,), (_, stacked, _) = train_seeds(recipe, [5], device), train_seeds(recipe, [4, 5, 6], device)
    for one, other in zip(alone.mind.actor.arrays, stacked.mind.actor.arrays, strict=True):
        assert one == pytest.approx(other, abs=1e-3)


def test_the_time_limit_is_not_a_terminal_state(monkeypatch):
    monkeypatch.setitem(reward.functions, "steady", lambda position: 0 * position[..., :-1, 0] + 1)
    changes = {"game__steps": 1, "game__reward": "steady", "optimiser__discount": 0.75, "optimiser__tau": 0.2}
    trainer = trained(
        smoke(updates=600, learners="critic", optimiser__round_updates=30, optimiser__worlds=256, **changes)
    )
    now, _ = trainer.replay.sample(torch.arange(200)[None])
    assert trainer.learner.value(TEAM, now.situation, now.action).mean() == pytest.approx(4, abs=0.6)


def test_each_transition_is_followed_by_its_own_next_step():
    trainer = trained(smoke(game__environment="particle", flaws__loss=0))
    now, later = trainer.replay.sample(torch.arange(trainer.replay.transitions(trainer.turn))[None])
    position, velocity = later.observation[..., 2:4], later.observation[..., :2]
    assert torch.allclose(position, (now.observation[..., 2:4] + 0.25 * velocity).clip(-1, 1), atol=1e-6)


@pytest.mark.parametrize("learners", ["predators", "prey", "critic"])
def test_only_the_named_side_learns_when_continuing_in_another_environment(learners):
    start = load("thesis_vanilla")
    model = trained(smoke(learners=learners, start="thesis_vanilla"), starts=[start]).model(0)
    assert model.game.environment == "diffdrive" != start.game.environment
    for name, old, new in (("predators", start.mind.actor, model.mind.actor), ("prey", start.prey, model.prey)):
        assert (abs(old.weights[0] - new.weights[0]).max() > 1e-5) == (name == learners)


def test_a_predators_own_reward_moves_only_its_own_action():
    trainer = trained(smoke(updates=8, game__predators=3, game__own_share=0.5))
    now, _ = trainer.replay.sample(torch.arange(20)[None])
    action = now.action.clone().requires_grad_()
    (gradient,) = torch.autograd.grad(trainer.learner._performance(now.situation, action)[..., 1].sum(), action)
    assert (gradient.abs().sum((0, 1, 3)) > 0).tolist() == [False, True, False, False]


def test_the_pool_keeps_past_prey():
    pool = trained(smoke()).pool
    versions = pool.members.weights[0][0].unique(dim=0)
    assert len(versions) > pool.past / 2 and pool.members.weights[0][0, pool.past :].unique(dim=0).shape[0] == 1


def test_sixteen_predators_train_with_the_default_recipe():
    changes = {
        "game.predators": 16,
        "game.steps": 3,
        "updates": 2,
        "optimiser.worlds": 8,
        "trigger": "none",
        "candidates": 1,
    }
    (model,) = train_seeds(load_recipe("tag4", changes), [0])
    assert model.mind.actor.copies == 1 and evaluate(model.using("always"), Trial(2))["messages"] == 48
    assert load_recipe("tag", {"game.predators": 16}).game.robots == 16


@pytest.mark.parametrize("worlds", [37, 74, 257])
def test_the_pool_works_for_any_number_of_worlds(worlds):
    pool = trained(smoke(optimiser__worlds=worlds, game__steps=2, updates=32)).pool
    assert (~pool.learning & ~pool.wandering).float().mean() == pytest.approx(0.5, abs=0.08) and pool.wandering.any()
    seen = torch.ones(1, worlds, 8)
    assert torch.allclose(pool.act(seen)[0, 32:37], pool.act(seen)[0, :5]) and len(pool.act(seen)[0].unique(dim=0)) > 2


def test_a_team_trained_on_predictions_keeps_them(tmp_path):
    (model,) = train_seeds(load_recipe("smoke", {"talking.rule": "predict"}), [0])
    save(model, tmp_path / "model.npz")
    model, trial = load(tmp_path), Trial(5)
    assert (model.mind.trigger.rule, str(model.mind.estimator)) == ("learned", "line")
    assert evaluate(model.using("delta:0.1"), trial) == evaluate(model.using("predict:0.1"), trial)


def test_tag_on_set_networks_plays_another_team_size():
    (model,) = train_seeds(load_recipe("smoke", {"networks.kind": "set"}), [0])
    assert evaluate(model.playing(robots=7).using("always"), Trial(2))["messages"] == 7 * 12
