"""Running closures on all cores. Each runs in a fresh fork, so none sees what another did to the user's objects."""

import multiprocessing
import signal
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any

from edi_marl_ros.errors import UserError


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
                with sender:
                    process.start()
                running[receiver] = number, process
            for ready in wait(running):
                yield running[ready][0], _result(ready)
                _end(ready, running.pop(ready)[1])
    finally:
        for receiver, (_, process) in running.items():
            _end(receiver, process)


def _work(job: Callable[[], Any], sender: Connection, receivers: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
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
        raise UserError("a process died while it played an episode; cores=0 plays them in this one") from None
    if isinstance(result, Exception):
        raise result
    return result


def _end(receiver: Any, process: Any) -> None:
    process.kill()
    process.join()
    receiver.close()
