"""The stand-in with all its plugins in this process, which is far quicker than one process for each."""

from dataclasses import replace
from unittest.mock import patch

from support.bus import Graph, Port
from support.webots.api import Supervisor
from support.webots.driver import Driver
from support.webots.engine import Engine

from edi_marl_ros.webots import plugins
from edi_marl_ros.webots.scene import write_scene

ONE_TICK = 13
"""Physics steps in the longer of the two ticks."""


class Session:
    """Plugins step one after the other, so the world's, which gives the poses that the others wait on, goes first."""

    def __init__(self, scene, world=None, delay=0):
        self.engine = engine = Engine(world or scene.world, delay=delay)
        assert scene.descriptions.keys() == engine.robots.keys(), "Webots waits for ever for a missing controller"
        self.drivers = {
            name: Driver(Supervisor(engine, name), path, engine.complain) for name, path in scene.descriptions.items()
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for driver in self.drivers.values():
            driver.stop()

    def step(self):
        self.engine.advance()
        for driver in self.drivers.values():
            driver.step()


class PluginPort(Port):
    """What a plugin needs of its node, on the bus."""

    def turn(self, timeout=0.1):
        if timeout and not self.deliver():
            self.graph.settle()
        self.deliver()

    def count_publishers(self, topic):
        return int(not self.graph.supervisor.done)

    def destroy_node(self):
        pass


def play(folder, match, robot="elisa3", delay=0):
    """Play a match with the real plugins and loops, on the bus, which is quicker than DDS. Returns run and engine."""
    scene = write_scene(folder, replace(match, base="mujoco", output=match.output or str(folder / "run")), robot)
    graph = Graph(scene.match, base=False)
    with (
        patch.object(plugins, "PlainNode", lambda *_, **__: PluginPort(graph, 0)),
        Session(scene, delay=delay) as session,
    ):
        while not graph.supervisor.done:
            session.step()
    return graph.supervisor.run, session.engine
