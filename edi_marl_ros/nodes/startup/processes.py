"""The processes of a run, described in plain Python, so that `edi-marl demo`, launch files and tests start the same."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any, Self

from edi_marl_ros import config, files
from edi_marl_ros.errors import UserError
from edi_marl_ros.nodes.graph.match import SPEEDS, Lineup, Match
from edi_marl_ros.settings import Range, hints

LAUNCHER = "EDI_MARL_LAUNCHER"
"""The variable that holds the id of the process with which a node must end."""
FINISHED = (0, -signal.SIGALRM)
"""The exit statuses of a node that did its work: at once, or cut short while DDS was closing."""
REFUSED = 2
"""The exit status of a node that has named a user's mistake, which starting it again would not mend."""
GRACE = 1.5
"""Seconds that a node gets to end by itself."""
GRACE_EACH = 0.3
"""Seconds more for each of many robots that end together, since DDS takes each of their topics down in turn."""
LOCAL_DISCOVERY = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}
"""The environment in which a node finds only those of its own machine."""
LOCAL_NODES = 30
"""Discovery on localhost silently stops at 32 participants, and tools need some."""
OWN_PROCESSES, HOSTS = 9, 8
"""The most simulated robots that get a process each, and the most processes among which more are shared."""
SIMULATED = Range(2, 64, "each is a node with some 30 DDS endpoints; `edi-marl evaluate` plays up to 256")
ROUTER, ROUTER_WAIT = ("localhost", 7447), 3.0
"""Where rmw_zenoh looks for its router by default, and the seconds that one which is just starting gets."""
SIMULATED_TIME = "use_sim_time is set, but a fleet plays on the wall clock, so that its wheels stop in time; unset it"


@dataclass(frozen=True)
class Process:
    """How to start one node: `module` is run with these ROS parameters, namespace, remappings and variables."""

    name: str
    module: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    namespace: str = ""
    remappings: Mapping[str, str] = field(default_factory=dict)
    environment: Mapping[str, str] = field(default_factory=dict)
    essential: bool = True
    """Whether its end is the end of the run. If not, a launch file starts it again."""
    python: str = sys.executable
    grace: float = GRACE
    """The seconds that it gets to end by itself."""

    @property
    def command(self) -> list[str]:
        """Its command line."""
        return [self.python, "-P", "-m", self.module, *self.arguments]

    @property
    def arguments(self) -> list[str]:
        """Its ROS arguments. Values are written as JSON, which ROS reads as YAML, so text stays text."""
        command = ["--ros-args"]
        for name, value in ({"__ns": f"/{self.namespace}"} | dict(self.remappings)).items():
            command += ["-r", f"{name}:={value}"]
        for name, value in self.parameters.items():
            if value is not None:
                command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
        return command

    def within(self, root: str) -> Self:
        """Return the node moved into a namespace such as `/bench_a`, along with the topics that it remaps."""
        moved = {(root + k if k[0] == "/" else k): (root + v if k[0] == "/" else v) for k, v in self.remappings.items()}
        return replace(self, namespace=f"{root}/{self.namespace}".strip("/"), remappings=moved)

    @property
    def variables(self) -> dict[str, str]:
        """What it adds to this process's environment."""
        return {"OMP_NUM_THREADS": "1", LAUNCHER: str(os.getpid()), **self.environment}


def robot(name: str, parameters: Mapping[str, Any], simulated: bool = True) -> Process:
    """Describe one robot. A simulated one publishes `sim/cmd_vel`, which no real robot obeys."""
    remappings = {f"/{name}/cmd_vel": f"/{name}/sim/cmd_vel"} if simulated else {}
    return Process(name, "edi_marl_ros.nodes.robot", parameters, name, remappings)


def team(match: Match, simulated: bool = True) -> list[Process]:
    """Describe the supervisor and the robots. Many simulated ones share a few hosts, one for each core."""
    parameters = {name: getattr(match, name) for name in hints(Lineup)}
    supervisor, names = Process("supervisor", "edi_marl_ros.nodes.supervisor", asdict(match)), match.load().game.names
    if len(names) <= OWN_PROCESSES or not simulated:
        return [supervisor, *(robot(name, parameters, simulated) for name in names)]
    SIMULATED.check("on the ROS graph, the number of robots", len(names))
    count = min(len(os.sched_getaffinity(0)), HOSTS)
    hosts = {f"host_{index}": parameters | {"guests": names[index::count]} for index in range(count)}
    supervisor = replace(supervisor, grace=GRACE + GRACE_EACH * len(names))
    host = partial(Process, module="edi_marl_ros.nodes.host", grace=supervisor.grace)
    return [supervisor, *(host(name, parameters=own, remappings={"host:__node": name}) for name, own in hosts.items())]


def embedded(match: Match, speed: float = 0.0) -> list[Process]:
    """Describe a run on the embedded simulator, at `speed` times real time or, by default, flat out."""
    parameters = {name: getattr(match, name) for name in ("model", "robots", "clock", "stretch", "scale")}
    parameters["speed"] = speed
    SPEEDS.check("speed", speed)
    nodes = team(match)
    return [*nodes, Process("simulator", "edi_marl_ros.nodes.simulator", parameters, grace=nodes[0].grace)]


def trainer(parameters: Mapping[str, Any], python: str = "") -> Process:
    """Describe the trainer, on the Python named, else on this one if it has torch, else on the checkout's `.venv`."""
    if not python and find_spec("torch"):
        python = sys.executable
    folders = (Path.cwd(), files.share(), *Path.cwd().glob("src/*"))
    found = [venv for folder in folders if any((venv := folder / ".venv").glob("lib/*/site-packages/torch"))]
    if not (python or found):
        raise UserError(
            "training needs torch, which ROS does not bring: run `make venv` in the checkout with ROS sourced, then "
            "launch from there or from the workspace, or name a Python with python:=PATH"
        )
    python = str(Path(python).expanduser() if python else found[0] / "bin" / "python")
    if not shutil.which(python):
        raise UserError(f"python:={python} is not a program")
    return Process("trainer", "edi_marl_ros.nodes.trainer", parameters, python=python)


def localhost() -> None:
    """Keep the discovery of all that is started from now on to this machine."""
    os.environ.update(LOCAL_DISCOVERY)


def widen_discovery(participants: int) -> None:
    """Let that many DDS participants, if they start from now on, find each other on localhost."""
    if participants > LOCAL_NODES and os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") == "LOCALHOST":
        os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(files.share() / "config/dds/many_participants.xml")


def check_router() -> None:
    """Refuse to wait for ever under rmw_zenoh, whose nodes by default find each other only through a router."""
    configured = os.environ.get("ZENOH_SESSION_CONFIG_URI") or os.environ.get("ZENOH_CONFIG_OVERRIDE")
    if os.environ.get("RMW_IMPLEMENTATION") != "rmw_zenoh_cpp" or configured:
        return
    deadline = time.monotonic() + ROUTER_WAIT
    while time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(ROUTER, ROUTER_WAIT):
            return
        time.sleep(0.1)
    raise UserError(
        "RMW_IMPLEMENTATION is rmw_zenoh_cpp, but no Zenoh router is running, so the nodes cannot find each other; "
        "run `ros2 run rmw_zenoh_cpp rmw_zenohd` in another terminal"
    )


def lock(role: str, root: str = "") -> socket.socket:
    """Take a role in a namespace of this ROS domain until the result is closed or the process ends, however it ends."""
    domain = config.build(int, os.environ.get("ROS_DOMAIN_ID") or 0, "ROS_DOMAIN_ID")
    held = socket.socket(socket.AF_UNIX)
    try:
        held.bind(f"\0edi_marl_ros/{domain}{root}/{role}")
    except OSError:
        held.close()
        raise occupied() from None
    return held


def occupied() -> UserError:
    """Describe the refusal of a second run."""
    domain = os.environ.get("ROS_DOMAIN_ID") or 0
    return UserError(f"another run is using the topics of ROS domain {domain}; end it, or set another ROS_DOMAIN_ID")


def claim(root: str = "") -> socket.socket:
    """Reserve a namespace of this ROS domain for a run, before any of its nodes can disturb another's."""
    check_router()
    lock("supervisor", root).close()
    return lock("run", root)


class Running:
    """Processes that start together and end together. They print to `output`, by default standard error."""

    def __init__(self, processes: Iterable[Process], quiet: bool = False, output: IO[bytes] | int = 2) -> None:
        self.processes, self.output = list(processes), output
        self.options = ["--log-level", "warn"] if quiet else []
        self.children: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Self:
        try:
            for process in self.processes:
                self.start(process)
        except BaseException:
            self.__exit__()
            raise
        return self

    def start(self, process: Process) -> None:
        """Start a process, or start it again. It gets its signals from here alone."""
        command, environment = process.command + self.options, os.environ | process.variables
        self.children[process.name] = subprocess.Popen(
            command, env=environment, stdout=self.output, stderr=self.output, process_group=0
        )

    def wait(self, timeout: float) -> bool:
        """Wait for the run to end and return whether it has. Only the first process may end it, and only well."""
        deadline = time.monotonic() + timeout
        while True:
            for process in self.processes:
                if process.essential and (status := self.children[process.name].poll()) is not None:
                    if status in FINISHED and process is self.processes[0]:
                        return True
                    raise UserError(why_over(process.name, status))
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.05)

    def revive(self) -> None:
        """Start each process again that has ended and is not essential, as a launch file does."""
        for process in self.processes:
            if not process.essential and (status := self.children[process.name].poll()) is not None:
                if status == REFUSED:
                    raise UserError(why_over(process.name, status))
                self.start(process)

    def __exit__(self, *_: object) -> None:
        deadline = time.monotonic() + max((process.grace for process in self.processes), default=GRACE)
        for child in self.children.values():
            child.terminate()
        for child in self.children.values():
            with suppress(subprocess.TimeoutExpired):
                child.wait(max(0.0, deadline - time.monotonic()))
            child.kill()
            child.wait()


def why_over(name: str, status: int) -> str:
    """Say that the run has ended because a process ended with this exit status."""
    how = f"was killed by {signal.Signals(-status).name}" if status < 0 else f"ended with status {status}"
    return f"the run is over, because {name} {how}"
