"""The part of Webots' Python API that the stand-in offers. Like the real one, it prints errors and carries on."""
# ruff: noqa: N802, N803

import math

import mujoco
import numpy as np


class Supervisor:
    def __init__(self, engine, name):
        self._engine, self._name = engine, name
        kinds = {"RotationalMotor": Motor, "LED": LED}
        devices = engine.bodies.devices[name]
        self._devices = {key: kinds[node.kind](engine, name, node) for key, node in devices.items()}

    def getName(self):
        return self._name

    def getTime(self):
        return self._engine.time

    def getBasicTimeStep(self):
        return 1000.0 * self._engine.bodies.time_step

    def getSupervisor(self):
        return self._engine.robots[self._name].one("supervisor", False)

    def getDevice(self, name):
        if name not in self._devices:
            self._engine.complain(f'Device "{name}" was not found on robot "{self._name}"')
        return self._devices.get(name)

    def simulationQuit(self, status):
        self._engine.quit = status

    def simulationSetMode(self, mode):
        self._engine.paused = mode == 0

    def getFromDef(self, d):
        if not self.getSupervisor():
            return self._engine.complain("Error: ignoring illegal call to getFromDef() in a 'Robot' controller.")
        if d in self._engine.bodies.decorations:
            return Node(self._engine, d)
        found = [name for name, node in self._engine.robots.items() if node.label == d]
        return Node(self._engine, found[0]) if found else None


class Node:
    def __init__(self, engine, name):
        self._engine, self._name = engine, name

    def getField(self, fieldName):
        exposed = (self._engine.robots | self._engine.bodies.decorations)[self._name].exposed
        if exposed is not None and fieldName not in exposed:
            return None
        return Field(self._engine, self._name, exposed[fieldName] if exposed else fieldName)

    def getPosition(self):
        return self._engine.free[self._name].qpos[:3].tolist()

    def getOrientation(self):
        matrix = np.zeros(9)
        mujoco.mju_quat2Mat(matrix, self._engine.free[self._name].qpos[3:])
        return matrix.tolist()

    def resetPhysics(self):
        self._engine.halt(self._name)
        self._engine.frozen.add(self._name)


class Field:
    def __init__(self, engine, robot, name):
        self._engine, self._robot, self._name = engine, robot, name

    def setSFVec3f(self, value):
        self._queue("translation", value, 3)

    def setSFRotation(self, value):
        self._queue("rotation", value, 4)

    def _queue(self, name, value, length):
        if name == self._name and isinstance(value, list) and len(value) == length and all(map(math.isfinite, value)):
            self._engine.writes[self._robot, name] = list(value)
        else:
            self._engine.complain("Error: new field value has wrong type or length.")


class Motor:
    """It holds still until its position is set to infinity, and then turns at its top speed until told otherwise."""

    def __init__(self, engine, robot, node):
        self._engine, self._actuator = engine, engine.model.actuator(f"{robot}/{node.one('name')}").id
        self._velocity = self._limit = node.one("maxVelocity", 10)
        self._endless = False

    def setPosition(self, position):
        if position != math.inf:
            raise NotImplementedError("position control is not modelled")
        self._endless = True
        self.setVelocity(self._velocity)

    def setVelocity(self, velocity):
        if math.isnan(velocity) or (velocity < 0 and not self._endless):
            return self._engine.complain(f"Error: setVelocity() called with an invalid 'velocity' of {velocity}.")
        if abs(velocity) > self._limit:
            self._engine.complain(f"WARNING: the requested velocity {velocity} exceeds 'maxVelocity' = {self._limit}.")
        self._velocity = max(-self._limit, min(self._limit, velocity))
        self._engine.speeds[self._actuator] = self._velocity * self._endless


class LED:
    def __init__(self, engine, robot, node):
        self._engine, self._robot, self._value = engine, robot, 0
        self._colours = len(node.fields.get("color", [1, 0, 0])) // 3

    def set(self, v):
        if not isinstance(v, int):
            raise TypeError("ctypes cannot convert this to an int")
        if not 0 <= v <= self._colours:
            self._engine.complain(f"WARNING: the LED has no colour {v}.")
        elif v != self._value:
            self._value = int(v)
            self._engine.lit.append((self._engine.time, self._robot, self._value))
