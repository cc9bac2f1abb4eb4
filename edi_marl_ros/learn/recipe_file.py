"""Recipes as files, each of which holds what differs from its base."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from edi_marl_ros import config, files
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.task import tasks
from edi_marl_ros.learn.recipe import Recipe
from edi_marl_ros.plugins import VARIABLE

FOLDER = "config/train"
CONFIG = "config.yaml"
"""The resolved recipe in a run's folder."""


def load_recipe(name: str | Path | None = None, changes: Mapping[str, Any] | None = None) -> Recipe:
    """Read a file, a shipped recipe or a task's, then apply changes by dotted key. A change to None is ignored.

    A file holds what differs from the recipe named by its `base` key, which is `none` for plain MADDPG. By default
    that is the recipe of its `game.task`, and the default task is tag.
    """
    given = {key: value for key, value in (changes or {}).items() if value is not None}
    return config.override(_named(name or _task(given), ()), given)


def run_recipe(out: Path, resume: bool, name: str | None, changes: Mapping[str, Any]) -> Recipe:
    """Return the recipe for a run in `out`: the one named, else that of the run to resume, else the default."""
    resuming = resume and (out / CONFIG).is_file()
    if resume and not (resuming or name or any(value is not None for value in changes.values())):
        raise UserError(f"{out} holds no run to resume")
    return load_recipe(name or (out / CONFIG if resuming else None), changes)


def _task(values: Mapping[str, Any]) -> str:
    """Return the task that some values name."""
    name = config.build(str, values.get("game.task", "tag"), "game.task").lower()
    tasks.check(name)
    return name


def _named(name: str | Path, children: tuple[Path, ...]) -> Recipe:
    """Read a recipe. A task that has none of its own gets the one for any task."""
    try:
        path = files.find(name, FOLDER, ".yaml")
    except UserError as error:
        if str(name).lower() not in tasks:
            raise UserError(f"{error}, nor a task in the files that {VARIABLE} names") from None
        return config.override(_named(files.share() / FOLDER / "any_task.yaml", children), {"game.task": name})
    return _read(path, children)


def _read(path: Path, children: tuple[Path, ...]) -> Recipe:
    with config.naming(path):
        if path.resolve() in children:
            raise UserError("a recipe cannot be its own base")
        return recipe_of(config.dotted(config.read(path)), path.parent, (*children, path.resolve()))


def recipe_of(values: Mapping[str, Any], folder: Path, children: tuple[Path, ...] = ()) -> Recipe:
    """Apply values by dotted key to their `base`, which may be a file in `folder`."""
    base, parent = config.build(str | None, values.get("base", _task(values)), "base"), Recipe()
    if base is not None:
        beside = folder / base
        parent = _named(beside if beside.is_file() else base, children)
    return config.override(parent, {key: value for key, value in values.items() if key != "base"})


def dump_recipe(recipe: Recipe) -> str:
    """Write a recipe in full, so that it depends on no other file."""
    return "base: none\n" + config.dump(recipe)
