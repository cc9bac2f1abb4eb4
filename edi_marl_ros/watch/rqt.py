"""Waits for a run's topics and then opens rqt, because rqt_plot drops the topics that do not exist yet."""

import re
import signal
import sys
import tempfile
from pathlib import Path

import rclpy
from rclpy.signals import SignalHandlerOptions

from edi_marl_ros import files
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.messages import Episode
from edi_marl_ros.nodes.graph.node import PlainNode

SHIPPED = "config/rqt/tag.perspective"
PAIR = re.compile(r"'/predator_0/(\w+)/data', '/predator_1/\1/data'")
CURVES = 4
"""The most robots whose curves a plot, or whose nodes the graph, can show legibly."""
PLOTTED = re.compile(r"'(/[\w/]+)/data'")


def perspective(team: tuple[str, ...], metrics: tuple[str, ...], root: str = "") -> str:
    """Return the shipped perspective, which is tag's, with curves for a task's metrics and its first robots."""
    text = (files.share() / SHIPPED).read_text()
    text = text.replace("'/edi/tags/data'", ", ".join(f"'/edi/{name}/data'" for name in metrics or ["messages"]))
    text = PAIR.sub(lambda pair: ", ".join(f"'/{name}/{pair[1]}/data'" for name in team[:CURVES]), text)
    shown = f"({'|'.join(team[:CURVES])})" if len(team) > CURVES else ".*"
    text = text.replace("/.*/", f"{root}/{shown}/").replace("/supervisor", f"{root}/supervisor")
    return PLOTTED.sub(rf"'{root}\1/data'", text)


def wait_for_run(node: PlainNode) -> str | None:
    """Return the perspective of a run once the node has discovered all that it shows, or None if the node ends."""
    episodes: list[Episode] = []
    node.listen(topics.EPISODE, episodes.append)
    node.say(f"waiting for a run in ROS domain {node.context.get_domain_id()}")
    while not node.ending:
        node.turn()
        if episodes:
            names, game = episodes[-1].names, episodes[-1].game
            text = perspective(names[: game.robots], game.metrics, node.root)
            nodes = node.get_node_names_and_namespaces()
            plotted = all(map(node.count_publishers, PLOTTED.findall(text)))
            if plotted and all(("robot", f"{node.root}/{name}") in nodes for name in names):
                return text
    return None


def main() -> int:
    """Wait, then run rqt until its window is closed."""
    from rqt_gui.main import Main

    # rqt joins this context, so it starts out knowing the graph. In a process of its own it would draw an empty one.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = PlainNode("monitor", clock=True)
    signal.signal(signal.SIGINT, lambda *_: setattr(node, "done", True))
    if (text := wait_for_run(node)) is None:
        return 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, Path(SHIPPED).name)
        path.write_text(text)
        return Main().main(["rqt", "--perspective-file", str(path)])


if __name__ == "__main__":
    sys.exit(main())
