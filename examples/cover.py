"""A task of one's own: N robots cover N landmarks, which now and then jump to another place.

export EDI_MARL_PLUGINS=$PWD/examples/cover.py
edi-marl train cover --out runs/cover
edi-marl fit-trigger assign --out runs/assign.npz
"""

from typing import ClassVar

import numpy as np

import edi_marl_ros as edi
from edi_marl_ros.arrays import Array, cast, library, nearest, norm


@edi.task
class Cover(edi.Task):
    """Each robot sees the landmarks near it, but needs messages to know which of them its teammates have taken."""

    robots: int = 4
    steps: int = 60
    jump: float = 0.04
    """The chance that a landmark jumps in a step."""

    kinds: ClassVar = {"landmarks": "point"}
    symmetries = 8

    def reset(self, draws: edi.Draws) -> dict:
        """Scatter the landmarks. The robots start anywhere."""
        return {"landmarks": draws.points(self.robots, within=0.9)}

    def advance(self, state: edi.State, draws: edi.Draws) -> dict:
        """Move some landmarks."""
        jumps, elsewhere = draws.uniform(self.robots, 1) < self.jump, draws.points(self.robots, within=0.9)
        return {"landmarks": library(elsewhere).where(jumps, elsewhere, state.landmarks)}

    def sense(self, state: edi.State) -> dict:
        """Show each robot its four nearest landmarks, however large the team."""
        return {"landmarks": nearest(state.landmarks, state.position, 4)}

    def reward(self, before: edi.State, after: edi.State) -> Array:
        """Pay all robots alike for being near every landmark."""
        return -gaps(after).mean(axis=-1, keepdims=True)

    def metrics(self, before: edi.State, after: edi.State) -> dict:
        """Return the share of the landmarks that have a robot within 10 cm, averaged over the episode."""
        gap = gaps(after)
        return {"covered": cast(gap < 0.1, gap).mean(axis=-1) / self.steps}


def gaps(state: edi.State) -> Array:
    """Return each landmark's distance to the nearest robot."""
    distance = norm(state.landmarks[..., :, None, :] - state.position[..., None, :, :])
    return library(distance).amin(distance, axis=-1)


@edi.policy
def assign(view: edi.View) -> Array:
    """Pair robots with landmarks, the closest pair first, and drive to the landmark that falls to this robot."""
    landmarks, robots = view.senses.landmarks, np.vstack([view.senses.position, view.teammates.position])
    distance = norm(robots[:, None] - landmarks)
    for _ in landmarks:
        robot, landmark = divmod(distance.argmin(), len(landmarks))
        if robot == 0:
            break
        distance[robot], distance[:, landmark] = np.inf, np.inf
    return edi.towards(view.senses, landmarks[landmark])
