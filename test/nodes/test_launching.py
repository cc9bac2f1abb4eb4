import sys
from types import SimpleNamespace

import pytest
from support.graph import launch_file

from edi_marl_ros import UserError


def start(monkeypatch, typed, *arguments):
    """Run the action that `tag_sim.launch.py` leaves to `ros2 launch`, which was asked for the file `typed`."""
    monkeypatch.setattr(sys, "argv", ["ros2", "launch", "some_package", typed, *arguments])
    with launch_file("tag_sim.launch.py") as file:
        launching = file["launching"]
        launching.description(lambda values: [values], *launching.MATCH)
    given = dict(argument.split(":=") for argument in arguments)
    context = SimpleNamespace(
        argv=arguments,
        locals=SimpleNamespace(current_launch_file_path="/share/launch/tag_sim.launch.py"),
        launch_configurations={name: default for name, default, _ in launching.MATCH} | given,
    )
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
