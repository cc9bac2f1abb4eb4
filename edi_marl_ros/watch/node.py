"""The `watch` node: markers for RViz and `/diagnostics`. It only listens, and no run needs it."""

import sys
import time

from diagnostic_msgs.msg import DiagnosticArray
from visualization_msgs.msg import MarkerArray

from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.messages import Episode
from edi_marl_ros.nodes.graph.node import PlainNode, serve
from edi_marl_ros.watch.health import Watched, status
from edi_marl_ros.watch.markers import markers

MARKERS, DIAGNOSTICS = "/edi/markers", "/diagnostics"
FRAME_PERIOD, REPORT_PERIOD = 0.05, 1.0


class WatchNode(PlainNode):
    """Follows whichever run is in its ROS domain, also from one run to the next."""

    def __init__(self) -> None:
        super().__init__("watch", clock=True)
        self.known: dict[str, Watched] = {}
        self.robots: list[Watched] = []
        self._markers = self.create_publisher(MarkerArray, MARKERS, 1)
        self._diagnostics = self.create_publisher(DiagnosticArray, DIAGNOSTICS, 10)
        self.listen(topics.EPISODE, self._follow)
        self.create_timer(FRAME_PERIOD, self._draw)
        self.create_timer(REPORT_PERIOD, self._report)

    def _follow(self, episode: Episode) -> None:
        self.known |= {name: Watched(self, name) for name in episode.names if name not in self.known}
        self.robots = [self.known[name] for name in episode.names]
        for robot in self.robots:
            robot.enter(episode)

    def _draw(self) -> None:
        if self._markers.get_subscription_count():
            self._markers.publish(MarkerArray(markers=markers(self.robots, time.monotonic())))

    def _report(self) -> None:
        report = DiagnosticArray(status=[status(robot, time.monotonic()) for robot in self.robots])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)


def main() -> int:
    """Run the node."""
    return serve(WatchNode)


if __name__ == "__main__":
    sys.exit(main())
