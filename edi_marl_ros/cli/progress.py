"""Progress bars for training."""

from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from edi_marl_ros.learn.progress import Progress, Report

SHOWN = ("thesis_score", "messages", "critic_loss", "zeta_loss")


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
        bar.set_postfix({name: value for name, value in progress.scalars.items() if name in SHOWN}, refresh=False)
        bar.update(progress.done - bar.n)

    try:
        yield show
    finally:
        close()
