"""Ways in which the robots of an in-process `Graph` on the clock are seen: late, or through rendered pictures."""

import math
from collections import deque
from dataclasses import replace
from itertools import combinations

from support.bus import Graph

from edi_marl_ros.hardware.floor.place import Place
from edi_marl_ros.hardware.setup.deployment import on_hardware
from edi_marl_ros.nodes.graph.messages import Pose


class Lab:
    """A fleet's match on the embedded base, in simulated time.

    `rate` times a second, `see` turns the true places, in real metres, into those that are reported. They arrive
    `delay` seconds later, but for a share that is lost.
    """

    def __init__(self, match, fleet, rate=50, delay=0.0, loss=0.0, see=None):
        self.match = replace(on_hardware(match, fleet), autostart=True)
        self.graph = graph = Graph(self.match, match.seed)
        self.names, self.least_gap = graph.supervisor.names, math.inf
        self._rate, self._delay, self._loss, self._see = rate, delay, loss, see or (lambda places, time: places)
        self._time, self._due, self._on_the_way = None, 0.0, {name: deque() for name in self.names}
        graph.base.pose[:] = self.match.start(graph.supervisor.game, 0)[1]
        for name in self.names:
            graph.filters[f"/{name}/pose"] = lambda pose, name=name: self._report(name, pose.time)

    def play(self):
        """Return the episodes, once all are played."""
        self.graph.until(lambda: self.graph.supervisor.done, 100 * self.match.episodes)
        return list(self.graph.supervisor.run.episodes())

    def _report(self, name, time):
        if time != self._time:
            self._time = time
            self._look(time)
        queue = self._on_the_way[name]
        return queue.popleft() if queue and queue[0].time + self._delay <= time + 1e-6 else None

    def _look(self, time):
        scale, poses = self.match.scale, self.graph.base.pose.tolist()
        true = [Place(x * scale, y * scale, heading) for x, y, heading in poses]
        for (one, a), (other, b) in combinations(zip(true, self.match.radii, strict=True), 2):
            self.least_gap = min(self.least_gap, abs(one.point - other.point) - a - b)
        if time >= self._due - 1e-6:
            self._due += 1 / self._rate
            for name, (x, y, heading) in self._see(dict(zip(self.names, true, strict=True)), time).items():
                if self.graph.random.random() >= self._loss:
                    self._on_the_way[name].append(Pose(time, x / scale, y / scale, heading))
