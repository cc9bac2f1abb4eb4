"""`edi-marl doctor` and the launch file, against a driver that reports what each test sets up."""

import os
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock, patch

import pytest
from support.graph import described, ubuntu_python

from edi_marl_ros import UserError, files
from edi_marl_ros.cli import main


@pytest.fixture
def driver(tmp_path, monkeypatch):
    (tmp_path / "resources").mkdir()
    (tmp_path / "resources/version.txt").write_text("R2025a\n")
    utils = SimpleNamespace(
        MINIMUM_VERSION_STR="R2025a",
        get_webots_home=lambda: str(tmp_path),
        is_wsl=lambda: False,
        has_shared_folder=lambda: False,
        controller_ip_address=lambda: "192.0.2.1",
    )
    monkeypatch.setitem(sys.modules, "webots_ros2_driver.utils", utils)
    monkeypatch.setitem(sys.modules, "ros2launch", SimpleNamespace())
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setenv("ROS_DISTRO", "jazzy")
    monkeypatch.delenv("WEBOTS_OFFSCREEN", raising=False)
    return utils


@pytest.fixture
def failures(driver, port, capsys):
    def run():
        status = main(["doctor", "--port", str(port)])
        lines = [line for line in capsys.readouterr().out.splitlines() if not line.startswith("ok")]
        assert status == bool(lines)
        return "\n".join(lines)

    return run


def test_a_sound_machine_passes(failures):
    assert not failures()


@pytest.mark.parametrize(
    ("changes", "remedy"),
    [
        ({"get_webots_home": lambda: None}, "releases/tag/R2025a"),
        ({"get_webots_home": lambda: "/snap/webots/current/usr/share/webots"}, "as a snap"),
        ({"MINIMUM_VERSION_STR": "R2025b"}, "is R2025a, but the driver needs R2025b"),
        ({"MINIMUM_VERSION_STR": "R2023b"}, "the driver is older"),
        ({"is_wsl": lambda: True}, "needs Webots for Windows"),
    ],
)
def test_it_says_how_to_mend_webots(driver, failures, changes, remedy):
    vars(driver).update(changes)
    assert remedy in failures()


def test_on_wsl_it_names_the_address(driver, tmp_path, port, capsys):
    driver.is_wsl = lambda: True
    (tmp_path / "msys64").mkdir()
    assert main(["doctor", "--port", str(port)]) == 0
    assert f"192.0.2.1:{port}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("module", "remedy"),
    [("webots_ros2_driver.utils", "apt install"), ("ros2launch", "source"), ("rclpy", "make demo")],
)
def test_it_says_how_to_get_what_is_missing(failures, monkeypatch, module, remedy):
    monkeypatch.setitem(sys.modules, module, None)
    assert remedy in failures()


def test_it_notices_another_ros(failures, monkeypatch):
    monkeypatch.setenv("ROS_DISTRO", "humble")
    assert "humble is not supported" in failures()


def test_it_needs_a_display_or_xvfb(failures, monkeypatch, tmp_path):
    monkeypatch.delenv("DISPLAY")
    assert "gui:=false" in failures()
    monkeypatch.setenv("WEBOTS_OFFSCREEN", "1")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "no Xvfb" in failures()


def test_it_notices_a_taken_port(failures, port):
    with socket.create_server(("127.0.0.1", port)):
        assert f"port {port} is taken" in failures()


@pytest.mark.parametrize(("arguments", "message"), [(["--port", "70000"], "--port must be"), (["--nudge"], "--fleet")])
def test_bad_options_are_refused(arguments, message, capsys):
    assert main(["doctor", *arguments]) == 1
    assert message in capsys.readouterr().err


@pytest.fixture
def classes(driver):
    """Records how the driver's launch actions are built."""
    module = MagicMock()
    names = ("launch.event_handlers", "webots_ros2_driver.webots_launcher", "webots_ros2_driver.webots_controller")
    with patch.dict(sys.modules, dict.fromkeys(names, module)), patch.dict(os.environ):
        yield module


def test_the_launch_gives_the_driver_plain_strings(classes, port):
    del os.environ["DISPLAY"]
    with patch("shutil.which"):
        started = described("tag_webots.launch.py", gui="False", mode="Fast", port=f"{port}.0")
    assert started[0].parameters["base"] == "webots" and "WEBOTS_OFFSCREEN" in os.environ
    webots = classes.WebotsLauncher.call_args.kwargs
    assert (webots["gui"], webots["mode"], webots["port"]) == (False, "fast", str(port))
    assert type(webots["world"]) is str
    assert Path(webots["world"]).read_text() == (files.share() / "worlds/tag.wbt").read_text()
    drivers = [call.kwargs for call in classes.WebotsController.call_args_list]
    assert [driver["robot_name"] for driver in drivers] == ["world", "predator_0", "predator_1", "prey"]
    for driver in drivers:
        assert driver["port"] == str(port)
        assert f"<name>{driver['robot_name']}<" in Path(driver["parameters"][0]["robot_description"]).read_text()
    classes.OnShutdown.call_args.kwargs["on_shutdown"]()
    assert not Path(webots["world"]).exists()


def test_a_large_team_gets_a_driver_each_and_discovery_that_reaches_them_all(classes, port):
    described("tag_webots.launch.py", model="deliver", robots="16", port=str(port))
    assert classes.WebotsController.call_count == 17
    assert Path(os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"]).is_file()
    classes.OnShutdown.call_args.kwargs["on_shutdown"]()


def test_a_paused_launch_lets_the_drivers_connect_first(classes, port):
    with pytest.raises(UserError, match="needs gui:=true"):
        described("tag_webots.launch.py", gui="false", mode="pause", port=str(port))
    described("tag_webots.launch.py", mode="pause", port=str(port))
    assert classes.WebotsLauncher.call_args.kwargs["mode"] == "realtime"
    (parameters,) = classes.WebotsController.call_args_list[0].kwargs["parameters"]
    assert "<pause>True<" in Path(parameters["robot_description"]).read_text()
    classes.OnShutdown.call_args.kwargs["on_shutdown"]()


def test_without_webots_the_launch_says_how_to_get_it_and_does_not_prompt(classes, driver, port):
    driver.get_webots_home = lambda: None
    with pytest.raises(UserError, match=r"not found: install .* tag_sim\.launch\.py"):
        described("tag_webots.launch.py", port=str(port))
    classes.WebotsLauncher.assert_not_called()


def test_the_plugins_and_the_monitor_need_only_ubuntus_libraries():
    modules = ("webots.plugins", "webots.scene", "webots.checks", "watch.node", "watch.rqt")
    with ubuntu_python() as python:
        subprocess.run([python, "-c", "import " + ", ".join(f"edi_marl_ros.{name}" for name in modules)], check=True)
