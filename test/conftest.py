"""Fixtures that all tests share."""

import os
import signal
from pathlib import Path

import pytest

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
# A shell's background job ignores Ctrl-C, and so would every process that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def reference():
    """The folder of the thesis author's networks and recorded steps, which are not ours to ship."""
    folder = os.environ.get("EDI_MARL_REFERENCE")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set EDI_MARL_REFERENCE to the folder of the thesis's networks and recorded steps")
    return Path(folder)
