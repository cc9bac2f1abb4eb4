"""The model file: one `.npz` of arrays and versioned JSON, with no pickle."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from edi_marl_ros import archive, config, files
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.rules import Game
from edi_marl_ros.team.mind import Mind
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.network import Activation, Network, Output
from edi_marl_ros.team.symmetry import Symmetry
from edi_marl_ros.team.triggers import Trigger

FORMAT = 1


@dataclass(frozen=True)
class _Shape:
    layers: int
    activation: Activation
    output: Output
    symmetry: Symmetry | None


@dataclass(frozen=True)
class _Metadata:
    format: int
    game: Game
    layout: tuple[str, ...]
    trigger: str
    heartbeat: int
    threshold: float
    networks: dict[str, _Shape]
    notes: dict[str, Any]


def save(model: Model, path: str | Path) -> None:
    """Write a model. An interrupted write leaves what was there before."""
    mind = model.mind
    networks = {"actor": mind.actor, "prey": model.prey} | ({"zeta": mind.zeta} if mind.zeta else {})
    shapes = {name: _Shape(len(n.weights), n.activation, n.output, n.symmetry) for name, n in networks.items()}
    metadata = _Metadata(
        FORMAT, model.game, mind.layout, str(mind.trigger), mind.trigger.heartbeat, model.threshold, shapes, model.notes
    )
    arrays: dict[str, Any] = {"metadata": json.dumps(asdict(metadata))}
    for name, network in networks.items():
        for index, (weight, bias) in enumerate(zip(network.weights, network.biases, strict=True)):
            arrays |= {f"{name}/w{index}": weight, f"{name}/b{index}": bias}
    archive.write(Path(path).expanduser(), arrays, compress=True)


def locate(name: str | Path) -> Path:
    """Resolve a shipped name such as `tag`, a model file, or the folder of a run."""
    folder = Path(name).expanduser()
    if (folder / "model.npz").is_file():
        return folder / "model.npz"
    if (folder / "latest.npz").is_file():
        raise UserError(f"the training in {folder} has not finished; resume it, or play {folder / 'latest.npz'}")
    return files.find(name, "models", ".npz")


def load(name: str | Path) -> Model:
    """Read a shipped model such as `tag`, a model file, or the model of a run folder."""
    with archive.opened(locate(name), "a model") as arrays:
        return _read(arrays)


def _read(arrays: Mapping[str, np.ndarray]) -> Model:
    data = json.loads(str(arrays["metadata"]))
    archive.check_format(data["format"], FORMAT)
    metadata: _Metadata = config.build(_Metadata, data)
    networks = {
        name: Network(
            tuple(arrays[f"{name}/w{index}"].astype(float) for index in range(shape.layers)),
            tuple(arrays[f"{name}/b{index}"].astype(float) for index in range(shape.layers)),
            shape.activation,
            shape.output,
            shape.symmetry,
        )
        for name, shape in metadata.networks.items()
    }
    trigger = Trigger.parse(metadata.trigger, metadata.threshold, metadata.heartbeat)
    mind = Mind(networks["actor"], metadata.layout, trigger, networks.get("zeta"))
    return Model(metadata.game, mind, networks["prey"], metadata.threshold, metadata.notes)
