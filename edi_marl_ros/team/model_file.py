"""The model file: one `.npz` of arrays and versioned JSON, with no pickle."""

import json
import zipfile
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from edi_marl_ros import config, files
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.rules import Game
from edi_marl_ros.team.mind import Mind
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.network import Activation, Network, Output
from edi_marl_ros.team.symmetry import Symmetry
from edi_marl_ros.team.triggers import Trigger

FORMAT = 1
MAX_BYTES = 2**28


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
    with files.replacing(Path(path)) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, **arrays)


def locate(name: str | Path) -> Path:
    """Resolve a shipped name such as `tag`, a model file, or the folder of a run."""
    in_run = Path(name).expanduser() / "model.npz"
    return in_run if in_run.is_file() else files.find(name, "models", ".npz")


def load(name: str | Path) -> Model:
    """Read a shipped model such as `tag`, a model file, or the model of a run folder."""
    path = locate(name)
    try:
        with zipfile.ZipFile(path) as zipped:
            if sum(entry.file_size for entry in zipped.infolist()) > MAX_BYTES:
                raise UserError(f"a model may unpack to at most {MAX_BYTES >> 20} MiB")
        with np.load(path, allow_pickle=False) as archive:
            return _read(archive)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, MemoryError) as error:
        raise UserError(f"{path} is damaged or is not a model: {error}") from None


def _read(archive: Any) -> Model:
    data = json.loads(str(archive["metadata"]))
    if data["format"] > FORMAT:
        raise UserError(f"this release reads models up to format {FORMAT}, not {data['format']}; upgrade edi_marl_ros")
    metadata: _Metadata = config.build(_Metadata, data)
    networks = {
        name: Network(
            tuple(archive[f"{name}/w{index}"].astype(float) for index in range(shape.layers)),
            tuple(archive[f"{name}/b{index}"].astype(float) for index in range(shape.layers)),
            shape.activation,
            shape.output,
            shape.symmetry,
        )
        for name, shape in metadata.networks.items()
    }
    trigger = Trigger.parse(metadata.trigger, metadata.threshold, metadata.heartbeat)
    mind = Mind(networks["actor"], metadata.layout, trigger, networks.get("zeta"))
    return Model(metadata.game, mind, networks["prey"], metadata.threshold, metadata.notes)
