"""TensorBoard logs. `SummaryWriter` writes from a thread, where a full disk ends in a traceback and not a message."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from edi_marl_ros import files
from edi_marl_ros.learn.progress import Progress, Report


@contextmanager
def board(folder: Path, first: int, report: Report) -> Iterator[Report]:
    """Log progress and pass it on. What an interrupted run logged from update `first` on is hidden."""
    folder.mkdir(exist_ok=True)
    with (folder / f"events.out.tfevents.{time.time_ns()}").open("wb", buffering=0) as file:

        def write(**event: Any) -> None:
            with files.writing(folder):
                RecordWriter(file).write(Event(wall_time=time.time(), **event).SerializeToString())

        def log(progress: Progress) -> None:
            values = [{"tag": f"{progress.stage}/{name}", "simple_value": x} for name, x in progress.scalars.items()]
            write(step=progress.done, summary=Summary(value=values))
            report(progress)

        write(file_version="brain.Event:2")
        write(step=first, session_log=SessionLog(status=SessionLog.START))
        yield log
