"""Tools for tests that run the ROS graph."""

import fcntl
import os
import runpy
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from unittest.mock import MagicMock, patch

import numpy as np
import pytest
import rclpy
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import Trigger

import edi_marl_ros as edi
from edi_marl_ros import files
from edi_marl_ros.nodes.graph.node import PlainNode
from edi_marl_ros.nodes.startup import processes
from edi_marl_ros.play import runs

DEADLINE = 120


@contextmanager
def free_domain():
    """Set ROS_DOMAIN_ID to a domain that no other test on this machine is using."""
    for number in range(20, 100):
        with Path(tempfile.gettempdir(), f"edi_marl_ros-{os.getuid()}-domain-{number}.lock").open("w") as lock:
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                lock.write("held")
            if lock.tell():
                with patch.dict(os.environ, ROS_DOMAIN_ID=str(number), ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST"):
                    yield number
                return
    raise RuntimeError("all ROS domains for tests are taken")


def play(match):
    """Play a match, whose `output` is set, to its end on the embedded simulator."""
    with processes.Running(processes.embedded(match)) as graph:
        assert graph.wait(DEADLINE)
    return runs.read(match.output)


@contextmanager
def launch_file(name):
    """Yield the names that a launch file defines, without `launch`."""
    with (
        patch.dict(
            sys.modules, {module: MagicMock() for module in ("launch", "launch.actions", "launch.events.process")}
        ),
        patch.dict(sys.modules, {"launch.event_handlers": sys.modules.get("launch.event_handlers", MagicMock())}),
        patch.dict(vars(edi.nodes)),
    ):
        yield runpy.run_path(str(files.share() / "launch" / name))


def declared(name):
    """Return a launch file's function from arguments to processes, and the arguments' defaults."""
    with launch_file(name) as file, patch.object(file["launching"], "description") as description:
        file["generate_launch_description"]()
    actions, *arguments = description.call_args.args
    return actions, {argument.name: argument.default for argument in arguments}


def described(name, **given):
    """Return the processes that a launch file makes of its defaults and the given arguments."""
    actions, defaults = declared(name)
    return actions({"namespace": ""} | defaults | given)


@contextmanager
def ubuntu_python():
    """Yield a Python with Ubuntu 24.04's NumPy and no torch, or skip the test."""
    python = os.environ.get("EDI_MARL_UBUNTU_PYTHON")
    if not python:
        pytest.skip("set EDI_MARL_UBUNTU_PYTHON to a Python with Ubuntu 24.04's libraries, as `make test` does")
    with patch.dict(os.environ):
        if os.environ.pop("_ROS_WHEELS_BOOTSTRAP_COMPLETE", None):  # The wheels set both for their own environment.
            del os.environ["LD_LIBRARY_PATH"]
        check = "import importlib.util, numpy; print(numpy.__version__[:4], importlib.util.find_spec('torch'))"
        assert subprocess.check_output([python, "-c", check], text=True).split() == ["1.26", "None"]
        yield python


class Probe(PlainNode):
    """A node from outside the run."""

    def __init__(self, clock=True, namespace=""):
        context = rclpy.Context()
        rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
        super().__init__("probe", clock, context=context, namespace=namespace)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        """Leave once the graph is quiet: Fast DDS can spin for ever if it closes while a peer comes or goes."""
        before = None
        while (now := (self.get_node_names_and_namespaces(), self.get_topic_names_and_types())) != before:
            before = now
            time.sleep(0.3)
        self.destroy_node()
        self.context.shutdown()

    def collect(self, topic, robot=""):
        """Return a list that grows by each of a topic's values."""
        values = []
        self.listen(topic, values.append, robot)
        return values

    def until(self, condition, timeout=DEADLINE):
        """Handle messages until the condition holds, and return its value."""
        deadline = time.monotonic() + timeout
        while not (value := condition()):
            assert time.monotonic() < deadline, "the condition never held"
            self.turn(0.02)
        return value

    def call(self, name, kind=Trigger, **request):
        """Call a service once it exists. A reply can be lost to discovery, so the call is repeated until one comes."""
        client = self.create_client(kind, name)
        self.until(client.service_is_ready)
        futures, again = [], 0

        def answered():
            nonlocal again
            if time.monotonic() > again:
                futures.append(client.call_async(kind.Request(**request)))
                again = time.monotonic() + 3
            return next((future for future in futures if future.done()), None)

        return self.until(answered).result()


def small_model(path, predators=2, steps=8, seed=0, **game):
    """Save a seeded, untrained model whose learned trigger fires now and then, and return its path."""
    random = np.random.default_rng(seed)

    def network(copies, inputs, outputs, output):
        sizes = list(pairwise((inputs, 16, outputs)))
        weights = tuple(random.normal(size=(copies, *size)) * 2 / np.sqrt(size[0]) for size in sizes)
        return edi.Network(weights, tuple(np.zeros((copies, 1, size[1])) for size in sizes), "tanh", output)

    size = 6 + 2 * predators
    mind = edi.Mind(network(predators, size, 5, "softmax"), zeta=network(predators, 2 * size + 1, 1, "linear"))
    prey = network(1, 4 + 2 * predators, 5, "softmax")
    edi.save(edi.Model(edi.Game(predators, steps=steps, **game), mind, prey, 0.5).using("learned"), path)
    return str(path)
