"""Batches of solid robots behind the real guard, with poses and commands that are late, noisy and sometimes lost."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from edi_marl_ros.arrays import norm
from edi_marl_ros.motion.drive import direction
from edi_marl_ros.motion.spacing import Brake, Marshal, Room


@dataclass(frozen=True)
class Faults:
    """In seconds, metres and radians. Each robot's delays wander between half of these and all of them."""

    pose_age: float = 0.03
    command_lag: float = 0.06
    loss: float = 0.02
    """The share of poses and of rooms that are lost."""
    noise: tuple = (0.0003, 0.0003, 0.005)
    slip: float = 0.05


class Floor:
    """Robots at `(world, robot, 3)` poses, in real metres. Without `guarded` they pass through each other."""

    def __init__(self, spacing, pose, faults, seed=0, guarded=True):
        self.spacing, self.faults, self.guarded, self.random = spacing, faults, guarded, np.random.default_rng(seed)
        self.time, self.pose, self.seen = 0.0, pose, pose.copy()
        self.marshal, self.brakes = Marshal(spacing), [Brake(spacing) for _ in spacing.radii]
        self.least_gap, self.furthest = np.full(len(pose), math.inf), 0.0
        self._pairs = np.triu_indices(len(spacing.radii), 1)
        self._arrived, self._due = np.zeros(len(spacing.radii)), 0.0
        self._poses = deque([(-1.0, pose), (0.0, pose)], maxlen=100)
        self._commands = [deque([(-1.0, 0 * pose[:, 0, :2])]) for _ in spacing.radii]

    def drive(self, command, seconds):
        """Ask for `(world, robot, 2)` commands for some time. The guard acts on them at each new pose."""
        end = self.time + seconds
        while self.time < end - 1e-9:
            if self.time >= self._due - 1e-9:
                self._due += self.spacing.period
                self._measure()
            for seat, (brake, queue) in enumerate(zip(self.brakes, self._commands, strict=True)):
                wanted, age = command[:, seat], self.time - self._arrived[seat]
                safe = brake.limit(self.time, self.seen[:, seat], wanted, age) if self.guarded else wanted
                queue.append((max(self.time + self._wander(self.faults.command_lag), queue[-1][0]), safe))
            self._roll(min(end, self._due))

    def _wander(self, longest):
        return longest * self.random.uniform(0.5, 1)

    def _measure(self):
        heard = self.random.random((2, len(self.brakes))) >= self.faults.loss
        for seat in np.flatnonzero(heard[0]):
            taken = self.time - self._wander(self.faults.pose_age)
            index = max(k for k, (time, _) in enumerate(self._poses) if time < taken)
            (t0, before), (t1, after) = self._poses[index], self._poses[index + 1]
            true = before[:, seat] + (after[:, seat] - before[:, seat]) * (taken - t0) / (t1 - t0)
            self.seen[:, seat] = true + self.random.standard_normal(true.shape) * self.faults.noise
            self._arrived[seat] = self.time
        if self.guarded:
            normal, distance, _ = self.marshal.share(self.time, self.seen[..., :2].copy())
            for seat in np.flatnonzero(heard[1]):
                room = Room(normal[:, seat], distance[:, seat], self.time - self._arrived[seat])
                self.brakes[seat].give(self.time, room)

    def _roll(self, end):
        """Follow exact arcs, and look for contacts whenever a robot's wheels change."""
        grip = 1 - self.faults.slip * self.random.random((*self.pose.shape[:2], 2))
        while self.time < end:
            for queue in self._commands:
                while len(queue) > 1 and queue[1][0] <= self.time:
                    queue.popleft()
            until = min([end, *(queue[1][0] for queue in self._commands if len(queue) > 1)])
            moved = np.stack([queue[0][1] for queue in self._commands], 1) * grip * (until - self.time)
            chord = moved[..., :1] * np.sinc(moved[..., 1:] / math.tau)
            step = np.dstack([chord * direction(self.pose[..., 2] + moved[..., 1] / 2), moved[..., 1]])
            self.time, self.pose = until, self.pose + step
            self._poses.append((until, self.pose))
            one, other = self._pairs
            radii = np.array(self.spacing.radii)
            gaps = norm(self.pose[:, one, :2] - self.pose[:, other, :2]) - radii[one] - radii[other]
            self.least_gap = np.minimum(self.least_gap, gaps.min(axis=1))
            self.furthest = max(self.furthest, abs(self.pose[..., :2]).max())
