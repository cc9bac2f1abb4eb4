"""The guard for robots whose poses and commands are late, in real metres and seconds. docs/guard.md has the argument.

A `Marshal` sees all poses and shares out the gap between each two robots. Each robot's `Brake` keeps it within its
shares. Both take any leading axes, for worlds that share one timing.
"""

import math
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from edi_marl_ros.arrays import norm
from edi_marl_ros.motion.guard import HalfPlanes, advance, bisectors, guard, walls

CLEARANCE = 0.004
"""The gap that is never shared out. It covers the poses' noise and the wheels' smallest unit of speed."""
LEASE = 0.6
"""A robot that is far from all others gets room for this many seconds at full speed, beyond what it needs to stop."""
JITTER = 1 / 3
"""The share of the latency by which one command may be later than the one before, which then acts that much longer."""
LEAD = 0.002
"""By how much more than the other a robot must have closed in of late to count as the pursuer, and not as noise."""


@dataclass(frozen=True)
class Spacing:
    """What the guard must know of a fleet."""

    radii: tuple[float, ...]
    """Each robot's radius."""
    speed: float
    """The most that any robot drives."""
    latency: float
    """The longest time from a command until a pose that shows it has come back."""
    period: float
    """The time between two poses, and the longest between two calls of `Brake.limit`."""
    half_side: float = math.inf
    """Half the side of the square about the origin that the robots' centres keep within."""

    @property
    def free_room(self) -> float:
        """The room in which nothing slows a robot down."""
        return self.speed * ((1 + JITTER) * self.latency + 3 * self.period)

    def lapsed(self, age: float) -> float:
        """Return the metres by which a room has shrunk, `age` seconds after it was given."""
        return self.speed * max(age - self.period, 0.0)


class Room(NamedTuple):
    """How far one robot may drive towards each other robot, counted from its pose."""

    normal: np.ndarray
    """Unit vectors towards the others, `(..., other, 2)`."""
    distance: np.ndarray
    """`(..., other)`."""
    age: float = 0.0
    """Seconds for which the marshal had held that pose."""


class Marshal:
    """Shares out gaps. It never gives one robot what the other may still use of an earlier share."""

    def __init__(self, spacing: Spacing) -> None:
        self.spacing = spacing
        self._recent: deque[tuple[float, np.ndarray, Room]] = deque()
        """The time, the positions and the rooms of each call whose rooms still hold in full."""
        self._lapsing, self._time = np.zeros(()), -math.inf
        robots = len(spacing.radii)
        others = np.arange(1, robots)
        self._opposite = ..., (np.arange(robots)[:, None] + others) % robots, robots - 1 - others
        """Turns an array of what each robot has towards each other into what that other has towards it."""

    def share(self, now: float, position: np.ndarray) -> Room:
        """Return the rooms of all robots at `(..., robot, 2)` positions, with the others in `ring` order."""
        spacing = self.spacing
        lines = bisectors(position, np.add(spacing.radii, CLEARANCE / 2))
        gap, claimed = 2 * lines.slack(position), self._claimed(now, lines.normal)
        moved = position - (self._recent[0][1] if self._recent else position)
        closed = (lines.normal * moved[..., None, :]).sum(axis=-1)
        lead = closed - closed[self._opposite]
        # A robot that flees has no use for its half, so one that closes in takes as much of that as it needs.
        taken = np.clip(spacing.free_room - gap / 2, 0, gap / 2) * np.sign(lead) * (abs(lead) > LEAD)
        distance = np.minimum(gap / 2 + taken, gap - np.broadcast_to(claimed, gap.shape)[self._opposite])
        distance = distance.clip(0, spacing.free_room + LEASE * spacing.speed)
        self._recent.append((now, position, room := Room(lines.normal, distance)))
        return room

    def _claimed(self, now: float, normal: np.ndarray) -> np.ndarray:
        """Return the most that each robot may still use of its earlier shares, whichever of them reached it."""
        speed, holds = self.spacing.speed, self.spacing.latency + 2 * self.spacing.period
        self._lapsing, self._time = np.maximum(self._lapsing - speed * (now - self._time), 0), now
        while self._recent and now > self._recent[0][0] + holds:
            given, _, room = self._recent.popleft()
            self._lapsing = np.maximum(self._lapsing, room.distance - speed * (now - given - holds))
        claimed = self._lapsing
        for given, _, room in self._recent:
            # What was a sideways move when the room was given is partly an advance if the line has turned since.
            claimed = np.maximum(claimed, room.distance + speed * (given + holds - now) * norm(normal - room.normal))
        return claimed


class Brake:
    """One robot's guard. It counts the commands that no pose shows yet against its room."""

    def __init__(self, spacing: Spacing) -> None:
        self.spacing = spacing
        self._room: Room | None = None
        self._given = -math.inf
        self._commands: deque[tuple[float, np.ndarray]] = deque(maxlen=1000)

    def give(self, now: float, room: Room) -> None:
        """Take a new room."""
        self._room, self._given = room, now

    def limit(self, now: float, pose: np.ndarray, command: np.ndarray, age: float = 0.0) -> np.ndarray:
        """Return what is safe of a `(..., 2)` command, at a `(..., 3)` pose that came `age` seconds ago.

        Every command for the wheels must pass through here. Until it has a room, a robot only turns.
        """
        command = command.clip((-self.spacing.speed, -math.inf), (self.spacing.speed, math.inf))
        safe = self._within(self._room, now, pose, command, age) if self._room else command * (0, 1)
        if not self._commands or (safe != self._commands[-1][1]).any():
            self._commands.append((now, safe))
        return safe

    def _within(self, room: Room, now: float, pose: np.ndarray, command: np.ndarray, age: float) -> np.ndarray:
        spacing, position, waited = self.spacing, pose[..., :2], now - self._given
        lapsed, walled = spacing.lapsed(waited), walls(position, spacing.half_side)
        lines = HalfPlanes(room.normal, (room.normal * position[..., None, :]).sum(axis=-1) + room.distance - lapsed)
        lines = lines.joined(walled)
        unseen = spacing.latency + max(room.age + min(waited, spacing.period), age)
        forwards, backwards, turned = self._driven(now, now - unseen)
        # While a room grows old, the robots may circle each other. Walls stay where they are.
        circled = np.concatenate([0 * room.distance + lapsed / min(spacing.radii), 0 * walled.normal[..., 0]], -1)
        swing = turned + circled
        used = sum(advance(lines.normal, pose[..., 2:], distance, swing) for distance in (forwards, backwards))
        return guard(pose, command, lines.narrowed(used), spacing.period + JITTER * spacing.latency, swing)

    def _driven(self, now: float, since: float) -> list[np.ndarray]:
        """Return the metres forwards, the (negative) metres backwards and the radians either way since a time."""
        forwards, backwards, turned = np.zeros((3, 1))
        for began, command in reversed(self._commands):
            moved, now = command * (now - max(began, since)), began
            forwards, backwards = forwards + np.maximum(moved[..., :1], 0), backwards + np.minimum(moved[..., :1], 0)
            turned = turned + abs(moved[..., 1:])
            if began <= since:
                break
        return [forwards, backwards, turned]
