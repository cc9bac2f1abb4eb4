import pytest
import torch
from support.teams import answer, complaint

import edi_marl_ros as edi


class Bomb:
    def __reduce__(self):
        return pytest.fail, ("a pickle was run",)


def test_import_thesis_loads_tensors_only(capsys, tmp_path):
    for index, inputs in enumerate((10, 10, 8)):
        shapes = {"fc1": (4, inputs), "fc2": (4, 4), "pi": (5, 4)}
        tensors = {f"{name}.weight": torch.rand(shape) for name, shape in shapes.items()}
        tensors |= {f"{name}.bias": torch.rand(shape[0]) for name, shape in shapes.items()}
        torch.save(tensors, tmp_path / f"agent_{index}_target_actor")
    team = edi.load(answer(capsys, "import-thesis", tmp_path, "--out", tmp_path / "team.npz")["model"])
    assert pytest.approx(tensors["fc1.weight"].numpy()) == team.prey.weights[0][0].T
    assert (team.game.environment, str(team.mind.trigger)) == ("particle", "always")
    assert "fit-trigger" in complaint(capsys, "evaluate", tmp_path / "team.npz", "--trigger", "learned")
    assert "already exists" in complaint(capsys, "import-thesis", tmp_path, "--out", tmp_path / "team.npz")
    torch.save({"fc1.weight": Bomb()}, tmp_path / "agent_0_target_actor")
    assert "just the tensors" in complaint(capsys, "import-thesis", tmp_path, "--out", tmp_path / "other.npz")
