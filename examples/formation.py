"""A second task: a ring of robots crosses a field of obstacles. Only `robot_0` knows where the ring is to go.

export EDI_MARL_PLUGINS=$PWD/examples/formation.py
edi-marl train formation --out runs/formation
"""

import math
from typing import ClassVar

import edi_marl_ros as edi
from edi_marl_ros.arrays import Array, cast, constant, library, nearest, norm

RING, OBSTACLE, CLEARANCE = 0.2, 0.1, 0.05
"""Radii in metres, and the room that a robot's centre should leave round an obstacle."""


@edi.task
class Formation(edi.Task):
    """The others can only follow the leader's messages, which say where it is and where it wants to go."""

    robots: int = 4
    steps: int = 40
    obstacles: int = 3

    kinds: ClassVar = {"goal": "point", "obstacles": "point", "slot": "vector", "course": "vector", "leads": "scalar"}
    drawn_radii: ClassVar = {"obstacles": OBSTACLE}
    carry_over: ClassVar = {"distance_left": 0.0}

    def reset(self, draws: edi.Draws) -> dict:
        """Put the ring on the left, its goal on the right, and the obstacles between them."""
        start, goal = draws.points(1, 0.6), draws.points(1, 0.6)
        upright, right = constant((0.0, 1.0), start), constant((0.7, 0.0), start)
        return {
            "position": start * upright - right + self.slots(start),
            "goal": goal * upright + right,
            "obstacles": draws.points(self.obstacles) * constant((0.3, 0.8), start),
        }

    def sense(self, state: edi.State) -> dict:
        """Show each robot its place in the ring and the two nearest obstacles, and the leader its way to the goal."""
        slot = self.slots(state.position) + 0 * state.position
        leads = constant(((1.0,),) + ((0.0,),) * (self.robots - 1), slot) + 0 * slot[..., :1]
        course = leads * (state.goal + slot - state.position)
        return {
            "slot": slot,
            "leads": leads,
            "course": course,
            "obstacles": nearest(state.obstacles, state.position, 2),
        }

    def payload(self, senses: edi.Fields) -> dict:
        """Send the place in the ring and the course too."""
        return {"slot": senses.slot, "course": senses.course}

    def reward(self, before: edi.State, after: edi.State) -> Array:
        """Charge each robot for its way left, for bending the ring, and for being too near an obstacle."""
        way_left = norm(after.goal + self.slots(after.goal) - after.position)
        return -0.5 * way_left - self.errors(after) - 10 * intrusions(after)

    def metrics(self, before: edi.State, after: edi.State) -> dict:
        """Return the mean error of the ring, the steps that a robot spends in an obstacle, and how far off it ends."""
        left = norm(after.position.mean(axis=-2) - after.goal[..., 0, :])
        inside = cast(intrusions(after) > CLEARANCE, left)
        return {"ring_error": self.errors(after) / self.steps, "hits": inside, "distance_left": left}

    def slots(self, like: Array) -> Array:
        """Return each robot's place relative to the ring's centre."""
        angles = (math.tau * seat / self.robots for seat in range(self.robots))
        return constant(tuple((RING * math.cos(angle), RING * math.sin(angle)) for angle in angles), like)

    def errors(self, state: edi.State) -> Array:
        """Return how far each robot is from its place in the ring."""
        return norm(state.position - state.position.mean(axis=-2, keepdims=True) - self.slots(state.position))


def intrusions(state: edi.State) -> Array:
    """Return by how many metres each robot is too near its nearest obstacle."""
    distance = norm(nearest(state.obstacles, state.position, 1)[..., 0, :] - state.position)
    return library(distance).clip(OBSTACLE + CLEARANCE - distance, 0.0, None)
