"""From a recipe to finished models, in memory: policies, the best checkpoint, the ζ-network and its threshold."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeAlias

import torch

from edi_marl_ros.errors import UserError
from edi_marl_ros.learn.league import LeagueTrainer
from edi_marl_ros.learn.ppo import PpoTrainer
from edi_marl_ros.learn.progress import Progress, Report, quiet
from edi_marl_ros.learn.recipe import Recipe
from edi_marl_ros.learn.stack import open_device
from edi_marl_ros.learn.trainer import Trainer
from edi_marl_ros.learn.zeta import fit_zeta, frozen_trainer, inherit, with_trigger
from edi_marl_ros.play.calibrate import HELD_OUT
from edi_marl_ros.play.evaluate import Trial, evaluate
from edi_marl_ros.team.model import Model

AnyTrainer: TypeAlias = Trainer | PpoTrainer

JUDGES, JUDGED_EPISODES = 4, 256
"""Opponents from the run's own pool, and episodes against each, by which a checkpoint is chosen."""


@contextmanager
def one_thread() -> Iterator[None]:
    """Compute on one thread, so that a seed gives the same model on any number of cores, and flush slow denormals."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
        torch.set_flush_denormal(False)


def new_trainer(recipe: Recipe, seeds: Sequence[int], device: str, starts: Sequence[Model] = ()) -> AnyTrainer:
    """Return the trainer of the recipe's algorithm."""
    kind = PpoTrainer if recipe.ppo else LeagueTrainer if recipe.league else Trainer
    return kind(recipe, seeds, open_device(device), starts)


def rounds(trainer: AnyTrainer) -> Iterator[Progress]:
    """Train the policies, yielding after each round that left every weight finite."""
    while trainer.turn < trainer.rounds:
        scalars = trainer.round()
        means = torch.stack([*scalars.values()]).mean(1)
        parts = trainer.learning
        weights = torch.stack(torch._foreach_norm([array for part in parts for array in part.frozen.arrays]))
        if not torch.cat([means, weights]).isfinite().all():
            raise UserError(f"training diverged by update {trainer.updates:,}; lower optimiser.learning_rate")
        figures = dict(zip(scalars, means.tolist(), strict=True))
        yield Progress("policies", trainer.updates, trainer.recipe.updates, figures)


def finish(trainer: AnyTrainer, report: Report = quiet) -> list[Model]:
    """Choose each seed's checkpoint, then fit and calibrate its trigger."""
    recipe, seeds = trainer.recipe, trainer.seeds
    trials = [Trial(JUDGED_EPISODES, seed, first=HELD_OUT) for seed in seeds]
    models = [_best(trainer, index, trial) for index, trial in enumerate(trials)]
    if recipe.trigger is None:
        return models
    zetas = [model.mind.zeta for model in models if model.mind.zeta and recipe.ppo]
    if not zetas:
        frozen = frozen_trainer(recipe, recipe.trigger, models, seeds, trainer.device)
        if isinstance(trainer, Trainer):
            inherit(frozen, trainer)
        zetas = fit_zeta(frozen, recipe.trigger, report)
    return [with_trigger(m, zeta, recipe.trigger, trial) for m, zeta, trial in zip(models, zetas, trials, strict=True)]


def train_seeds(recipe: Recipe, seeds: Sequence[int], device: str = "cpu", starts: Sequence[Model] = ()) -> list[Model]:
    """Train several seeds as one stacked computation. On a GPU, sixteen cost little more than one."""
    with one_thread():
        trainer = new_trainer(recipe, seeds, device, starts)
        for _ in rounds(trainer):
            pass
        return finish(trainer)


def _best(trainer: AnyTrainer, index: int, trial: Trial) -> Model:
    if isinstance(trainer, PpoTrainer):
        return trainer.model(index)
    candidates = [trainer.model(index, number) for number in range(len(trainer.candidates) or 1)]
    if len(candidates) == 1:
        return candidates[0]
    pool = trainer.pool
    slots = [*(pool.past * number // JUDGES for number in range(1, JUDGES)), pool.size - 1] if pool else []
    judges = [trainer.model(index, member=slot) for slot in slots]
    return max(candidates, key=lambda model: evaluate(model, trial, judges)[model.game.task.score])
