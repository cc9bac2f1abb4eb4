"""The thesis author's checkpoints as a model."""

import pickle
from pathlib import Path

import numpy as np
import torch

from edi_marl_ros.errors import UserError
from edi_marl_ros.game.rules import Game
from edi_marl_ros.team.mind import Mind
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.network import Network


def import_thesis(folder: Path) -> Model:
    """Read `agent_<0, 1, 2>_target_actor`. Only tensors are loaded, so a file cannot run code."""
    first, second, prey = (_layers(folder / f"agent_{index}_target_actor") for index in range(3))
    if [weight.shape for weight, _ in first] != [weight.shape for weight, _ in second]:
        raise UserError(f"the two predators in {folder} have different shapes")
    mind = Mind(Network.from_layers(first, second))
    return Model(Game(environment="particle"), mind, Network.from_layers(prey), notes={"imported": folder.name})


def _layers(path: Path) -> list[tuple[np.ndarray, np.ndarray]]:
    if not path.is_file():
        raise UserError(f"{path} is missing; give the folder that holds the three agent_*_target_actor files")
    try:
        tensors = torch.load(path, map_location="cpu", weights_only=True)
        return [(tensors[f"{name}.weight"].numpy(), tensors[f"{name}.bias"].numpy()) for name in ("fc1", "fc2", "pi")]
    except (pickle.UnpicklingError, AttributeError, EOFError, LookupError, OSError, RuntimeError, TypeError):
        raise UserError(f"{path} does not hold just the tensors of an actor (fc1, fc2 and pi)") from None
