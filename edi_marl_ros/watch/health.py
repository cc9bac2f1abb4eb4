"""What the `watch` node has heard of each robot, and what that says of its health. Times are this machine's."""

import math
import time
from collections import deque
from collections.abc import Callable
from functools import partial

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.messages import Broadcast, Episode, Pose
from edi_marl_ros.nodes.graph.poses import FRESH

WINDOW = 5.0
"""Seconds over which rates are taken, and for which a late pose is warned of."""


class WatchedRobot:
    """Collects one robot's poses, broadcasts and beliefs. `state` is its broadcasts' topic, if it is of the team."""

    def __init__(
        self,
        bus: topics.Bus,
        name: str,
        state: topics.Topic[Broadcast] | None,
        now: Callable[[], float] = time.monotonic,
    ) -> None:
        self.name, self.talks, self._now = name, state is not None, now
        self.since = now()
        self.pose: Pose | None = None
        self.broadcast: Broadcast | None = None
        self.belief = np.zeros((0, 3))
        """`(x, y, age)` of each robot of the team, itself first."""
        self.located: deque[float] = deque(maxlen=5000)
        self.spoke: deque[float] = deque(maxlen=5000)
        self.late, self.last_late, self.dropped, self.patience = 0, -math.inf, 0.0, FRESH
        bus.listen(topics.POSE, self._locate, name)
        if state:
            bus.listen(state, self._hear, name)
            bus.listen(topics.BELIEF, partial(setattr, self, "belief"), name)
            bus.listen(topics.DROPPED, partial(setattr, self, "dropped"), name)

    def enter(self, episode: Episode) -> None:
        """Forget the last episode's beliefs. In lock-step, poses come only once a tick."""
        self.patience = FRESH if episode.match.clock else max(FRESH, 2 * episode.match.tick)
        if episode.began is None:
            self.belief = np.zeros((0, 3))

    def _locate(self, pose: Pose) -> None:
        if math.isfinite(sum(pose)):
            now = self._now()
            if self.located and now - self.located[-1] > self.patience:
                self.late, self.last_late = self.late + 1, now
            self.pose = pose
            self.located.append(now)

    def _hear(self, broadcast: Broadcast) -> None:
        if math.isfinite(sum(broadcast.values)):
            self.broadcast = broadcast
            self.spoke.append(self._now())


def status(robot: WatchedRobot, now: float, root: str = "") -> DiagnosticStatus:
    """Report a robot's rates, its oldest belief and its late poses. `root` is its run's namespace."""

    def rate(times: deque[float]) -> str:
        return f"{sum(now - at < WINDOW for at in times) / min(WINDOW, now - robot.since):.1f}"

    silence = now - (robot.located[-1] if robot.located else robot.since)
    if silence > robot.patience:
        level, message = DiagnosticStatus.ERROR, f"no pose for {silence:.1f} s"
    elif now - robot.last_late < WINDOW:
        level, message = DiagnosticStatus.WARN, "poses come late"
    else:
        level, message = DiagnosticStatus.OK, "ok"
    values = {"pose rate (Hz)": rate(robot.located), "late poses": str(robot.late)}
    if robot.talks:
        values |= {
            "broadcast rate (Hz)": rate(robot.spoke),
            "belief age (steps)": f"{robot.belief[1:, 2].max(initial=0):.0f}",
            "dropped messages": f"{robot.dropped:.0f}",
        }
    pairs = [KeyValue(key=key, value=value) for key, value in values.items()]
    name = f"{root}/{robot.name}".lstrip("/")
    return DiagnosticStatus(level=level, name=f"edi: {name}", message=message, hardware_id=name, values=pairs)
