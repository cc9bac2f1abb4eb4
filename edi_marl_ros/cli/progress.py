"""Progress bars for training."""

from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from edi_marl_ros.learn.progress import Progress, Report

SHOWN = ("messages", "critic_loss")
"""The figures that a bar shows besides a stage's first, which in training is the task's score."""


@contextmanager
def bars() -> Iterator[Report]:
    """Draw one bar a stage on standard error."""
    stages: dict[str, tqdm] = {}

    def close() -> None:
        for bar in stages.values():
            bar.close()

    def show(progress: Progress) -> None:
        if progress.stage not in stages:
            close()
            stages[progress.stage] = tqdm(
                desc=progress.stage, initial=progress.done, total=progress.total, unit=" updates", mininterval=1
            )
        bar = stages[progress.stage]
        shown = [*progress.scalars][:1] + [name for name in SHOWN if name in progress.scalars]
        bar.set_postfix({name: progress.scalars[name] for name in shown}, refresh=False)
        bar.update(progress.done - bar.n)

    try:
        yield show
    finally:
        close()
