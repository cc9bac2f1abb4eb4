"""Position and velocity from a stream of poses that may stall, jump or hold NaN."""

import math
from collections import deque
from itertools import pairwise

import numpy as np

from edi_marl_ros.motion.drive import TICK
from edi_marl_ros.nodes.graph.messages import Pose

FRESH = 0.35
"""Seconds for which a pose, a command or the supervisor's sign of life is trusted, on the clock."""
LONG = 1.0
"""Seconds after which a fault is no dropped frame, so that the robots need a new start."""
REPEAT = 0.05
"""Seconds between a robot's commands, and between the supervisor's signs of life, whatever the stretch."""
JITTER = 0.05
"""Metres by which a pose may outrun the wheels before it counts as a jump."""
OVERSPEED = 1.25
"""The most that is believed of a velocity, as a multiple of the wheels' top speed."""


class PoseHistory:
    """One robot's recent poses. Its wheels' `top_speed`, in the poses' units a second, tells motion from a jump."""

    def __init__(self, top_speed: float) -> None:
        self.limit = OVERSPEED * top_speed
        self.poses: deque[Pose] = deque(maxlen=1000)
        self.arrived = -math.inf
        """When the last pose came, by this machine's clock."""

    @property
    def pose(self) -> Pose:
        """The last pose that made sense."""
        return self.poses[-1]

    def add(self, pose: Pose, now: float = 0.0) -> bool:
        """Take in a pose and return whether it is finite. One whose stamp has not moved is no news."""
        if not math.isfinite(sum(pose)):
            self.arrived = -math.inf
            return False
        if not self.poses or pose.time != self.pose.time:
            self.poses.append(pose)
            self.arrived = now
        return True

    def fresh(self, now: float) -> bool:
        """Return whether `pose` can be trusted."""
        return now - self.arrived < FRESH

    def trouble(self, now: float, fence: float) -> str:
        """Return why this robot must not drive, or nothing. `fence` is the largest |x| or |y| that it may have."""
        if not self.fresh(now):
            return "its pose is stale or not finite" if self.poses else "no pose has come yet"
        return "it is beyond the fence" if max(map(abs, self.pose[1:3])) > fence else ""

    def velocity(self, stretch: float) -> np.ndarray:
        """Return the mean velocity over the last tick, in the game's time. It is zero just after a jump."""
        for later, earlier in pairwise(reversed(self.poses)):
            gap, span = (later.time - earlier.time) / stretch, (self.pose.time - earlier.time) / stretch
            if gap <= 0 or math.dist(later[1:3], earlier[1:3]) > self.limit * gap + JITTER:
                break
            if span > 0.9 * TICK:
                moved = np.subtract(self.pose[1:3], earlier[1:3])
                return moved / max(span, math.hypot(*moved) / self.limit)
        return np.zeros(2)
