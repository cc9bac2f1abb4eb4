"""The `watch` node: markers for RViz, signals to plot and `/diagnostics`. It only listens, and no run needs it."""

import time
from collections.abc import Sequence
from functools import partial

from diagnostic_msgs.msg import DiagnosticArray
from visualization_msgs.msg import MarkerArray

from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.messages import Episode, Outline
from edi_marl_ros.nodes.graph.node import PlainNode, serve
from edi_marl_ros.watch.health import WatchedRobot, status
from edi_marl_ros.watch.markers import markers
from edi_marl_ros.watch.signals import Signals

MARKERS, DIAGNOSTICS = "edi/markers", "/diagnostics"
FRAME_PERIOD, REPORT_PERIOD = 0.05, 1.0
"""Seconds. A team of over 16 robots is drawn less often."""


class WatchNode(PlainNode):
    """Follows whichever run is in its namespace, also from one run to the next."""

    def __init__(self) -> None:
        super().__init__("watch", clock=True)
        self._signals: Signals | None = None
        self.game: Outline | None = None
        self._announced: Episode | None = None
        self.points: Sequence[Sequence[float]] = ()
        self.robots: list[WatchedRobot] = []
        self._markers = self.create_publisher(MarkerArray, MARKERS, 1)
        self._diagnostics = self.create_publisher(DiagnosticArray, DIAGNOSTICS, 10)
        self.listen(topics.EPISODE, partial(setattr, self, "_announced"))
        self.listen(topics.POINTS, partial(setattr, self, "points"))
        self._own = {*self.subscriptions, *self.publishers}
        self._drawing = self.create_timer(FRAME_PERIOD, self._draw)
        self.create_timer(REPORT_PERIOD, self._report)

    def turn(self, timeout: float = 0.1) -> None:
        """Take in what has arrived, and then any new episode, since that may change the subscriptions."""
        super().turn(timeout)
        if episode := self._announced:
            if (episode.game, episode.names) != (self.game, tuple(robot.name for robot in self.robots)):
                self._meet(episode)
            for robot in self.robots:
                robot.enter(episode)
            self._announced = None
        if self._signals:
            self._signals.publish()

    def _meet(self, episode: Episode) -> None:
        """Listen to another game's robots, and no longer to the last one's, whose topics may have other types."""
        for subscription in set(self.subscriptions) - self._own:
            self.destroy_subscription(subscription)
        for publisher in set(self.publishers) - self._own:
            self.destroy_publisher(publisher)
        state, team = topics.state(episode.game.message), episode.game.robots
        self.robots = [
            WatchedRobot(self, name, state if seat < team else None) for seat, name in enumerate(episode.names)
        ]
        self.game, self._signals = episode.game, Signals(self, self.robots, episode.game)
        self._drawing.timer_period_ns = round(1e9 * FRAME_PERIOD * min(max(team / 16, 1), 8))

    def _draw(self) -> None:
        if self.game and self._markers.get_subscription_count():
            drawn = markers(self.robots, self.game, self.points, time.monotonic(), self.placement)
            self._markers.publish(MarkerArray(markers=drawn))

    def _report(self) -> None:
        report = DiagnosticArray(status=[status(robot, time.monotonic(), self.root) for robot in self.robots])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)


if __name__ == "__main__":
    serve(WatchNode)
