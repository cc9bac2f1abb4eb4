"""The launch actions of a run in Webots."""

import atexit
import os
import signal
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import psutil
from launch import Action
from launch.actions import RegisterEventHandler
from launch.event_handlers import OnShutdown

from edi_marl_ros import config
from edi_marl_ros.errors import UserError
from edi_marl_ros.nodes.startup import launching, processes
from edi_marl_ros.nodes.startup.launching import Argument
from edi_marl_ros.settings import Settings
from edi_marl_ros.webots.checks import PORT, PORTS, check_webots
from edi_marl_ros.webots.scene import write_scene

ARGUMENTS = (
    Argument("robot", "elisa3", "elisa3 or epuck, or one for each robot in the game's order, as in epuck,epuck,elisa3"),
    Argument("gui", "true", "false renders nothing, and needs no display"),
    Argument("mode", "realtime", "realtime, fast or pause"),
    Argument("port", str(PORT), "Webots' port; each running Webots needs its own"),
)


@dataclass(frozen=True)
class Options(Settings):
    """The launch arguments that only Webots has. `ARGUMENTS` explains them."""

    robot: str
    gui: bool
    mode: Literal["realtime", "fast", "pause"]
    port: Annotated[int, PORTS]

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.mode == "pause" and not self.gui:
            raise UserError("mode:=pause needs gui:=true, since only Webots' window can end the pause")


def actions(values: Mapping[str, str]) -> list[processes.Process | Action]:
    """Return the nodes, Webots and a driver for each of its robots. The end of any of them ends the run."""
    options: Options = config.build(Options, {field.name: values[field.name] for field in fields(Options)})
    folder = tempfile.TemporaryDirectory(prefix="edi_marl_ros-")
    pause = options.mode == "pause"
    scene = write_scene(Path(folder.name), launching.match(values, base="webots"), options.robot, pause)
    if not (options.gui or os.environ.get("DISPLAY")):
        os.environ["WEBOTS_OFFSCREEN"] = "1"
    if problems := [text for ok, text in check_webots(options.port) if not ok]:
        folder.cleanup()
        raise UserError("; ".join(problems) + ". tag_sim.launch.py plays the same game without Webots")

    grace = processes.GRACE + 2 * processes.GRACE_EACH * len(scene.descriptions)
    nodes = [replace(node, grace=grace) for node in processes.team(scene.match)]
    # A driver has a participant for its C++ node and another for its plugin.
    processes.widen_discovery(len(nodes) + 2 * len(scene.descriptions))

    # Imported after the checks, because a missing driver is one of their findings.
    from webots_ros2_driver.webots_controller import WebotsController
    from webots_ros2_driver.webots_launcher import WebotsLauncher

    port = str(options.port)
    webots = WebotsLauncher(
        world=str(scene.world),
        gui=options.gui,
        mode="realtime" if pause else options.mode,  # Webots lets no driver connect before its first step.
        port=port,
        additional_env={"TMPDIR": "/tmp", "WEBOTS_TMPDIR": "/tmp"},  # The drivers look nowhere else.
        on_exit=launching.ends_launch("Webots"),
        sigterm_timeout=str(grace),
    )
    drivers = [
        WebotsController(
            robot_name=name,
            port=port,
            parameters=[{"robot_description": str(path)}],
            on_exit=launching.ends_launch(f"the driver of {name}"),
            sigterm_timeout=str(grace),
        )
        for name, path in scene.descriptions.items()
    ]

    def clear_up(*_: object) -> None:
        # `ros2 run` and `xvfb-run` pass no signal on, and Fast DDS now and then hangs on its way out.
        children = [child for action in (webots, *drivers) for child in _children(action)]
        _send(children, signal.SIGINT)
        atexit.register(_send, children, signal.SIGKILL)
        folder.cleanup()

    return [*nodes, webots, *drivers, RegisterEventHandler(OnShutdown(on_shutdown=clear_up))]


def _children(action: Any) -> list[psutil.Process]:
    with suppress(psutil.NoSuchProcess):
        if action.process_details and action.return_code is None:
            return psutil.Process(action.process_details["pid"]).children(recursive=True)
    return []


def _send(children: list[psutil.Process], number: signal.Signals) -> None:
    for child in children:
        with suppress(psutil.NoSuchProcess):
            child.send_signal(number)
