"""Fixtures that all tests share."""

import os
import signal
import socket
from pathlib import Path

import pytest
from support.graph import free_domain

from edi_marl_ros import reward, trigger
from edi_marl_ros.game.task import tasks
from edi_marl_ros.team.policy import policies

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
# Tests start hundreds of Python processes, and each would compile the package anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# A shell's background job ignores Ctrl-C, and so would every process that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def reference():
    """The folder of the thesis author's networks and recorded steps, which are not ours to ship."""
    folder = os.environ.get("EDI_MARL_REFERENCE")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set EDI_MARL_REFERENCE to the folder of the thesis's networks and recorded steps")
    return Path(folder)


@pytest.fixture
def registries(monkeypatch):
    """Forget whatever a test registers."""
    for registry in (tasks, policies, reward, trigger):
        monkeypatch.setattr(registry, "functions", dict(registry.functions))


@pytest.fixture
def domain():
    with free_domain() as number:
        yield number


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]
