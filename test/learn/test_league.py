import pytest
import torch

import edi_marl_ros as edi
from edi_marl_ros.learn import checkpoint
from edi_marl_ros.learn.pipeline import new_trainer, one_thread, rounds
from edi_marl_ros.learn.recipe_file import load_recipe

SHORT = {"game.steps": 12, "updates": 24, "league.exploiters": 3, "league.updates": 16}
SHORT |= {"optimiser.worlds": 32, "optimiser.round_updates": 4, "optimiser.batch": 32, "trigger": "none"}


def league():
    return new_trainer(load_recipe("tag_league", SHORT), [0], "cpu", [edi.load("tag")])


def test_the_pool_keeps_every_exploiter_and_the_models_own_prey():
    with one_thread():
        list(rounds(trainer := league()))
    own, weights = edi.load("tag").prey.weights[0][0], trainer.pool.members.weights[0][0]
    distinct, counts = weights[: trainer.pool.past].unique_consecutive(dim=0, return_counts=True)
    assert counts.tolist() == [5, 5, 14] and all(abs(exploiter.numpy() - own).max() > 1e-3 for exploiter in distinct)
    assert weights[-1].numpy() == pytest.approx(own) == trainer.model(0).prey.weights[0][0]


def test_a_resumed_league_ends_as_an_unbroken_one(tmp_path):
    with one_thread():
        whole, resumed = league(), league()
        for progress in rounds(whole):
            if progress.done == 12:
                checkpoint.save(whole, tmp_path / "checkpoint.npz")
        checkpoint.restore(resumed, tmp_path / "checkpoint.npz")
        list(rounds(resumed))
    assert all(torch.equal(tensor, resumed.state[name]) for name, tensor in whole.state.items())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"start": "none"}, "`start` from"),
        ({"opponents.past": 0}, "opponents.past"),
        ({"learners": "both"}, "learners"),
    ],
)
def test_a_league_that_could_not_work_is_refused(change, cause):
    with pytest.raises(edi.UserError, match=cause):
        load_recipe("tag_league", change)
