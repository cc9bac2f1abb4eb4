"""Running jobs on this machine's cores or on a Dask cluster. The workers need no shared disk."""

import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any

from edi_marl_ros.errors import UserError

Job = Callable[[], Any]
Workers = Callable[[Sequence[Job]], Iterator[tuple[int, Any]]]
"""Yields each job's place in the list and its result as it ends. A failed job's result is an exception."""


def local(jobs: Sequence[Job]) -> Iterator[tuple[int, Any]]:
    """Give each job a process of its own, so that one which is killed takes no other with it."""
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    context, waiting = multiprocessing.get_context("forkserver"), list(enumerate(jobs))
    context.set_forkserver_preload(["edi_marl_ros.learn.pipeline"])
    running: dict[Any, tuple[int, Any]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < len(os.sched_getaffinity(0)):
                (number, job), (receiver, sender) = waiting.pop(0), context.Pipe(duplex=False)
                process = context.Process(target=_work, args=(pickle.dumps(job), dict(os.environ), sender), daemon=True)
                with sender:
                    process.start()
                running[receiver] = number, process
            for ready in wait(running):
                number, process = running.pop(ready)
                yield number, _result(ready, process)
    finally:
        for _, process in running.values():
            process.kill()


def cluster(address: str) -> Workers:
    """Use the workers of a Dask scheduler. It gives the jobs of a lost worker to another."""
    from distributed import Client, as_completed

    def run(jobs: Sequence[Job]) -> Iterator[tuple[int, Any]]:
        try:
            client = Client(address, timeout=10)
        except (OSError, ValueError) as error:
            raise UserError(f"cannot reach the Dask scheduler at {address}: {error}") from None
        with client:
            numbers = {client.submit(_attempt, job, pure=False): number for number, job in enumerate(jobs)}
            for future in as_completed(numbers):
                yield numbers.pop(future), _attempt(future.result)

    return run


def _attempt(job: Job) -> Any:
    try:
        return job()
    except Exception as error:
        return RuntimeError(str(error) if isinstance(error, UserError) else repr(error))


def _work(pickled_job: bytes, environment: dict[str, str], sender: Connection) -> None:
    """Run a job in the study's environment, which names its plugins. The fork server's own may be older."""
    os.environ.clear()
    os.environ.update(environment)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(multiprocessing.parent_process(),), daemon=True).start()
    sender.send(_attempt(lambda: pickle.loads(pickled_job)()))


def _end_with(parent: Any) -> None:
    parent.join()
    os._exit(1)


def _result(receiver: Any, process: Any) -> Any:
    with receiver:
        try:
            result = receiver.recv()
        except (EOFError, OSError):
            result = RuntimeError("its process died")
    process.join()
    return result
