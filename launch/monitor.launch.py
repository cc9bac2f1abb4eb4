"""Watch the run in this ROS domain: rqt, markers for RViz and /diagnostics."""

from launch import Action, LaunchDescription
from launch.actions import ExecuteProcess

from edi_marl_ros import config, files
from edi_marl_ros.nodes.startup import launching
from edi_marl_ros.nodes.startup.launching import Argument
from edi_marl_ros.nodes.startup.processes import Process

ARGUMENTS = (Argument("rqt", "true", "open rqt once a run has begun"), Argument("rviz", "false", "open RViz"))


def actions(values: dict[str, str]) -> list[Process | Action]:
    """Return the watch node and the windows asked for. Closing a window ends them all, but not the run."""
    started: list[Process | Action] = [Process("watch", "edi_marl_ros.watch.node")]
    if config.build(bool, values["rqt"], "rqt"):
        started.append(Process("rqt", "edi_marl_ros.watch.rqt"))
    if config.build(bool, values["rviz"], "rviz"):
        command = ["rviz2", "-d", str(files.share() / "config/rviz/tag.rviz")]
        command += ["--ros-args", "-r", f"/edi/markers:={values['namespace']}/edi/markers"]
        started.append(ExecuteProcess(cmd=command, output="screen", on_exit=launching.ends_launch("RViz")))
    return started


def generate_launch_description() -> LaunchDescription:
    """Declare the arguments."""
    return launching.description(actions, *ARGUMENTS)
