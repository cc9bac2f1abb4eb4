"""The study file, and the recipes that it stands for."""

import itertools
import math
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from edi_marl_ros import config, files
from edi_marl_ros.comm.triggers import trigger
from edi_marl_ros.errors import UserError, check_known
from edi_marl_ros.learn.recipe import Recipe
from edi_marl_ros.learn.recipe_file import recipe_of
from edi_marl_ros.play.score import metric
from edi_marl_ros.settings import SEEDS, Range, Settings
from edi_marl_ros.study.keys import Spelling, digest
from edi_marl_ros.study.thesis.grid import Grid
from edi_marl_ros.team.model_file import is_policy, load, locate
from edi_marl_ros.team.policy import Policy, policies

MAX_RUNS = 10_000
THESIS_VARIANTS = ("vanilla", "lrrl_uniform", "lrrl", "vanilla_b", "lrrl_b", "chase", "constant")


@dataclass(frozen=True)
class Study(Settings):
    """Recipes to train for several seeds, and how to compare them."""

    variants: dict[str, Any] = field(default_factory=lambda: {"default": {}})
    """Each is written like a recipe file. Its `start` may name an earlier variant, whose seed it then continues."""
    common: dict[str, Any] = field(default_factory=dict)
    """Values for every variant that does not set them itself."""
    sweep: dict[str, Any] = field(default_factory=dict)
    """Recipe keys, each with a list of values. Every variant is trained with every combination."""
    seeds: Annotated[tuple[int, ...], SEEDS] = (0, 1, 2, 3, 4)
    panel: tuple[str, ...] = ()
    """The variants whose opponents every team plays; by default all."""
    episodes: Annotated[int, Range(1, 10**6)] = 1000
    """Episodes behind each measurement of a team, shared out among the opponents."""
    report: Literal["comparison", "thesis"] = "comparison"
    metric: str | None = None
    """What the comparison is about; by default the task's score."""
    grid: Grid = field(default_factory=Grid)
    webots: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Environment C: for `vanilla` and `lrrl`, and if played `vanilla_b` and `lrrl_b`, a run folder a seed."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.variants or not self.seeds or len(set(self.seeds)) < len(self.seeds):
            raise UserError("a study needs at least one variant, and seeds that differ")
        check_known("variant", [*self.panel, *self.webots], self.variants)
        if self.report == "thesis" and (self.sweep or set(THESIS_VARIANTS) - set(self.variants)):
            raise UserError(f"the thesis report needs no sweep, and the variants {', '.join(THESIS_VARIANTS)}")


@dataclass(frozen=True)
class Variant:
    """One recipe of a study."""

    name: str
    recipe: Recipe
    parent: "Variant | None"
    in_panel: bool
    key: str
    """A digest of all that decides its models, seed aside. Results are stored under it."""

    @property
    def depth(self) -> int:
        """How many trainings come before it."""
        return self.parent.depth + 1 if self.parent else 0


def load_study(name: str | Path) -> tuple[Study, list[Variant]]:
    """Read a shipped study or a file, and check every recipe in it before any work starts."""
    path = files.find(name, "config/studies", ".yaml")
    with config.naming(path):
        study = config.build(Study, config.read(path))
        webots = {name: tuple(str(path.parent / run) for run in runs) for name, runs in study.webots.items()}
        return replace(study, webots=webots), _expand(study, path.parent)


def _expand(study: Study, folder: Path) -> list[Variant]:
    sweep = {
        key: values if isinstance(values, list) else [values] for key, values in config.dotted(study.sweep).items()
    }
    if not 0 < math.prod(map(len, sweep.values())) * len(study.variants) * len(study.seeds) <= MAX_RUNS:
        raise UserError(f"a study may have from 1 to {MAX_RUNS:,} runs")
    variants, tried = [], set()
    for values in itertools.product(*sweep.values()):
        swept, earlier = dict(zip(sweep, values, strict=True)), dict[str, Variant]()
        for name, written in study.variants.items():
            label = ", ".join([name, *(f"{key}={value}" for key, value in swept.items())])
            with config.naming(f"variant {label}"):
                given = config.dotted(study.common) | config.dotted(written) | swept
                if "seed" in given:
                    raise UserError("a study's seeds go in `seeds`")
                recipe = recipe_of(given, folder)
                if (trial := (recipe.game, recipe.symmetries)) not in tried:
                    recipe.check_task()
                    tried.add(trial)
                metric(recipe.game, study.metric)
                parent = earlier.get(recipe.start or "")
                start = parent.key if parent else recipe.start and _contents(recipe.start)
            plugins = recipe.game.task.sources() + trigger.sources(recipe.talking.rule)
            key = digest(Spelling("recipe", replace(recipe.spelt_out(), seed=0, start=None)), start, *plugins)
            earlier[name] = variant = Variant(label, recipe, parent, name in (study.panel or [name]), key)
            variants.append(variant)
    return variants


def _contents(start: str) -> bytes:
    """Return all that decides a model to start from: its file, and the code of its policy if that is a user's."""
    actor = load(start).mind.actor
    code = policies.sources(actor.name) if isinstance(actor, Policy) else []
    return b"".join([start.lower().encode() if is_policy(start) else locate(start).read_bytes(), *code])
