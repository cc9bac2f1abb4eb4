"""The glue between launch files and `processes`."""

import sys
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, EmitEvent, ExecuteProcess, OpaqueFunction, Shutdown
from launch.events.process import ShutdownProcess

from edi_marl_ros import config
from edi_marl_ros.comm.belief import ESTIMATORS
from edi_marl_ros.comm.triggers import BARE, LIMITS
from edi_marl_ros.errors import UserError, check_known, check_once
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.graph.names import as_root
from edi_marl_ros.nodes.startup import including, processes
from edi_marl_ros.nodes.startup.processes import FINISHED, GRACE, REFUSED, Process
from edi_marl_ros.play import runs


class Argument(NamedTuple):
    """A launch argument."""

    name: str
    default: str | None
    """None makes it required."""
    help: str


TRIGGERS = ", ".join([*BARE, "learned[:THRESHOLD]", *(f"{rule}:NUMBER" for rule in LIMITS)])
MATCH = (
    Argument("model", "tag", "a shipped name, a model file, a training run's folder or a policy's name"),
    Argument("prey", "", "play this model's opponent, not the model's own"),
    Argument("robots", "", "another team size, for a model that plays any"),
    Argument("estimator", "", f"{ESTIMATORS} (default: the model's)"),
    Argument("trigger", "", f"{TRIGGERS}, or a list such as learned,always (default: the model's)"),
    Argument("heartbeat", "", "also send after this many silent steps; 0 is off"),
    Argument("episodes", "0", "episodes for each trigger; 0 plays until Ctrl-C"),
    Argument("seed", "0", "seed of all random draws"),
    Argument("output", "", "a new folder for the episodes (default: one under runs/)"),
    Argument("waypoints", "supervisor", "who makes the waypoints: supervisor or onboard"),
    Argument("loss", "0", "share of messages that the link model loses"),
    Argument("burst", "1", "steps for which its losses persist"),
    Argument("delay", "0", "steps that it delays a message"),
    Argument("range", "", "metres beyond which it carries no message (default: no limit)"),
)
DISCOVERY = Argument("discovery", "localhost", "localhost, or keep to leave ROS's discovery settings as they are")
NAMESPACE = Argument("namespace", "", "the run's ROS namespace, unless an including file pushes one")


def match(values: Mapping[str, str], **fixed: Any) -> Match:
    """Build a match from the launch arguments that belong to it and what the base fixes."""
    return config.build(Match, {f.name: values[f.name] for f in fields(Match) if f.name in values} | fixed)


def description(
    actions: Callable[[dict[str, str]], Iterable[Process | Action]], *arguments: Argument, unmovable: str = ""
) -> LaunchDescription:
    """Declare the arguments, and start what `actions` makes of their values. The `namespace` begins with a slash.

    `unmovable` says why a namespace and remappings are refused, if they are.
    """
    arguments = (*arguments, NAMESPACE)

    def start(context: LaunchContext) -> list[Action]:
        values = {argument.name: context.launch_configurations[argument.name] for argument in arguments}
        _check_spelling(context, values)
        discovery = config.build(Literal["localhost", "keep"], values.get(DISCOVERY.name, "keep"), DISCOVERY.name)
        if discovery == "localhost":
            processes.localhost()
        # Launch's own waits before SIGTERM and SIGKILL add up to 10 s.
        context.launch_configurations.update(sigterm_timeout=str(GRACE), sigkill_timeout=str(GRACE / 2))
        run = _Run(including.root(context.launch_configurations), including.remappings(context.launch_configurations))
        if unmovable and (run.root or run.remappings):
            raise UserError(f"this launch file takes no namespace and no remappings, since {unmovable}")
        shared = including.parameters(context.launch_configurations)
        if ours := sorted(shared.keys() & values.keys()):
            raise UserError(f"the including file sets the parameter {ours[0]}; pass it as a launch argument instead")
        items = list(actions(values | {NAMESPACE.name: run.root}))
        if shared.get("use_sim_time") and any(isinstance(i, Process) and i.parameters.get("clock") for i in items):
            raise UserError(processes.SIMULATED_TIME)
        return [run.start(item, context) if isinstance(item, Process) else item for item in items]

    declarations = [
        DeclareLaunchArgument(name, default_value=value, description=text) for name, value, text in arguments
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start)])


def ends_launch(name: str) -> Callable[[Any, LaunchContext], Action | None]:
    """Return an `on_exit` that ends the whole launch, with an error if the process failed."""

    def ended(event: Any, context: LaunchContext) -> Action | None:
        if context.is_shutdown:
            return None
        reason = processes.why_over(name, event.returncode)
        if event.returncode not in FINISHED:
            raise UserError(reason)
        return Shutdown(reason=reason)

    return ended


def _check_spelling(context: LaunchContext, known: Collection[str]) -> None:
    """Refuse what `ros2 launch` would ignore. If another file includes ours, the command line is that file's."""
    ours = Path(getattr(context.locals, "current_launch_file_path", "")).name
    if ours in [Path(word).name for word in sys.argv]:
        names = [word.partition(":=")[0] for word in context.argv if not word.startswith("launch-prefix")]
        check_known("launch argument", names, known)
        check_once(names)


class _Run:
    """The nodes of one launch file, with what an including file asks of them."""

    def __init__(self, root: str, remappings: Mapping[str, str]) -> None:
        self.root, self.remappings, self.over = root, remappings, False
        self.actions: list[Action] = []

    def start(self, process: Process, context: LaunchContext) -> Action:
        """Return the action that starts a node. Its own remappings come first, so a simulation drives no real robot."""
        process = process.within(self.root)
        theirs = {name: to for name, to in self.remappings.items() if name not in process.remappings}
        process = replace(process, remappings={**process.remappings, **theirs})
        if process.name == "supervisor":
            root = as_root(process.namespace)
            context.extend_globals({f"edi_marl_claim{root}": processes.claim(root)})
            folder = runs.reserve(process.parameters["output"], process.parameters["base"])
            process = replace(process, parameters={**process.parameters, "output": str(folder)})
        return self._execute(process)

    def _execute(self, process: Process) -> Action:
        def ended(event: Any, context: LaunchContext) -> Action | None:
            if self.over or context.is_shutdown:
                return None
            if not process.essential and event.returncode != REFUSED:
                return self._execute(process)
            shutdown, self.over = ends_launch(process.name)(event, context), True
            # A run in a namespace may have another beside it, which plays on.
            own = ShutdownProcess(process_matcher=lambda action: action in self.actions)
            return EmitEvent(event=own) if self.root else shutdown

        name = f"{self.root}/{process.name}".lstrip("/").replace("/", ".")
        self.actions.append(
            ExecuteProcess(
                cmd=process.command,
                name=name,
                additional_env=process.variables,
                output="screen",
                on_exit=ended,
                sigterm_timeout=str(process.grace),
            )
        )
        return self.actions[-1]
