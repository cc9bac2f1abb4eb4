"""Running a fleet's processes while the console is shown."""

import os
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import IO

from edi_marl_ros.hardware.console.panel import Console, Remote
from edi_marl_ros.hardware.console.remote import connect
from edi_marl_ros.nodes.startup.processes import Process, Running


class Log:
    """What processes print, kept in a file so that no terminal can hold them up."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._read = file, 0

    def news(self) -> str:
        """Return the whole lines that have come since the last call."""
        data = os.pread(self._file.fileno(), 2**16, self._read)
        data = data[: data.rfind(b"\n") + 1 or (len(data) if len(data) == 2**16 else 0)]
        self._read += len(data)
        return data.decode(errors="replace")


def operate(
    processes: Sequence[Process],
    console: AbstractContextManager[Remote] | None = None,
    finished: Callable[[], bool] = lambda: False,
) -> None:
    """Run processes, the supervisor first, until it has finished or the user leaves the console.

    Without a supervisor, give the `console`'s connection, and say when the run is `finished`.
    """
    os.environ.setdefault("RCUTILS_CONSOLE_OUTPUT_FORMAT", "{name}: {message}")
    with tempfile.TemporaryFile("ab+") as file:
        log = Log(file)
        try:
            # The console's node leaves first, because Fast DDS can spin for ever if a peer leaves just as it does.
            with Running(processes, output=file) as running, console or connect(processes[0].namespace) as remote:

                def over() -> bool:
                    running.revive()
                    return running.wait(0) or finished()

                Console(remote).run(over, log.news)
        finally:
            print(log.news(), end="", file=sys.stderr)
