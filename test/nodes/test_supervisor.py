from dataclasses import replace

import pytest
from support.graph import DEADLINE, Probe, small_model

from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.startup import processes
from edi_marl_ros.play import runs


@pytest.mark.usefixtures("domain")
def test_ending_it_while_it_waits_for_a_log_keeps_the_episode(tmp_path, capfd):
    match = Match(small_model(tmp_path / "m.npz"), output=str(tmp_path / "run"))
    supervisor, *others = processes.embedded(match)
    deaf = replace(supervisor, remappings={topics.LOG.name("predator_0"): "/nowhere"})
    with processes.Running([deaf, *others]) as graph:
        with Probe() as probe:
            logs = probe.collect(topics.LOG, "predator_0")
            probe.until(lambda: logs)
        graph.children["supervisor"].terminate()
        assert graph.wait(DEADLINE)
    assert len(runs.read(match.output)) == 1 and "Traceback" not in capfd.readouterr().err
