"""The two plugins that webots_ros2_driver loads, one to a process. Blocking in `step` holds the simulation."""

import math
import sys
import time
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import psutil
import rclpy
from rclpy.signals import SignalHandlerOptions

from edi_marl_ros.errors import UserError
from edi_marl_ros.motion.body import load_body
from edi_marl_ros.motion.drive import TICKS
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.messages import STILL, Command, Pose
from edi_marl_ros.nodes.graph.node import PlainNode
from edi_marl_ros.webots.proto import LED, MOTORS

PATIENCE = 120.0
"""Wall seconds for which a robot waits for a command."""
UPRIGHT = math.cos(math.radians(60))
MISPLACED = 0.002
"""Metres by which a robot may miss its start, height included."""
SINK = 0.00005
"""Metres by which a robot is put into the floor. Just clear of it, ODE keeps the contacts of its old place."""
PAUSE = 0
"""Webots' `SIMULATION_MODE_PAUSE`."""


class Plugin(ABC):
    """Turns the driver's physics steps into ticks, which fall on the same steps in every process."""

    def init(self, webots_node: Any, properties: Mapping[str, str]) -> None:
        """Join the graph. The driver gives Python no arguments, so all settings come as properties."""
        self.robot, self.ticks = webots_node.robot, 0
        self._guarded(partial(self._join, properties))

    def step(self) -> None:
        """Play a tick if one is due."""
        if self.robot.getTime() > (self.ticks + 1) * self.period - 1e-6:
            self.ticks += 1
            self._guarded(self.tick)

    def stop(self) -> None:
        """Leave the graph. Webots may be gone by now, so this must not call it."""
        self.node.destroy_node()
        rclpy.try_shutdown()

    @abstractmethod
    def connect(self, properties: Mapping[str, str]) -> None:
        """Find devices and open topics."""

    @abstractmethod
    def tick(self) -> None:
        """Do one tick's work."""

    def _join(self, properties: Mapping[str, str]) -> None:
        self.name, self.period, self.launcher = properties["name"], float(properties["tick"]), int(properties["pid"])
        if self.robot.getName() != self.name:
            raise UserError(f"the driver of {self.name} was connected to {self.robot.getName()}")
        if not rclpy.ok():
            rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        self.node = PlainNode("base", of_robot=True, namespace=self.name)
        self.connect(properties)

    def _guarded(self, work: Callable[[], None]) -> None:
        """End the process on any error, which the driver would otherwise print and ignore at every step."""
        try:
            work()
        except UserError as error:
            sys.exit(f"edi-marl: {error}")
        except Exception:
            sys.exit(traceback.format_exc())


class Drive(Plugin):
    """One robot's wheels, and the LED that shows each broadcast for one step of the game."""

    def connect(self, properties: Mapping[str, str]) -> None:
        """Put the motors in velocity mode, at rest."""
        self.wheels, self.led = load_body(properties["kind"]).wheels, self.robot.getDevice(LED)
        self.motors = [self.robot.getDevice(name) for name in MOTORS]
        for motor in self.motors:
            motor.setPosition(math.inf)
            motor.setVelocity(0.0)
        self.commands: list[Command] = []
        self.dark_from = self.peers = 0
        self.node.listen(topics.SIM_CMD_VEL, self.commands.append, self.name)
        self.grips: list[np.ndarray] = []
        self.slipping = properties.get("slipping")
        """The robot's seat, if its task makes wheels slip."""
        if self.slipping:
            self.node.listen(topics.GRIP, self.grips.append)
        state = topics.state(properties["message"].split())
        self.node.listen(state, lambda _: setattr(self, "dark_from", self.ticks + TICKS), self.name)

    def tick(self) -> None:
        """Wait for the one command that answers this tick's pose, and follow it."""
        deadline = time.monotonic() + PATIENCE
        while not ((self.commands and (self.grips or not self.slipping)) or self._deserted()):
            if time.monotonic() > deadline:
                raise UserError(f"{self.name} has had no command for {PATIENCE:.0f} s")
            self.node.turn()
        if len(self.commands) > 1:
            raise UserError(f"something besides its robot node publishes on {topics.SIM_CMD_VEL.name(self.name)}")
        grip = self.grips.pop(0)[int(self.slipping)] if self.slipping and self.grips else 1.0
        speeds = self.wheels.speeds(grip * np.array(self.commands.pop() if self.commands else STILL))
        for motor, speed in zip(self.motors, speeds, strict=True):
            motor.setVelocity(float(speed))
        self.led.set(int(self.ticks < self.dark_from))

    def _deserted(self) -> bool:
        """Return whether the run is over. The driver can see Ctrl-C only once the plugin has stopped waiting."""
        peers = sum(self.node.count_publishers(topic.name(self.name)) for topic in (topics.SIM_CMD_VEL, topics.STARTS))
        self.peers = max(self.peers, peers)
        return peers < self.peers or not psutil.pid_exists(self.launcher)


class World(Plugin):
    """Publishes the poses and the clock, puts the robots at their starts and shows the task's points."""

    def connect(self, properties: Mapping[str, str]) -> None:
        """Find the robots."""
        self.bodies = {name: self.robot.getFromDef(name.upper()) for name in properties["robots"].split()}
        self.poses = {name: self.node.sender(topics.POSE, name) for name in self.bodies}
        self.clock, self.pause = self.node.sender(topics.CLOCK), properties["pause"] == "True"
        self.starts: Sequence[Sequence[float]] = ()
        self.placed: Sequence[Sequence[float]] = ()
        self.node.listen(topics.STARTS, partial(setattr, self, "starts"))
        self.discs = [self.robot.getFromDef(label) for label in properties.get("points", "").split()]
        self.points: Sequence[Sequence[float]] = ()
        self.shown: dict[int, Sequence[float]] = {}
        if self.discs:
            self.node.listen(topics.POINTS, partial(setattr, self, "points"))

    def tick(self) -> None:
        """Report where everyone is, then carry out a reset if one is asked for."""
        if not psutil.pid_exists(self.launcher):
            self.robot.simulationQuit(1)
        now = self.robot.getTime()
        for name, body in self.bodies.items():
            (x, y, _), turn = body.getPosition(), body.getOrientation()
            if not turn[8] > UPRIGHT:
                raise UserError(f"{name} has fallen over")
            self.poses[name](Pose(now, x, y, math.atan2(turn[3], turn[0])))
        self.clock(now)
        if self.pause and self.ticks == 1:
            self.robot.simulationSetMode(PAUSE)
        self.node.turn(0)
        for index, (disc, point) in enumerate(zip(self.discs, self.points, strict=False)):
            if point != self.shown.get(index):
                disc.getField("translation").setSFVec3f([*point[:2], 0.0])
                self.shown[index] = point
        # Ticks are long and short in turn. Resetting only on even ones gives every episode the same rhythm.
        if self.ticks % 2 == 0:
            self._verify()
            self._place()

    def _place(self) -> None:
        for body, (x, y, heading) in zip(self.bodies.values(), self.starts, strict=False):
            body.getField("translation").setSFVec3f([x, y, -SINK])
            body.getField("rotation").setSFRotation([0.0, 0.0, 1.0, heading])
            body.resetPhysics()
        self.placed, self.starts = self.starts, ()

    def _verify(self) -> None:
        for (name, body), (x, y, _) in zip(self.bodies.items(), self.placed, strict=False):
            if not math.dist(body.getPosition(), (x, y, 0.0)) < MISPLACED:
                raise UserError(f"{name} was put at {x:.3f}, {y:.3f} but is at {body.getPosition()}")
