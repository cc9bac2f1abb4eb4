import os
import signal
import subprocess
import sys
from functools import partial

from support.lab import DEADLINE

from edi_marl_ros.study import workers


def test_a_killed_process_fails_only_its_own_job():
    results = dict(workers.local([partial(signal.raise_signal, signal.SIGKILL), partial(abs, -1), partial(int, "x")]))
    assert results[1] == 1 and "died" in str(results[0]) and "ValueError" in str(results[2])


def test_a_job_sees_the_environment_as_it_is_now(monkeypatch):
    for value in ("first", "second"):
        monkeypatch.setenv("EDI_MARL_EXAMPLE", value)
        assert list(workers.local([partial(os.getenv, "EDI_MARL_EXAMPLE")])) == [(0, value)]


def test_a_job_ends_with_a_study_that_is_killed():
    job = "import time; print('working', flush=True); time.sleep(300)"
    script = f"import functools, edi_marl_ros.study.workers as w; next(w.local([functools.partial(exec, {job!r})]))"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as study:
        assert study.stdout.readline() == b"working\n"
        study.kill()
        assert study.communicate(timeout=DEADLINE)[0] == b""  # The pipe closes only with the job.
