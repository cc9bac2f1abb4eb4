import math
from dataclasses import replace

from support.graph import Probe, described, ubuntu_python
from support.lab import mixed_fleet, save_fleet

from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.startup.processes import Running


def test_the_launch_files_nodes_drive_every_robot_on_ubuntus_libraries(domain, tmp_path):
    entries = mixed_fleet(domain)
    nodes = described("tag_robots.launch.py", fleet=save_fleet(entries, tmp_path), output=str(tmp_path / "run"))
    with (
        Probe() as probe,
        ubuntu_python() as python,
        Running(replace(node, python=python, essential=True) for node in nodes) as graph,
    ):
        tracks = [probe.collect(topics.POSE, name) for name in entries["robots"]]
        probe.until(lambda: graph.wait(0) or all(tracks))
        probe.call("/edi/start")
        probe.until(lambda: graph.wait(0) or all(math.dist(poses[0][1:3], poses[-1][1:3]) > 0.1 for poses in tracks))
        assert not graph.wait(0)
