"""A training run's checkpoint: every tensor that learning changes, by name."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch

from edi_marl_ros import archive
from edi_marl_ros.learn.pipeline import AnyTrainer

FORMAT = 2
FORMAT_1_ORDER = (
    *("actor", "opponent", "critic", "opponent_critic", "lrrl", "replay", "pool", "candidates"),
    *("live", "target", "first_moment", "second_moment", "steps", "multiplier", "recent", "best"),
    *("weights", "biases"),
)
"""Format 1 numbered its tensors. They are in the order that results from sorting the parts of their names by this."""


def save(trainer: AnyTrainer, path: Path) -> None:
    """Write a checkpoint."""
    arrays = {name: tensor.cpu().numpy() for name, tensor in trainer.state.items()}
    archive.write(path, {"format": FORMAT, "turn": trainer.turn, **arrays})


def restore(trainer: AnyTrainer, path: Path) -> None:
    """Put a new trainer of the same recipe where a checkpoint was."""
    with archive.opened(path, "a checkpoint of this recipe (without it, the run starts over)", limit=None) as arrays:
        archive.check_format(found := int(arrays["format"]), FORMAT)
        state = trainer.state
        keys = _format_1_keys(state) if found == 1 else {name: name for name in state}
        for name, tensor in state.items():
            stored = arrays[keys[name]]
            if name.startswith("pool/"):  # Format 1 had a smaller pool for a number of worlds that deals badly.
                stored = stored[:, np.arange(tensor.shape[1]) * stored.shape[1] // tensor.shape[1]]
            tensor.copy_(torch.from_numpy(stored.reshape(tensor.shape)))
        trainer.turn = int(arrays["turn"])


def _format_1_keys(names: Iterable[str]) -> dict[str, str]:
    def place(name: str) -> list[int]:
        return [int(part) if part.isdigit() else FORMAT_1_ORDER.index(part) for part in name.split("/")]

    return {name: str(number) for number, name in enumerate(sorted(names, key=place))}
