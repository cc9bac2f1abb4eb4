"""A reader who types a page's commands, with training and episodes cut short.

`ros2` is not on PyPI, so a launch starts the processes that its file describes, and a probe makes the calls.
"""

import os
import shlex
from contextlib import ExitStack
from dataclasses import fields, replace
from pathlib import Path
from tempfile import mkdtemp

import yaml
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from support.graph import DEADLINE, Probe, declared, described
from support.webots import session

import edi_marl_ros as edi
from edi_marl_ros import config
from edi_marl_ros.cli import main
from edi_marl_ros.hardware.console.remote import RosRemote
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.startup.processes import Running
from edi_marl_ros.study.plan import load_study

TINY = {
    "game.steps": 8,
    "optimiser.worlds": 8,
    "optimiser.batch": 8,
    "candidates": 1,
    "trigger.critic_updates": 2,
    "trigger.samples": 100,
    "trigger.updates": 2,
    "trigger.calibration_episodes": 8,
}
SET = ["--set", *(f"{key}={value}" for key, value in TINY.items())]
SHORT = {"train": [*SET, "--updates", "4"], "fit-trigger": SET} | {
    command: ["--episodes", "1"] for command in ("evaluate", "curve", "demo")
}
SET_UP = {"make", "source", "pip", "rosdep", "colcon", "curl", "sudo", "python3"}
"""Programs that install or test the package, which a test of it cannot do."""


class Terminal(ExitStack):
    """Holds the launches that are still running."""

    def __init__(self):
        super().__init__()
        self.graphs = []
        edi.save(edi.load("tag").playing(steps=4), "short.npz")

    def type(self, line):
        match shlex.split(line, comments=True):
            case ["export", assignment]:
                os.environ.update([assignment.replace("$PWD", str(edi.files.share())).split("=")])
            case ["edi-marl", "doctor"]:
                main(["doctor"])  # Its verdict is this machine's.
            case ["edi-marl", "demo", "--fleet", fleet]:  # It waits for a key, as test_console.py shows.
                self.launch("tag_robots.launch.py", {"fleet": fleet})
            case ["edi-marl", "console"]:
                remote = RosRemote(self.probe)
                self.probe.until(lambda: remote.status)
            case ["edi-marl", "study", name, *options]:
                self.study(name, options)
            case ["edi-marl", command, *options]:
                self.close()
                assert main([command, *options, *SHORT.get(command, [])]) == 0, line
            case ["ros2", "launch", "edi_marl_ros", name, *arguments]:
                self.launch(name, dict(argument.split(":=") for argument in arguments))
            case ["ros2", "service", "call", service, "std_srvs/srv/Trigger"]:
                assert self.probe.call(service).success
            case ["ros2", "param", "set", node, name, value]:
                parameters = [Parameter(name, value=yaml.safe_load(value)).to_parameter_msg()]
                (result,) = self.probe.call(f"{node}/set_parameters", SetParameters, parameters=parameters).results
                assert result.successful
            case [program, *_]:
                assert program in SET_UP, line

    def study(self, name, options):
        """Run the reader's own study. A shipped one takes minutes, so it is only read."""
        assert load_study(name)[1]
        if (path := Path(name)).is_file():
            short = {"seeds": [0], "episodes": 2, "common": TINY | {"updates": 4}}
            path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | short))
            assert main(["study", name, *options]) == 0

    def launch(self, name, given):
        assert given.keys() <= declared(name)[1].keys()
        if name == "tag_webots.launch.py":
            values = {field.name: given[field.name] for field in fields(Match) if field.name in given}
            edi.save(edi.load(values.get("model", "tag")).playing(steps=4), "webots.npz")
            match = config.build(Match, values | {"model": "webots.npz", "episodes": 1})
            assert len(session.play(Path(mkdtemp(dir=".")).absolute(), match)[0])
        elif name == "train.launch.py":
            self.close()
            with Running(described(name, **given | {"config": "smoke"})) as graph:
                assert graph.wait(DEADLINE)
            assert edi.load(given["output"]).mind.zeta
        else:
            short = {"rqt": "false"} if name == "monitor.launch.py" else {"model": "short.npz"}
            self.start(described(name, **given | short))

    def start(self, processes):
        """Leave processes running, in place of any other game, once all are in the graph."""
        if processes[0].name == "supervisor" or not self.graphs:
            self.close()
            self.probe = self.enter_context(Probe())
            self.callback(self.graphs.clear)
        self.graphs.append(self.enter_context(Running(replace(process, essential=True) for process in processes)))
        nodes = 1 + sum(len(graph.processes) for graph in self.graphs)
        self.probe.until(lambda: not any(g.wait(0) for g in self.graphs) and len(self.probe.get_node_names()) >= nodes)
