"""Real nodes on real DDS."""

import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter
from support.graph import DEADLINE, Probe, play, small_model

import edi_marl_ros as edi
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.graph.messages import STILL
from edi_marl_ros.nodes.startup import processes
from edi_marl_ros.play import runs
from edi_marl_ros.play.evaluate import scores

pytestmark = pytest.mark.usefixtures("domain")
PREDATORS = ("predator_0", "predator_1")


def knows(probe, name):
    """Return whether discovery has reached a robot's wheels and its own pose, the last input that it opens."""
    listeners = {info.node_namespace for info in probe.get_subscriptions_info_by_topic(f"/{name}/pose")}
    return f"/{name}" in listeners and probe.count_publishers(f"/{name}/sim/cmd_vel")


def test_five_episodes_are_those_of_evaluate_and_predators_hear_only_state(tmp_path):
    match = Match("tag", episodes=5, seed=5, output=str(tmp_path / "run"))
    with Probe(clock=False) as probe, processes.Running(processes.embedded(match)) as graph:
        heard = [probe.collect(topics.STATE, name) for name in PREDATORS]
        probe.until(lambda: graph.wait(0))
        episodes = list(runs.read(match.output).episodes())
        sent = sum(played.record.send.sum(axis=0) for played in episodes)
        probe.until(lambda: all(len(messages) >= count for messages, count in zip(heard, sent, strict=True)))
        for name, teammate in (PREDATORS, PREDATORS[::-1]):
            probe.until(partial(knows, probe, name))
            inputs = {topic for topic, _ in probe.get_subscriber_names_and_types_by_node("robot", f"/{name}")}
            own = {f"/{name}/{topic}" for topic in ("pose", "room", "percept", "waypoint")}
            assert inputs == own | {f"/{teammate}/state", "/edi/episode"}
            assert probe.count_publishers(f"/{name}/cmd_vel") == 0
    expected = scores(edi.load("tag").playing(environment="diffdrive"), edi.Trial(5, 5))
    for name, values in expected.items():
        np.testing.assert_allclose([played.score[name] for played in episodes], values.ravel(), atol=1e-6)
    assert [len(messages) for messages in heard] == list(sent)
    assert sent.sum() > 0
    told = np.concatenate([played.record.pose[:-1, 0, :2][played.record.send[:, 0]] for played in episodes])
    np.testing.assert_array_equal([broadcast.values for broadcast in heard[0]], told)


def test_sixteen_predators_play(tmp_path):
    model = small_model(tmp_path / "big team é.npz", predators=16, steps=4)
    match = Match(model, trigger="random:0.5", episodes=1, output=str(tmp_path / 'a: "b" #1'), loss=0.3, delay=1)
    expected = edi.evaluate(edi.load(model).using(match.trigger), edi.Trial(1, link=match.link))
    assert play(match).means() == {match.trigger: pytest.approx(expected)}


def test_hosted_robots_stay_nodes_of_their_own_and_play_as_the_batch_does(tmp_path):
    edi.save(edi.load("deliver").playing(robots=10, steps=6), tmp_path / "model.npz")
    match = Match(str(tmp_path / "model.npz"), output=str(tmp_path / "run"), loss=0.2)
    nodes = [node.within("/lab") for node in processes.embedded(match, speed=4)]
    assert len(nodes) <= 2 + processes.HOSTS and "host_0" in {node.name for node in nodes}
    with Probe() as probe, processes.Running(nodes):
        probe.until(lambda: runs.is_run(match.output) and len(runs.read(match.output)))
        probe.until(lambda: probe.count_publishers("/lab/robot_9/sim/cmd_vel"))
        probe.until(lambda: ("robot", "/lab/robot_9") in probe.get_node_names_and_namespaces())
        inputs = partial(probe.get_subscriber_names_and_types_by_node, "robot", "/lab/robot_9")
        own = {f"/lab/robot_9/{topic}" for topic in ("pose", "room", "percept", "waypoint")}
        probe.until(lambda: dict(inputs()).keys() == own | {"/lab/edi/episode"})
        change = [Parameter("threshold", value=7).to_parameter_msg()]
        assert probe.call("/lab/robot_9/robot/set_parameters", SetParameters, parameters=change).results[0].successful
        other = probe.call("/lab/robot_1/robot/get_parameters", GetParameters, names=["threshold"]).values[0]
        assert other.double_value != 7
    expected = edi.evaluate(match.load(), edi.Trial(1, link=match.link))
    assert runs.read(match.output).episode(0).score | {"episodes": 1} == pytest.approx(expected)


def test_only_simulated_robots_share_processes_and_too_many_are_refused():
    assert len(processes.team(Match("deliver", robots=12), simulated=False)) == 13
    assert len(processes.team(Match("deliver"))) == 9
    with pytest.raises(edi.UserError, match="from 2 to 64, not 65"):
        processes.embedded(Match("deliver", robots=65))


def test_participants_past_the_first_32_find_each_other_once_discovery_is_widened(domain):
    first = 7410 + 250 * domain  # The discovery port of participant 0; each takes two.
    with ExitStack() as stack:
        for port in range(first, first + 2 * 50):
            stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)).bind(("127.0.0.1", port))
        script = "from support.graph import Probe; probe, other = Probe(), Probe();"
        script += "probe.until(lambda: len(probe.get_node_names()) == 2); probe.__exit__(); other.__exit__()"
        processes.widen_discovery(52)
        subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[1], check=True, timeout=DEADLINE)


def test_the_threshold_changes_live_and_bad_values_are_refused(tmp_path):
    match = Match(small_model(tmp_path / "model.npz"), output=str(tmp_path / "run"))

    def change(name, value):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        return probe.call("/predator_0/robot/set_parameters", SetParameters, parameters=parameters).results[0]

    nodes = processes.embedded(match, speed=10)
    nodes[1] = replace(nodes[1], parameters={**nodes[1].parameters, "threshold": 0})
    with Probe() as probe, processes.Running(nodes) as graph:
        shown, sent = (probe.collect(topic, "predator_0") for topic in (topics.THRESHOLD, topics.MESSAGES))
        probe.until(lambda: shown and any(sent))
        assert shown[-1] == 0
        assert change("threshold", 0.25).successful
        assert change("threshold", 1000).successful
        for bad in (float("nan"), float("inf"), "high", True, [1.0, 2.0]):
            result = change("threshold", bad)
            assert not result.successful and "threshold" in result.reason
        assert not change("model", "other").successful
        probe.until(lambda: shown[-20:] == [1000] * 20 and sent[-20:] == [0] * 20)
        value = probe.call("/predator_0/robot/get_parameters", GetParameters, names=["threshold"]).values[0]
        assert value.double_value == 1000
        assert not graph.wait(0)


def test_on_the_clock_it_obeys_start_and_stop_and_a_restarted_robot_rejoins(tmp_path):
    model = small_model(tmp_path / "model.npz", steps=1000)
    match = Match(model, trigger="always", clock=True, output=str(tmp_path / "run"))
    described = processes.embedded(match)

    def driving():
        if phases[-1] == "stopped":  # A loaded machine can hold a node up for long enough.
            phases.append("waiting")
            probe.call("/edi/start")
        return commands[-1] != STILL

    with Probe() as probe, processes.Running(described) as graph:
        commands, states = (probe.collect(topic, "predator_0") for topic in (topics.SIM_CMD_VEL, topics.STATE))
        phases = probe.collect(topics.PHASE)
        probe.until(lambda: len(phases) > 3 and len(commands) > 10)
        assert set(commands) == {STILL} and set(phases) == {"waiting"}
        assert probe.call("/edi/start").success
        probe.until(lambda: driving() and states)

        graph.children["predator_0"].send_signal(signal.SIGKILL)
        graph.children["predator_0"].wait()
        probe.turn(0)
        count = len(states)
        graph.start(described[1])
        probe.until(lambda: driving() and len(states) > count + 1)

        assert probe.call("/edi/stop").success
        probe.until(lambda: phases[-1] == "stopped" and set(commands[-10:]) == {STILL})


@pytest.mark.parametrize(("turn", "finished"), [("self.done = True", True), ("raise UserError('cause')", False)])
def test_a_node_whose_teardown_spins_still_ends_and_tells_how_it_fared(turn, finished):
    script = f"""
from edi_marl_ros import UserError
from edi_marl_ros.nodes.graph.node import PlainNode, serve
class Stuck(PlainNode):
    def turn(self): {turn}
    def destroy_node(self):
        while True: pass
serve(lambda: Stuck("stuck"))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=DEADLINE)
    assert (result.returncode in processes.FINISHED) == finished
    assert ("cause" in result.stderr) != finished


def fails(process):
    result = subprocess.run(process.command, capture_output=True, text=True, timeout=DEADLINE)
    assert result.returncode == processes.REFUSED and "Traceback" not in result.stderr
    return result.stderr


def test_a_supervisor_does_not_start_beside_one_that_it_discovers(tmp_path):
    supervisor = processes.team(Match(clock=True, output=str(tmp_path / "run")))[0]
    with Probe() as other:
        other.sender(topics.EPISODE)
        assert "another run" in fails(supervisor)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"parameters": {"modle": "tag"}}, "did you mean 'model'"),
        ({"parameters": {"threshold": "high"}}, "threshold must be a number"),
        ({"namespace": "predator_7"}, "no robot 'predator_7'"),
    ],
)
def test_a_node_names_the_users_mistake(changes, cause):
    assert cause in fails(replace(processes.team(Match())[1], **changes))
