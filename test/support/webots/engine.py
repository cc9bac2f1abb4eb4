"""Steps a world as Webots does: queued field writes first, then the physics."""

import math
import sys
from collections import deque

import mujoco
import numpy as np
from support.webots import vrml
from support.webots.bodies import Bodies, quaternion


class Engine:
    """`delay` holds every motor command back by that many physics steps."""

    def __init__(self, world, schema=None, delay=0):
        self.bodies = Bodies(vrml.read(world, schema))
        self.model, self.data = self.bodies.model, mujoco.MjData(self.bodies.model)
        self.robots = {name: node for name, node in self.bodies.solids.items() if node.kind == "Robot"}
        for name, node in self.robots.items():
            waited_for = node.one("controller") == "<extern>" and node.one("synchronization", True)
            vrml.require(waited_for, f"{name} needs a synchronised extern controller")
        self.free = {name: self.data.joint(name) for name, node in self.robots.items() if node.one("physics")}
        self.steps, self.writes, self.frozen = 0, {}, set()
        self.speeds = np.zeros(self.model.nu)
        self.paused, self.quit = False, None
        """The status with which a controller asked to quit."""
        self.console = []
        """The errors and warnings that Webots would print. None of them raises."""
        self.lit = []
        """`(time, robot, value)` for each change of an LED."""
        self._under_way = deque([self.speeds.copy()] * delay)
        self._leaning = np.array([self.model.joint(name).qposadr[0] + [4, 5] for name in self.free])
        self._worst_lean = 0.0

    @property
    def time(self):
        return self.steps * self.bodies.time_step

    @property
    def worst_tilt(self):
        """The furthest that any robot has leant at any step, in degrees."""
        return math.degrees(2 * math.asin(math.sqrt(self._worst_lean)))

    def complain(self, text):
        self.console.append(text)
        print(text, file=sys.stderr)

    def advance(self):
        for (name, field), value in self.writes.items():
            if name in self.bodies.decorations:
                self.bodies.decorations[name].fields[field] = value
            elif field == "translation":
                self.free[name].qpos[:3] = value
            else:
                self.free[name].qpos[3:] = quaternion(value)
        held = {name: self.free[name].qpos.copy() for name in self.frozen}
        self._under_way.append(self.speeds.copy())
        self.data.ctrl[:] = self._under_way.popleft()
        mujoco.mj_step(self.model, self.data)
        for name, pose in held.items():
            self.free[name].qpos[:] = pose
            self.halt(name)
        self.steps, self.writes, self.frozen = self.steps + 1, {}, set()
        self._worst_lean = max(self._worst_lean, (self.data.qpos[self._leaning] ** 2).sum(axis=1).max())
        vrml.require(not self.data.warning.number.any(), "the physics has become unstable")

    def halt(self, name):
        self.data.qvel[self.model.body_rootid[self.model.dof_bodyid] == self.model.body(f"/{name}").id] = 0
