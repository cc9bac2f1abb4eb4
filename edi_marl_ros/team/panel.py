"""The shipped panels: teams and prey of other seeds, on which no shipped model was trained or chosen."""

from collections.abc import Sequence
from pathlib import Path

from edi_marl_ros import files
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.rules import Game
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.model_file import load

PANEL = "panel"


def panel(game: Game) -> list[Model]:
    """Return the models whose opponents form the panel for a game's task and team size."""
    folders = {folder.name: folder for folder in sorted((files.share() / "models/panels").glob("*_*"))}
    if (name := f"{game.name}_{game.robots}") not in folders:
        known = ", ".join(name.replace("_", " with ") for name in folders)
        raise UserError(f"no panel is shipped for {game.name} with {game.robots} robots, only for {known}")
    return [load(path) for path in sorted(folders[name].glob("*.npz"))]


def opponents(names: Sequence[str], game: Game) -> list[Model]:
    """Load models by name, as `--prey` does. The name `panel` stands for all of the game's panel."""
    models: list[Model] = []
    for name in names:
        is_own_file = Path(name).is_file() or Path(name, "model.npz").is_file()
        models += panel(game) if name.lower() == PANEL and not is_own_file else [load(name)]
    return models
