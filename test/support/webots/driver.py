"""Runs a Python plugin as webots_ros2_driver does."""

import traceback
from importlib import import_module
from types import SimpleNamespace
from xml.etree import ElementTree

from support.webots.vrml import require


class Driver:
    """Like the real one, it prints a plugin's exceptions and steps on. Only SystemExit gets through."""

    def __init__(self, robot, description, complain):
        require(str(description).endswith(".urdf"), "robot_description must be the path of a .urdf file")
        root = ElementTree.parse(description).getroot()
        plugins = root.findall("webots/plugin")
        require(root.tag == "robot" and len(plugins) == 1, "a description needs one robot/webots/plugin")
        require(all(tag.text and tag.text.strip() for tag in plugins[0]), "an empty property crashes the driver")
        module, _, name = plugins[0].get("type").rpartition(".")
        self._plugin, self._complain = getattr(import_module(module), name)(), complain
        self._call("init", SimpleNamespace(robot=robot), {tag.tag: tag.text for tag in plugins[0]})

    def step(self):
        self._call("step")

    def stop(self):
        self._call("stop")

    def _call(self, method, *arguments):
        try:
            getattr(self._plugin, method)(*arguments)
        except Exception:
            self._complain(traceback.format_exc())
