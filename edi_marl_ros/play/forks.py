"""Running closures on all cores. Each runs in a fresh fork, so none sees what another did to the user's objects."""

import multiprocessing
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from edi_marl_ros.errors import UserError

T = TypeVar("T")


def on_all_cores(jobs: Sequence[Callable[[], T]]) -> Iterator[T]:
    """Yield the jobs' results in order. Each job computes on one thread, so the cores do not change its result.

    A process that is itself a worker, such as a study's, runs them one by one, since its peers have the other cores.
    """
    cores = 1 if multiprocessing.parent_process() else min(len(os.sched_getaffinity(0)), len(jobs))
    with ExitStack() as stack:
        with suppress(ModuleNotFoundError):  # rosdep lacks it, but Ubuntu's default BLAS has one thread anyway.
            from threadpoolctl import threadpool_limits

            stack.enter_context(threadpool_limits(1, "blas"))
        finished, due = {}, 0
        for number, result in forked(jobs, cores if cores > 1 else 0):
            finished[number] = result
            while due in finished:
                yield finished.pop(due)
                due += 1


def forked(jobs: Sequence[Callable[[], Any]], cores: int) -> Iterator[tuple[int, Any]]:
    """Yield each job's place in the list and its result as it ends. With 0 cores, run them in this process."""
    if not cores:
        yield from enumerate(job() for job in jobs)
        return
    context, waiting = multiprocessing.get_context("fork"), list(enumerate(jobs))
    running: dict[Any, tuple[int, Any]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < cores:
                (number, job), (receiver, sender) = waiting.pop(0), context.Pipe(duplex=False)
                process = context.Process(target=_work, args=(job, sender, [receiver, *running]))
                with sender, _ctrl_c_held():
                    process.start()
                    running[receiver] = number, process
            for ready in wait(running):
                yield running[ready][0], _result(ready)
                _end(ready, running.pop(ready)[1])
    finally:
        for receiver, (_, process) in running.items():
            _end(receiver, process)


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """Hold Ctrl-C back. A fork that begins meanwhile never gets it, so only its parent reports it."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _work(job: Callable[[], Any], sender: Connection, receivers: list[Connection]) -> None:
    for receiver in receivers:
        receiver.close()  # Otherwise, if the parent is killed, sending to it would block for ever.
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)  # Its threads do not survive a fork.
    try:
        sender.send(job())
    except UserError as error:
        sender.send(UserError(str(error)))
    except Exception:
        sender.send(RuntimeError(f"an episode failed:\n\n{traceback.format_exc()}"))


def _result(receiver: Any) -> Any:
    try:
        result = receiver.recv()
    except EOFError:
        raise UserError("a process died while it played episodes, by a crash or for lack of memory") from None
    if isinstance(result, Exception):
        raise result
    return result


def _end(receiver: Any, process: Any) -> None:
    process.kill()
    process.join()
    receiver.close()
