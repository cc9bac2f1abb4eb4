"""`edi-marl doctor`."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from importlib import import_module

from edi_marl_ros.cli import options
from edi_marl_ros.errors import Finding, UserError
from edi_marl_ros.webots.checks import PORT, PORTS, check_webots

INSTALL_ROS = "install ROS 2 Jazzy and run `source /opt/ros/jazzy/setup.bash`"


def configure(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("--port", type=int, default=PORT, help=f"the port meant for Webots (default: {PORT})")
    parser.add_argument("--fleet", metavar="FILE", help="check these real robots instead of Webots")
    parser.add_argument("--nudge", action="store_true", help="move each robot of the fleet a little to test it")
    explanation = "where to save what the fleet's camera sees (default: camera.png)"
    parser.add_argument("--picture", type=options.path, default="camera.png", metavar="FILE.png", help=explanation)


def run(arguments: Namespace) -> int:
    """Print one line for each check, and fail if any does."""
    PORTS.check("--port", arguments.port)
    if arguments.nudge and not arguments.fleet:
        raise UserError("--nudge needs --fleet")
    failed = False
    for ok, text in _findings(arguments):
        print(f"{'ok' if ok else 'FAIL':4}  {text}", flush=True)
        failed |= not ok
    return int(failed)


def _findings(arguments: Namespace) -> Iterator[Finding]:
    ros = _imports("rclpy", "rclpy", f"{INSTALL_ROS}; without ROS, `make demo` installs it from wheels")
    yield ros
    if not arguments.fleet:
        yield _imports("ros2launch", "`ros2 launch`", f"{INSTALL_ROS}; `edi-marl demo` works without it")
        if distribution := os.environ.get("ROS_DISTRO"):
            jazzy = distribution == "jazzy"
            yield jazzy, f"ROS 2 {distribution}" + ("" if jazzy else f" is not supported: {INSTALL_ROS}")
        yield from check_webots(arguments.port)
    elif ros[0]:
        from edi_marl_ros.hardware.setup.checkup import check_fleet
        from edi_marl_ros.hardware.setup.fleet import load_fleet

        if load_fleet(arguments.fleet).camera:
            from edi_marl_ros.camera.pictures.checkup import check_camera

            yield from (findings := check_camera(arguments.fleet, arguments.picture))
            if not all(ok for ok, _ in findings):
                return
        yield from check_fleet(arguments.fleet, arguments.nudge)


def _imports(module: str, what: str, remedy: str) -> Finding:
    try:
        import_module(module)
    except ImportError as error:
        return False, f"no {what} ({str(error).splitlines()[0]}): {remedy}"
    return True, f"{what} is installed"
