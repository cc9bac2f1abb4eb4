"""A training run in its folder: the resolved config, TensorBoard logs, checkpoints and the model."""

import fcntl
import os
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.utils.tensorboard import SummaryWriter

from edi_marl_ros import files
from edi_marl_ros.errors import UserError
from edi_marl_ros.learn.pipeline import DivergenceError, finish, one_thread, rounds
from edi_marl_ros.learn.progress import Progress, Report, quiet
from edi_marl_ros.learn.recipe import CONFIG, Recipe, dump_recipe, load_recipe
from edi_marl_ros.learn.stack import open_device
from edi_marl_ros.learn.trainer import Trainer
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.model_file import load, save

CHECKPOINT_FORMAT = 1
CHECKPOINT_SECONDS = 20.0


def train(recipe: Recipe, out: Path, resume: bool = False, device: str = "cpu", report: Report = quiet) -> Model:
    """Train policies, then the trigger, and write `out/model.npz`. A resumed run ends as an unbroken one would."""
    checkpoint, result, start = out / "checkpoint.npz", out / "model.npz", out / "start.npz"
    resuming = resume and (out / CONFIG).is_file()
    if resuming and load_recipe(out / CONFIG) != recipe:
        raise UserError(f"{out} was started with other settings; resume it with {out / CONFIG}")
    if resuming and result.is_file():
        return load(result)
    # The run keeps its own copy of the model that it starts from, so that it can be moved.
    starts = [] if recipe.start is None else [load(start if resuming and start.is_file() else recipe.start)]

    with one_thread(), _claimed(out, resuming):
        trainer = Trainer(recipe, [recipe.seed], open_device(device), starts)
        with files.replacing(out / CONFIG) as scratch:
            scratch.write_text(dump_recipe(recipe), encoding="utf-8")
        for model in starts:
            save(model, start)
        if checkpoint.is_file():
            _restore(trainer, checkpoint)
        with SummaryWriter(str(out / "tensorboard"), purge_step=trainer.updates + 1) as board:

            def log(progress: Progress) -> None:
                for name, value in progress.scalars.items():
                    board.add_scalar(f"{progress.stage}/{name}", value, progress.done)
                report(progress)

            _train_policies(trainer, checkpoint, log)
            (model,) = finish(trainer, log)
        save(model, result)
        for leftover in (checkpoint, out / "latest.npz"):
            leftover.unlink(missing_ok=True)
    return model


def _train_policies(trainer: Trainer, checkpoint: Path, report: Report) -> None:
    due, latest = 0.0, checkpoint.with_name("latest.npz")
    try:
        for progress in rounds(trainer):
            if time.monotonic() >= due or progress.done == progress.total:
                _save(trainer, checkpoint)
                save(trainer.model(0), latest)
                due = time.monotonic() + CHECKPOINT_SECONDS
            report(progress)
    except DivergenceError as error:
        raise UserError(f"{error}. The last good policies are in {latest}" if latest.is_file() else error) from None


@contextmanager
def _claimed(out: Path, resuming: bool) -> Iterator[None]:
    """Hold the folder against other runs. The lock goes with the process, however that ends."""
    out.mkdir(parents=True, exist_ok=True)
    folder = os.open(out, os.O_RDONLY)
    try:
        try:
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"another run is writing to {out}") from None
        if not resuming and any(out.iterdir()):
            raise UserError(f"{out} is not empty; choose another folder, or resume the run that is in it")
        for half_written in out.glob(".*.npz"):
            half_written.unlink()
        yield
    finally:
        os.close(folder)


def _save(trainer: Trainer, path: Path) -> None:
    arrays: dict[str, Any] = {str(index): tensor.cpu().numpy() for index, tensor in enumerate(trainer.state)}
    with files.replacing(path) as scratch:
        np.savez(scratch, format=CHECKPOINT_FORMAT, turn=trainer.turn, **arrays)


def _restore(trainer: Trainer, path: Path) -> None:
    try:
        with np.load(path, allow_pickle=False) as archive:
            if archive["format"] > CHECKPOINT_FORMAT:
                raise ValueError("a newer release wrote it")
            for index, tensor in enumerate(trainer.state):
                tensor.copy_(torch.from_numpy(archive[str(index)].reshape(tensor.shape)))
            trainer.turn = int(archive["turn"])
    except (zipfile.BadZipFile, EOFError, KeyError, ValueError) as error:
        raise UserError(f"cannot resume from {path}: {error}. Without that file the run starts over") from None
