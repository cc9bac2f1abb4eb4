"""Six robots drive from goal to goal in a 4 m square, and avoid each other by ORCA (the package `pyrvo`)."""

import numpy as np
import pyrvo
from floor import Floor, distances

SECONDS, SPEED, BODY, MARGIN = 0.25, 1.0, 0.25, 0.05


class Orca(Floor):
    """A robot earns the metres by which it nears its goal, and loses 1 for each robot that it touches in a step."""

    count, steps, shared, estimator = 6, 40, 4, f"velocity:{SECONDS}"

    def begin(self, rng: np.random.Generator) -> None:
        """Start at rest, roughly evenly around a circle."""
        angle = np.arange(self.count) * 2 * np.pi / self.count + rng.uniform(-0.2, 0.2, self.count)
        self.position, self.velocity = 2 * np.column_stack([np.cos(angle), np.sin(angle)]), np.zeros((self.count, 2))
        self.goals, self.reached = rng.uniform(-2, 2, (self.count, self.steps + 1, 2)), np.zeros(self.count, int)

    def move(self, actions: np.ndarray) -> tuple[np.ndarray, bool]:
        """Drive at the chosen velocities."""
        way = self._way()
        self.velocity, self.position = actions, self.position + SECONDS * actions
        left = np.hypot(*self._way().T)
        self.reached += left < 0.3
        return np.hypot(*way.T) - left - (distances(self.position, self.position) < 2 * BODY).sum(1) + 1, False

    def own(self) -> np.ndarray:
        """Return position, velocity and the way to the goal."""
        return np.hstack([self.position, self.velocity, self._way()])

    def _way(self) -> np.ndarray:
        return self.goals[range(self.count), self.reached] - self.position


def policy(agent: int, observation: np.ndarray) -> np.ndarray:
    """Return the velocity that ORCA gives this robot among its believed neighbours, with a horizon of 2 s."""
    simulator = pyrvo.RVOSimulator(SECONDS, 3.0, Orca.count, 2.0, 2.0, BODY + MARGIN, SPEED)
    for x, y, *velocity in Orca.team(observation).tolist():
        simulator.set_agent_velocity(simulator.add_agent((x, y)), velocity)
    way = observation[4:6]
    simulator.set_agent_pref_velocity(agent, (way / max(np.hypot(*way) / SPEED, SECONDS)).tolist())
    simulator.do_step()
    velocity = simulator.get_agent_velocity(agent)
    return np.array([velocity.x, velocity.y])
