import shutil

import pytest
import torch

from edi_marl_ros.learn.pipeline import new_trainer, one_thread, rounds
from edi_marl_ros.learn.recipe_file import load_recipe


@pytest.mark.skipif(not shutil.which("g++"), reason="no C++ compiler")
def test_a_compiled_update_learns_what_the_plain_one_does():
    changes = {"updates": 16, "optimiser.actor_every": 1, "lrrl.after": 0.5, "networks.symmetric": False}
    with one_thread():
        plain, fast = (
            new_trainer(load_recipe("smoke", changes | {"optimiser.compiled": flag}), [3], "cpu")
            for flag in (False, True)
        )
        first = {name: tensor.clone() for name, tensor in fast.state.items()}
        assert all(torch.equal(tensor, plain.state[name]) for name, tensor in first.items())
        list(rounds(plain)), list(rounds(fast))
    for name, tensor in fast.learner.state.items():
        assert torch.allclose(tensor, plain.state[name], rtol=1e-2, atol=1e-4), name
    assert (fast.state["actor/live/weights/0"] - first["actor/live/weights/0"]).abs().max() > 0.01
