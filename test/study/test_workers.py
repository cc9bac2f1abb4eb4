import signal
from functools import partial

from edi_marl_ros.study import workers


def test_a_killed_process_fails_only_its_own_job():
    results = dict(workers.local([partial(signal.raise_signal, signal.SIGKILL), partial(abs, -1), partial(int, "x")]))
    assert results[1] == 1 and "died" in str(results[0]) and "ValueError" in str(results[2])
