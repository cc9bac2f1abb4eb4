"""Carrying out a study: train what is missing, measure what is missing, and keep each result as it arrives."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from edi_marl_ros import files
from edi_marl_ros.errors import UserError
from edi_marl_ros.learn.recipe import Recipe
from edi_marl_ros.play import runs
from edi_marl_ros.study import grid, measures
from edi_marl_ros.study.plan import Study, Variant, digest
from edi_marl_ros.study.tables import Row
from edi_marl_ros.study.workers import Job, Workers
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.model_file import load, save

MAX_PANEL = 32
"""The most prey that a team plays. A larger study's are thinned evenly."""


@dataclass
class Campaign:
    """A study in its folder. Results are named by a digest of what decides them, so none is repeated or replaced."""

    study: Study
    variants: list[Variant]
    out: Path
    workers: Workers
    device: str = "cpu"
    failures: list[str] = field(default_factory=list)

    def run(self) -> list[Row]:
        """Return all measurements, each row with its `variant` and `seed`."""
        recorded = [
            {"variant": name, "seed": number} | row
            for name, folders in self.study.webots.items()
            for number, folder in enumerate(folders)
            for row in measures.from_webots(_webots_run(folder))
        ]
        if not (self.out / "measurements").is_dir():
            files.refuse_existing(self.out)
        (self.out / "measurements").mkdir(parents=True, exist_ok=True)
        for depth in sorted({variant.depth for variant in self.variants}):
            self._train([variant for variant in self.variants if variant.depth == depth])
        return self._measure() + recorded

    def model_path(self, variant: Variant, seed: int) -> Path:
        """Return where a run's model is kept."""
        return self.out / "models" / variant.key / f"seed-{seed}.npz"

    def _finished(self, variant: Variant) -> list[int]:
        return [seed for seed in self.study.seeds if self.model_path(variant, seed).is_file()]

    def _train(self, variants: list[Variant]) -> None:
        tasks = []
        for variant in {variant.key: variant for variant in variants}.values():
            parent, recipe = variant.parent, variant.recipe
            seeds = sorted({*(self._finished(parent) if parent else self.study.seeds)} - {*self._finished(variant)})
            # A GPU trains a variant's seeds as one stack; a core takes one at a time.
            for stack in [[seed] for seed in seeds] if self.device == "cpu" else filter(None, [seeds]):
                sources = [self.model_path(parent, seed) if parent else recipe.start for seed in stack]
                job = partial(_train, recipe, stack, self.device, [load(source) for source in sources if source])
                tasks.append((f"{variant.name}, seed {_listed(stack)}", job, partial(self._keep, variant, stack)))
        self._carry_out("training", tasks)

    def _keep(self, variant: Variant, seeds: list[int], models: list[Model]) -> None:
        for seed, model in zip(seeds, models, strict=True):
            save(model, self.model_path(variant, seed))

    def _measure(self) -> list[Row]:
        study, tasks, results = self.study, [], []
        measure = measures.for_thesis if study.report == "thesis" else measures.for_comparison
        models = {(v.name, seed): load(self.model_path(v, seed)) for v in self.variants for seed in self._finished(v)}
        for variant in self.variants:
            alike = [
                v for v in self.variants if v.in_panel and v.recipe.game.predators == variant.recipe.game.predators
            ]
            panel = [(v, seed) for v in alike or [variant] for seed in self._finished(v)]
            panel = panel[:: len(panel) // (MAX_PANEL + 1) + 1]
            prey = [models[v.name, seed] for v, seed in panel]
            for seed in self._finished(variant):
                key = digest(variant.key, seed, [(v.key, s) for v, s in panel], study.report, study.episodes)
                path = self.out / "measurements" / f"{key}.json"
                job = partial(measure, models[variant.name, seed], prey or [models[variant.name, seed]], study.episodes)
                results.append(({"variant": variant.name, "seed": seed}, path))
                tasks += _unless_done(f"measuring {variant.name}, seed {seed}", job, path)
        if study.report == "thesis":
            path = self.out / "measurements" / f"{digest(study.grid)}.json"
            results.append(({"measure": "grid"}, path))
            tasks = _unless_done("the grid game", partial(grid.compare, study.grid), path) + tasks
        self._carry_out("measuring", tasks)
        return [label | row for label, path in results if path.is_file() for row in json.loads(path.read_bytes())]

    def _carry_out(self, stage: str, tasks: Sequence["Task"]) -> None:
        if not tasks:
            return
        for number, result in tqdm(self.workers([job for _, job, _ in tasks]), stage, len(tasks), unit=" jobs"):
            name, _, keep = tasks[number]
            if isinstance(result, Exception):
                self.failures.append(f"{name}: {result}")
            else:
                keep(result)


Task = tuple[str, Job, Callable[[Any], None]]
"""A name, the job, and how to keep its result."""


def _train(recipe: Recipe, seeds: list[int], device: str, starts: list[Model]) -> list[Model]:
    from edi_marl_ros.learn.pipeline import train_seeds

    return train_seeds(recipe, seeds, device, starts)


def _unless_done(name: str, job: Job, path: Path) -> list[Task]:
    def keep(rows: list[Row]) -> None:
        with files.replacing(path) as scratch:
            scratch.write_text(json.dumps(rows))

    return [] if path.is_file() else [(name, job, keep)]


def _webots_run(folder: str) -> runs.Run:
    run = runs.read(folder)
    if run.base != "webots":
        raise UserError(f"{folder} was played on the {run.base} base, not in Webots")
    return run


def _listed(seeds: list[int]) -> str:
    return ", ".join(map(str, seeds))
