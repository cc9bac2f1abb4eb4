"""Builds the bodies, hinges, motors and contacts of a parsed world in MuJoCo."""

from itertools import combinations
from xml.etree import ElementTree

import mujoco
import numpy as np
from support.webots.vrml import require

SCENERY = ("WorldInfo", "Viewpoint", "Background", "DirectionalLight")
SATURATION = 1 / 13
"""The speed error, as a share of the top speed, at which a motor gives its whole torque. ODE's motors are ideal, but
MuJoCo's need a gain, and a rotor inertia to match."""


class Bodies:
    """`model` is the MuJoCo model. `devices[robot][name]` is a device's node; a motor's actuator is `robot/name`."""

    def __init__(self, nodes):
        require([node.kind for node in nodes[:2]] == list(SCENERY[:2]), "a world starts with WorldInfo and Viewpoint")
        self.info, self.devices, self._geoms = nodes[0], {}, []
        require(self.info.one("coordinateSystem", "ENU") == "ENU", "only ENU is modelled")
        self.time_step = self.info.one("basicTimeStep", 32) / 1000
        root = ElementTree.Element("mujoco")
        _add(root, "compiler", angle="radian")
        gravity = [0, 0, -self.info.one("gravity", 9.81)]
        _add(root, "option", timestep=self.time_step, gravity=gravity, integrator="implicitfast", cone="elliptic")
        world, self._actuators, contacts = (_add(root, tag) for tag in ("worldbody", "actuator", "contact"))
        self.solids, self.decorations = {}, {}
        for node in nodes:
            if node.kind == "Pose":
                _scenery(node)
                self.decorations[node.label] = node
            elif node.kind not in SCENERY:
                require(node.kind in ("Solid", "Robot"), f"a top-level {node.kind} is not modelled")
                name = node.one("name", node.kind.lower())
                require(name not in self.solids, f"two solids are named {name}")
                self.solids[name], self.devices[name] = node, {}
                body = self._solid(world, node, name, name)
                if node.one("physics"):
                    _add(body, "freejoint", name=name)
        for (geom, owner, material), (other, other_owner, other_material) in combinations(self._geoms, 2):
            if owner != other_owner and any(self.solids[name].one("physics") for name in (owner, other_owner)):
                friction = self._friction({material, other_material})
                grip = {"condim": 3, "friction": [friction, friction, 0, 0, 0]} if friction else {"condim": 1}
                _add(contacts, "pair", geom1=geom, geom2=other, solref=[2 * self.time_step, 1], **grip)
        self.model = mujoco.MjModel.from_xml_string(ElementTree.tostring(root, "unicode"))

    def _friction(self, materials):
        for entry in self.info.fields.get("contactProperties", []):
            if {entry.one("material1", "default"), entry.one("material2", "default")} == materials:
                if entry.one("bounce", 0.5) == 0:
                    return entry.one("coulombFriction", 1)
                break
        require(False, f"{' and '.join(sorted(materials))} would bounce off each other")

    def _solid(self, parent, node, owner, name):
        body, physics = _add(parent, "body", name=f"/{name}", **_placement(node)), node.one("physics")
        geoms = list(self._bounds(body, node.one("boundingObject"), {}))
        for geom in geoms:
            geom.set("name", f"geom {len(self._geoms)}")
            self._geoms.append((geom.get("name"), owner, node.one("contactMaterial", "default")))
        if physics:
            require(geoms and all(geom.get("type") != "plane" for geom in geoms), f"{name} needs a finite shape")
            require(physics.one("density", 1000) == -1 and physics.one("mass", -1) > 0, "a mass needs density -1")
            if inertia := physics.fields.get("inertiaMatrix"):
                centre = physics.fields.get("centerOfMass")
                require(centre and len(inertia) == 6, "an inertiaMatrix is two vectors and needs a centerOfMass")
                _add(body, "inertial", pos=centre, mass=physics.one("mass"), fullinertia=inertia)
            else:
                require(len(geoms) == 1 and not physics.one("centerOfMass"), "a derived inertia needs one shape")
                geoms[0].set("mass", str(physics.one("mass")))
        for child in node.fields.get("children", []):
            if child.kind == "HingeJoint":
                self._hinge(body, child, owner)
            elif child.kind == "LED":
                require(child.one("children") and child.one("children").kind == "Shape", "an LED needs a Shape")
                self._device(owner, child)
            else:
                _scenery(child)
        return body

    def _bounds(self, body, node, placement):
        if node is None:
            return
        if node.kind in ("Group", "Pose"):
            children = node.fields.get("children", [])
            single = len(children) == 1 and children[0].kind not in ("Group", "Pose")
            require(node.kind == "Group" or single, "a Pose in a boundingObject holds one geometry")
            for child in children:
                yield from self._bounds(body, child, _placement(node))
            return
        sizes = {
            "Box": [side / 2 for side in node.fields.get("size", [2, 2, 2])],
            "Cylinder": [node.one("radius", 1), node.one("height", 2) / 2],
            "Sphere": [node.one("radius", 1)],
            "Plane": [0, 0, 1],
        }
        require(node.kind in sizes, f"{node.kind} is not modelled in a boundingObject")
        yield _add(body, "geom", type=node.kind.lower(), size=sizes[node.kind], contype=0, conaffinity=0, **placement)

    def _hinge(self, parent, node, owner):
        parameters, end, motor = node.one("jointParameters"), node.one("endPoint"), node.one("device")
        require(parameters and parameters.kind == "HingeJointParameters", "a hinge needs HingeJointParameters")
        require(end and end.kind == "Solid" and end.one("physics"), "a hinge must end in a Solid with Physics")
        require("rotation" not in end.fields, "a turned endPoint is not modelled")
        require(motor and motor.kind == "RotationalMotor", "a hinge without a RotationalMotor is not modelled")
        name = f"{owner}/{self._device(owner, motor)}"
        body = self._solid(parent, end, owner, f"{owner}/{end.one('name', 'solid')}")
        anchor = np.subtract(parameters.fields.get("anchor", [0, 0, 0]), _placement(end)["pos"])
        torque = motor.one("maxTorque", 10)
        gain = torque / (SATURATION * motor.one("maxVelocity", 10))
        axis = parameters.fields.get("axis", [1, 0, 0])
        _add(body, "joint", name=name, axis=axis, pos=anchor, armature=gain * self.time_step)
        _add(self._actuators, "velocity", name=name, joint=name, kv=gain, forcerange=[-torque, torque])

    def _device(self, owner, node):
        name = node.one("name", "led" if node.kind == "LED" else "rotational motor")
        require(name not in self.devices[owner], f"{owner} has two devices named {name}")
        self.devices[owner][name] = node
        return name


def quaternion(rotation):
    result = np.zeros(4)
    mujoco.mju_axisAngle2Quat(result, np.array(rotation[:3]) / np.linalg.norm(rotation[:3]), rotation[3])
    return result


def _placement(node):
    rotation = node.fields.get("rotation", [0, 0, 1, 0])
    return {"pos": node.fields.get("translation", [0, 0, 0]), "quat": quaternion(rotation)}


def _scenery(node):
    require(node.kind in ("Pose", "Group", "Shape"), f"a {node.kind} among children is not modelled")
    for child in node.fields.get("children", []):
        _scenery(child)


def _add(parent, tag, **attributes):
    texts = {key: " ".join(map(str, np.atleast_1d(value))) for key, value in attributes.items()}
    return ElementTree.SubElement(parent, tag, texts)
