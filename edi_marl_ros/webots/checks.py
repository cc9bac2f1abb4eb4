"""Whether this machine can run Webots through its ROS 2 driver, and how to mend it if not."""

import os
import shutil
import socket
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from edi_marl_ros.errors import Finding
from edi_marl_ros.settings import Range

RELEASE = "R2025a"
PORT, PORTS = 1234, Range(1024, 65535)
GET_WEBOTS = (
    f"install the .deb of {RELEASE} from https://github.com/cyberbotics/webots/releases/tag/{RELEASE}, "
    "or point WEBOTS_HOME at it"
)
WSL = "If they cannot, open that port in the firewall and allow their address in Webots' network preferences"


def check_webots(port: int = PORT) -> Iterator[Finding]:
    """Check the driver, Webots, the display and the port."""
    try:
        driver = import_module("webots_ros2_driver.utils")
    except ImportError:
        yield False, f"no Webots driver: run `sudo apt install ros-jazzy-webots-ros2-driver`, source ROS, {GET_WEBOTS}"
        return
    yield True, f"webots_ros2_driver for Webots {driver.MINIMUM_VERSION_STR}"
    if driver.has_shared_folder():
        yield True, f"Webots runs on the host at {driver.controller_ip_address()}:{port}, which is not checked"
        return
    yield _engine(driver)
    if driver.is_wsl():
        yield True, f"WSL: the drivers will connect to Windows at {driver.controller_ip_address()}:{port}. {WSL}"
    else:
        yield _display()
        yield _port(port)


def _engine(driver: Any) -> Finding:
    home, wanted = driver.get_webots_home(), driver.MINIMUM_VERSION_STR
    if home is None:
        return False, f"Webots was not found: {GET_WEBOTS}"
    if Path(home).resolve().parts[1:2] == ("snap",):
        return False, f"the driver cannot connect to Webots as a snap, at {home}: {GET_WEBOTS}"
    if driver.is_wsl() and not Path(home, "msys64").is_dir():
        return False, f"on a WSL kernel, as under Docker Desktop, the driver needs Webots for Windows, not {home}"
    version = Path(home, "resources", "version.txt").read_text().strip()
    if wanted < RELEASE:
        return False, f"the driver is older than {RELEASE}: run `sudo apt install ros-jazzy-webots-ros2-driver`"
    if not version.startswith(wanted):
        return False, f"Webots at {home} is {version}, but the driver needs {wanted}: install that release"
    return True, f"Webots {version} at {home}"


def _display() -> Finding:
    if "WEBOTS_OFFSCREEN" in os.environ:
        found = shutil.which("xvfb-run") is not None
        return found, "no display is needed: Xvfb is used" if found else "no Xvfb: run `sudo apt install xvfb xauth`"
    if display := os.environ.get("DISPLAY"):
        return True, f"display {display}"
    return False, "no display: launch with gui:=false, which needs `sudo apt install xvfb xauth`"


def _port(port: int) -> Finding:
    # Webots would move on to the next port, and the drivers would connect to whatever holds this one.
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False, f"port {port} is taken: close the other Webots, or launch with another port:="
    return True, f"port {port} is free"
