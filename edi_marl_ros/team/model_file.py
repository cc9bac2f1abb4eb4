"""The model file: one `.npz` of arrays and versioned JSON, with no pickle."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from edi_marl_ros import archive, config, files
from edi_marl_ros.comm.belief import Estimator
from edi_marl_ros.comm.triggers import Trigger
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.rules import Game
from edi_marl_ros.plugins import VARIABLE
from edi_marl_ros.team.frame import Frame
from edi_marl_ros.team.mind import Mind
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.network import Network, Normaliser, SetNetwork
from edi_marl_ros.team.policy import Policy, policies
from edi_marl_ros.team.symmetry import Symmetry

FORMAT = 2
"""Format 1 lacks the keys that have defaults below, and its game is tag."""


@dataclass(frozen=True)
class _Shape:
    layers: int
    activation: str
    output: str
    symmetry: Symmetry | None
    normaliser: Normaliser | None = None
    own: int | None = None
    item: int | None = None
    frame: Frame | None = None


@dataclass(frozen=True)
class _Metadata:
    format: int
    game: Game
    layout: tuple[str, ...]
    trigger: str
    heartbeat: int
    threshold: float
    networks: dict[str, Any]
    notes: dict[str, Any]
    estimator: str = "hold"
    policy: str = ""
    zeta_limit: float | None = None


def save(model: Model, path: str | Path) -> None:
    """Write a model. An interrupted write leaves what was there before."""
    mind = model.mind
    parts = {"actor": mind.actor, "prey": model.prey, "zeta": mind.zeta}
    networks = {name: part for name, part in parts.items() if isinstance(part, Network)}
    for name, network in networks.items():
        if type(network) not in (Network, SetNetwork):
            kind = type(network).__name__
            raise UserError(f"a model file cannot hold the code of the {name}'s class {kind}; use `@edi.policy`")
    metadata = _Metadata(
        format=FORMAT,
        game=model.game,
        layout=mind.layout,
        trigger=str(mind.trigger),
        heartbeat=mind.trigger.heartbeat,
        threshold=model.threshold,
        networks={name: network.shape() for name, network in networks.items()},
        notes=model.notes,
        estimator=str(mind.estimator),
        zeta_limit=mind.zeta_limit,
        policy=mind.actor.name if isinstance(mind.actor, Policy) else "",
    )
    arrays: dict[str, Any] = {"metadata": json.dumps(config.plain(metadata))}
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
    try:
        return files.find(name, "models", ".npz")
    except UserError as error:
        raise UserError(f"{error}, nor a policy in the files that {VARIABLE} names") from None


def load(name: str | Path) -> Model:
    """Read a shipped model such as `tag`, a model file, or the model of a run folder. Or play a policy by its name."""
    if is_policy(name):
        game = Game(task=policies[str(name).lower()].task)
        mind = Mind(Policy(str(name).lower()), estimator=Estimator.parse(game.task.estimator))
        return Model(game, mind, load(game.name).prey if game.opponent else None)
    with archive.opened(locate(name), "a model") as arrays:
        return _read(arrays)


def is_policy(name: str | Path) -> bool:
    """Return whether a name is that of a registered policy, and not of a file."""
    return not Path(name).expanduser().exists() and str(name).lower() in policies


def _read(arrays: Mapping[str, np.ndarray]) -> Model:
    data = json.loads(str(arrays["metadata"]))
    archive.check_format(data["format"], FORMAT)
    metadata: _Metadata = config.build(_Metadata, data)
    networks = {name: _network(arrays, name, config.build(_Shape, shape)) for name, shape in metadata.networks.items()}
    if metadata.policy:
        policies.check(metadata.policy)
    actor = Policy(metadata.policy) if metadata.policy else networks["actor"]
    trigger = Trigger.parse(metadata.trigger, metadata.threshold, metadata.heartbeat)
    estimator = Estimator.parse(metadata.estimator)
    mind = Mind(actor, metadata.layout, trigger, networks.get("zeta"), estimator, metadata.zeta_limit)
    return Model(metadata.game, mind, networks.get("prey"), metadata.threshold, metadata.notes)


def _network(arrays: Mapping[str, np.ndarray], name: str, shape: _Shape) -> Network:
    weights = tuple(arrays[f"{name}/w{index}"].astype(float) for index in range(shape.layers))
    biases = tuple(arrays[f"{name}/b{index}"].astype(float) for index in range(shape.layers))
    shared = weights, biases, shape.activation, shape.output, shape.symmetry, shape.normaliser
    return SetNetwork(*shared, shape.own or 0, shape.item, shape.frame) if shape.item else Network(*shared)
