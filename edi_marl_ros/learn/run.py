"""A training run in its folder: the resolved config, TensorBoard logs, checkpoints and the model."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edi_marl_ros import files
from edi_marl_ros.errors import UserError
from edi_marl_ros.learn import checkpoint as checkpoints
from edi_marl_ros.learn.logs import logged
from edi_marl_ros.learn.pipeline import AnyTrainer, finish, new_trainer, one_thread, rounds
from edi_marl_ros.learn.progress import Progress, Report, quiet
from edi_marl_ros.learn.recipe import Recipe
from edi_marl_ros.learn.recipe_file import CONFIG, dump_recipe, load_recipe
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.model_file import load, save

CHECKPOINT_SECONDS = 20.0


def train(recipe: Recipe, out: Path, resume: bool = False, device: str = "cpu", report: Report = quiet) -> Model:
    """Train policies, then the trigger, and write `out/model.npz`. A resumed run ends as an unbroken one would."""
    checkpoint, result, start = out / "checkpoint.npz", out / "model.npz", out / "start.npz"
    resuming = resume and (out / CONFIG).is_file()
    if (out / CONFIG).is_file() and not resume:
        raise UserError(f"{out} is not empty; name a new folder, or resume the run that is in it")
    if resuming and load_recipe(out / CONFIG).spelt_out() != recipe.spelt_out():
        raise UserError(f"{out} was started with other settings; resume it with {out / CONFIG}")
    if resuming and result.is_file():
        return load(result)
    if not resuming:
        recipe.check_task()
    # The run keeps its own copy of the model that it starts from, so that it can be moved.
    starts = [] if recipe.start is None else [load(start if resuming and start.is_file() else recipe.start)]

    with one_thread(), _claimed(out, resuming):
        trainer = new_trainer(recipe, [recipe.seed], device, starts)
        files.write_text(out / CONFIG, dump_recipe(recipe))
        for model in starts:
            save(model, start)
        if checkpoint.is_file():
            checkpoints.restore(trainer, checkpoint)
        with logged(out / "tensorboard", trainer.updates + 1, report) as log:
            _train_policies(trainer, checkpoint, log)
            (model,) = finish(trainer, log)
        save(model, result)
        for leftover in (checkpoint, out / "latest.npz"):
            leftover.unlink(missing_ok=True)
    return model


def _train_policies(trainer: AnyTrainer, checkpoint: Path, report: Report) -> None:
    due, latest = 0.0, checkpoint.with_name("latest.npz")
    for progress in _pointing_to(latest, rounds(trainer)):
        if time.monotonic() >= due or progress.done == progress.total:
            checkpoints.save(trainer, checkpoint)
            save(trainer.model(0), latest)
            due = time.monotonic() + CHECKPOINT_SECONDS
        report(progress)


def _pointing_to(latest: Path, training: Iterator[Progress]) -> Iterator[Progress]:
    """Say where the last good policies are, if training diverges or its task fails."""
    try:
        yield from training
    except UserError as error:
        raise UserError(f"{error}. The last good policies are in {latest}" if latest.is_file() else error) from None


@contextmanager
def _claimed(out: Path, resuming: bool) -> Iterator[None]:
    """Hold the folder against other runs. The lock goes with the process, however that ends."""
    with files.writing(out):
        out.mkdir(parents=True, exist_ok=True)
    folder = os.open(out, os.O_RDONLY)
    try:
        try:
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"another run is writing to {out}") from None
        if not resuming:
            files.reserve_folder(out)
        for half_written in out.glob(".*.npz"):
            half_written.unlink()
        yield
    finally:
        os.close(folder)
