"""The stand-in with all its plugins in this process, which is far quicker than one process for each."""

import time
from dataclasses import replace

from support.webots.api import Supervisor
from support.webots.driver import Driver
from support.webots.engine import Engine

from edi_marl_ros.nodes.startup import processes
from edi_marl_ros.play import runs
from edi_marl_ros.webots.scene import stage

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


def play(folder, match, robot="elisa3", delay=0):
    """Play a match with the real nodes and plugins. Returns the run and the engine."""
    scene = stage(folder, replace(match, base="mujoco", output=match.output or str(folder / "run")), robot)
    with Session(scene, delay=delay) as session, processes.Running(processes.team(scene.match), quiet=True) as graph:
        due = 0.0
        while True:
            session.step()
            if time.monotonic() > due:
                if graph.wait(0):
                    return runs.read(scene.match.output), session.engine
                due = time.monotonic() + 0.1
