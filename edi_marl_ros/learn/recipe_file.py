"""Recipes as files, each of which holds what differs from its base."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from edi_marl_ros import config, files
from edi_marl_ros.errors import UserError
from edi_marl_ros.learn.recipe import Recipe

CONFIG = "config.yaml"
"""The resolved recipe in a run's folder."""


def load_recipe(name: str | Path = "tag", changes: Mapping[str, Any] | None = None) -> Recipe:
    """Read a shipped recipe or a file, then apply changes by dotted key. A change to None is ignored.

    A file holds what differs from the recipe named by its `base` key: `tag` by default, `none` for plain MADDPG.
    """
    recipe = _read(files.find(name, "config/train", ".yaml"), ())
    return config.override(recipe, {key: value for key, value in (changes or {}).items() if value is not None})


def run_recipe(out: Path, resume: bool, name: str | None, changes: Mapping[str, Any]) -> Recipe:
    """Return the recipe for a run in `out`: the one named, else that of the run to resume, else the default."""
    resuming = resume and (out / CONFIG).is_file()
    if resume and not (resuming or name or any(value is not None for value in changes.values())):
        raise UserError(f"{out} holds no run to resume")
    return load_recipe(name or (out / CONFIG if resuming else "tag"), changes)


def _read(path: Path, children: tuple[Path, ...]) -> Recipe:
    with config.naming(path):
        if path.resolve() in children:
            raise UserError("a recipe cannot be its own base")
        return recipe_of(config.dotted(config.read(path)), path.parent, (*children, path.resolve()))


def recipe_of(values: Mapping[str, Any], folder: Path, children: tuple[Path, ...] = ()) -> Recipe:
    """Apply values by dotted key to their `base`, which may be a file in `folder`."""
    base, parent = config.build(str | None, values.get("base", "tag"), "base"), Recipe()
    if base is not None:
        beside = folder / base
        parent = _read(beside if beside.is_file() else files.find(base, "config/train", ".yaml"), children)
    return config.override(parent, {key: value for key, value in values.items() if key != "base"})


def dump_recipe(recipe: Recipe) -> str:
    """Write a recipe in full, so that it depends on no other file."""
    return "base: none\n" + config.dump(recipe)
