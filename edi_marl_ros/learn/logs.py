"""TensorBoard logs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

from edi_marl_ros import files
from edi_marl_ros.learn.progress import Progress, Report


@contextmanager
def logged(folder: Path, first: int, report: Report) -> Iterator[Report]:
    """Log progress and pass it on. What an interrupted run logged from update `first` on is hidden."""
    with files.writing(folder):
        writer = SummaryWriter(folder, purge_step=first)

    def log(progress: Progress) -> None:
        with files.writing(folder):
            for name, value in progress.scalars.items():
                writer.add_scalar(f"{progress.stage}/{name}", value, progress.done)
            writer.flush()
        report(progress)

    # On a full disk the writer's thread would print a traceback, before `flush` raises the same error here.
    usual = threading.excepthook
    threading.excepthook = lambda failure: None if issubclass(failure.exc_type, OSError) else usual(failure)
    try:
        yield log
    finally:
        with suppress(OSError):
            writer.close()
        threading.excepthook = usual
