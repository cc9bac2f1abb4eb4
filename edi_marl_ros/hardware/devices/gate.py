"""The last link of a fleet's stop chain: what a robot's wheels may do, whoever publishes on its `cmd_vel`."""

import math
import time
from collections.abc import Callable

from edi_marl_ros.hardware.devices.device import Watchdog
from edi_marl_ros.hardware.setup.fleet import Fleet
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.latest import Latest
from edi_marl_ros.nodes.graph.messages import CHECKING, DRIVING, STILL, Command
from edi_marl_ros.nodes.graph.poses import FRESH, PoseHistory


class Gate(Watchdog):
    """A watchdog that also holds a robot to the game's phase, the fence and the fleet's speed.

    Its bus must give poses in real metres from the arena's centre.
    """

    def __init__(self, bus: topics.Bus, fleet: Fleet, name: str, now: Callable[[], float] = time.monotonic) -> None:
        super().__init__(now)
        self._speed, self._wheels = fleet.speed, fleet.robots[name].body.wheels
        self._fence = fleet.arena.size / 2 + fleet.arena.fence
        self._history, self._phase = PoseHistory(fleet.speed), Latest("", now)
        self._halt = Latest("", now)
        bus.listen(topics.HALT, self._halt.put)
        bus.listen(topics.PHASE, self._phase.put)
        bus.listen(topics.POSE, lambda pose: self._history.add(pose, now()), name)
        bus.listen(topics.CMD_VEL, self.feed, name)

    @property
    def phase(self) -> str:
        """The supervisor's phase, or nothing while it is silent. A call for a stop holds before it has answered."""
        return "stopped" if self._halt.fresh() is not None else self._phase.fresh() or ""

    @property
    def command(self) -> Command:
        """What the wheels should do now. A command that is too fast is slowed down along the same arc."""
        if self.phase not in DRIVING or self._history.trouble(self.now(), self._fence):
            return STILL
        speed, yaw_rate = super().command
        wheel = abs(speed) + self._wheels.half_track * abs(yaw_rate)
        excess = max(1.0, abs(speed) / self._speed, wheel / self._wheels.top_speed)
        return speed / excess, yaw_rate / excess

    @property
    def trouble(self) -> str:
        """Whether the robot's node has fallen silent, in words. That stops the game, so it cannot rejoin unasked."""
        silent = FRESH < self.now() - self._latest.time < math.inf and self.phase not in ("", CHECKING)
        return "its node is silent" if silent else ""
