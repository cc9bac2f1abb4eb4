import sys
from types import SimpleNamespace

import pytest
from support.graph import launch_file

from edi_marl_ros import UserError
from edi_marl_ros.comm.belief import FIELD_RULES
from edi_marl_ros.nodes.startup.processes import Process


def start(monkeypatch, typed, *arguments, actions=lambda values: [values], **including):
    """Run the action that `tag_sim.launch.py` leaves to `ros2 launch`, which was asked for the file `typed`."""
    monkeypatch.setattr(sys, "argv", ["ros2", "launch", "some_package", typed, *arguments])
    with launch_file("tag_sim.launch.py") as file:
        launching = file["launching"]
        launching.description(actions, *launching.MATCH)
    given = dict(argument.split(":=") for argument in arguments)
    context = SimpleNamespace(
        argv=arguments,
        locals=SimpleNamespace(current_launch_file_path="/share/launch/tag_sim.launch.py"),
        launch_configurations={name: default for name, default, _ in launching.MATCH}
        | {"namespace": ""}
        | given
        | including,
        extend_globals=lambda values: None,
    )
    launching.ExecuteProcess = lambda cmd, **_: " ".join(cmd)
    return launching.OpaqueFunction.call_args.kwargs["function"](context)[0]


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["epsiodes:=2"], "did you mean 'episodes'"), (["seed:=1", "seed:=2"], "given twice")]
)
def test_what_ros2_launch_would_ignore_is_refused(monkeypatch, arguments, cause):
    with pytest.raises(UserError, match=cause):
        start(monkeypatch, "tag_sim.launch.py", *arguments)


def test_the_arguments_of_launch_itself_and_of_an_including_file_pass(monkeypatch):
    assert start(monkeypatch, "tag_sim.launch.py", "seed:=1", "launch-prefix:=gdb")["seed"] == "1"
    assert start(monkeypatch, "mine.launch.py", "seed:=2", "camera:=on")["seed"] == "2"


def test_the_help_names_every_shipped_trigger_and_estimator():
    with launch_file("tag_sim.launch.py") as file:
        texts = {name: text for name, _, text in file["launching"].MATCH}
    assert all(name in texts["trigger"] for name in ("learned", "never", "near", "moved", "changed", "blocking"))
    assert all(name in texts["estimator"] for name in ("hold", "line", *FIELD_RULES))


def test_a_namespace_and_remappings_reach_a_node_but_leave_a_simulation_off_real_wheels(monkeypatch):
    robot = Process("a", "module", namespace="a", remappings={"/a/cmd_vel": "/a/sim/cmd_vel"})
    including = {"ros_namespace": "/bench", "ros_remaps": [("/tf", "tf"), ("/bench/a/cmd_vel", "/real")]}
    command = start(monkeypatch, "mine.launch.py", actions=lambda _: [robot], **including)
    assert command.endswith("-r __ns:=/bench/a -r /bench/a/cmd_vel:=/bench/a/sim/cmd_vel -r /tf:=tf")
    assert start(monkeypatch, "tag_sim.launch.py", "namespace:=b")["namespace"] == "/b"


def test_shared_parameters_are_refused_only_where_they_would_be_ignored(monkeypatch, tmp_path):
    file, real = tmp_path / "shared.yaml", Process("a", "module", {"clock": True})
    file.write_text("/**: {ros__parameters: {use_sim_time: true, gain: 2}}\ncamera: {ros__parameters: {seed: 1}}")
    assert start(monkeypatch, "mine.launch.py", global_params=[str(file)])["seed"] == "0"
    with pytest.raises(UserError, match="a fleet plays on the wall clock"):
        start(monkeypatch, "mine.launch.py", actions=lambda _: [real], global_params=[str(file)])
    with pytest.raises(UserError, match="sets the parameter seed; pass it as a launch argument"):
        start(monkeypatch, "mine.launch.py", global_params=[("seed", 3)])
