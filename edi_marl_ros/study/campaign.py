"""Carrying out a study: train what is missing, measure what is missing, and keep each result as it arrives."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from edi_marl_ros import archive, files
from edi_marl_ros.errors import UserError
from edi_marl_ros.learn.recipe import Recipe
from edi_marl_ros.play import runs
from edi_marl_ros.study import measures
from edi_marl_ros.study.keys import Spelling, digest
from edi_marl_ros.study.plan import Study, Variant
from edi_marl_ros.study.tables import Row
from edi_marl_ros.study.thesis import grid
from edi_marl_ros.study.workers import Job, Workers
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.model_file import load, save

MAX_PANEL = 32
"""The most opponents that a team plays. A larger study's are thinned evenly."""


class KeptJob(NamedTuple):
    """A job, and how to keep its result."""

    name: str
    job: Job
    keep: Callable[[Any], None]


class Measurement(NamedTuple):
    """A job whose result is rows, and the file that holds them once it is done."""

    name: str
    job: Job
    label: Row
    path: Path

    def keep(self, rows: list[Row]) -> None:
        """Store the job's result."""
        files.write_text(self.path, json.dumps(rows))

    def rows(self) -> list[Row]:
        """Return the stored rows with their label, or none if the job failed."""
        with archive.reading(self.path, "a measurement (without it, the study measures again)"):
            return [self.label | row for row in json.loads(self.path.read_bytes())] if self.path.is_file() else []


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
            files.reserve_folder(self.out)
            (self.out / "measurements").mkdir()
        for depth in sorted({variant.depth for variant in self.variants}):
            self._train([variant for variant in self.variants if variant.depth == depth])
        return self._measure() + recorded

    def model_path(self, variant: Variant, seed: int) -> Path:
        """Return where a run's model is kept."""
        return self.out / "models" / variant.key / f"seed-{seed}.npz"

    def _finished(self, variant: Variant) -> list[int]:
        return [seed for seed in self.study.seeds if self.model_path(variant, seed).is_file()]

    def _train(self, variants: list[Variant]) -> None:
        jobs = []
        for variant in {variant.key: variant for variant in variants}.values():
            parent, recipe = variant.parent, variant.recipe
            seeds = sorted({*(self._finished(parent) if parent else self.study.seeds)} - {*self._finished(variant)})
            # A GPU trains a variant's seeds as one stack; a core takes one at a time.
            for stack in [[seed] for seed in seeds] if self.device == "cpu" else filter(None, [seeds]):
                sources = [self.model_path(parent, seed) if parent else recipe.start for seed in stack]
                job = partial(_train, recipe, stack, self.device, [load(source) for source in sources if source])
                name = f"{variant.name}, seed {', '.join(map(str, stack))}"
                jobs.append(KeptJob(name, job, partial(self._keep, variant, stack)))
        self._carry_out("training", jobs)

    def _keep(self, variant: Variant, seeds: list[int], models: list[Model]) -> None:
        for seed, model in zip(seeds, models, strict=True):
            save(model, self.model_path(variant, seed))

    def _measure(self) -> list[Row]:
        """Return the stored measurements, after making those that are missing. Long jobs start first."""
        wanted = list(self._measurements())
        self._carry_out("measuring", [KeptJob(m.name, m.job, m.keep) for m in reversed(wanted) if not m.path.is_file()])
        return [row for measurement in wanted for row in measurement.rows()]

    def _measurements(self) -> Iterator[Measurement]:
        study, read, folder = self.study, cache(load), self.out / "measurements"
        measure = measures.for_thesis if study.report == "thesis" else measures.for_comparison
        finished = {variant.key: self._finished(variant) for variant in self.variants}
        panels = cache(partial(self._panel, finished))
        for variant in self.variants:
            game = variant.recipe.game
            panel = (panels(game.name, game.robots) or _thinned([variant], finished)) if game.opponent else []
            for seed in finished[variant.key]:
                model, *prey = (read(self.model_path(*run)) for run in [(variant, seed), *panel])
                key = digest(variant.key, seed, [(v.key, s) for v, s in panel], study.report, study.episodes)
                job = partial(measure, model, prey, study.episodes)
                label = {"variant": variant.name, "seed": seed}
                yield Measurement(f"measuring {variant.name}, seed {seed}", job, label, folder / f"{key}.json")
        if study.report == "thesis":
            job = partial(grid.compare, study.grid)
            yield Measurement(
                "the grid game", job, {"measure": "grid"}, folder / f"{digest(Spelling('grid', study.grid))}.json"
            )

    def _panel(self, finished: dict[str, list[int]], task: str, robots: int) -> list[tuple[Variant, int]]:
        """Return the runs whose opponents the teams of a task and a size play."""
        games = ((variant, variant.recipe.game) for variant in self.variants if variant.in_panel)
        return _thinned([variant for variant, game in games if (game.name, game.robots) == (task, robots)], finished)

    def _carry_out(self, stage: str, jobs: Sequence[KeptJob]) -> None:
        if not jobs:
            return
        for number, result in tqdm(self.workers([job for _, job, _ in jobs]), stage, len(jobs), unit=" jobs"):
            name, _, keep = jobs[number]
            if isinstance(result, Exception):
                self.failures.append(f"{name}: {result}")
            else:
                keep(result)


def _thinned(variants: list[Variant], finished: dict[str, list[int]]) -> list[tuple[Variant, int]]:
    """Return all runs or, of too many, some that are spread evenly over both the variants and the seeds."""
    variants = [variant for variant in variants if finished[variant.key]]
    every = [(variant, seed) for variant in variants for seed in finished[variant.key]]
    if len(every) <= MAX_PANEL:
        return every
    chosen = (variants[place * len(variants) // MAX_PANEL] for place in range(MAX_PANEL))
    return [(v, finished[v.key][place % len(finished[v.key])]) for place, v in enumerate(chosen)]


def _train(recipe: Recipe, seeds: list[int], device: str, starts: list[Model]) -> list[Model]:
    from edi_marl_ros.learn.pipeline import train_seeds

    return train_seeds(recipe, seeds, device, starts)


def _webots_run(folder: str) -> runs.Run:
    run = runs.read(folder)
    if run.base != "webots":
        raise UserError(f"{folder} was played on the {run.base} base, not in Webots")
    return run
