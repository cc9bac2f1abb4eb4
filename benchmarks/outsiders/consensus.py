"""Six robots form a hexagon by the textbook consensus law, each listening to its two neighbours on a ring."""

import numpy as np
from floor import Floor

ANGLES = np.arange(6) * np.pi / 3
SHAPE = 0.5 * np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])


class Consensus(Floor):
    """At each step a robot loses its distance from its place in the hexagon."""

    count, steps, shared, estimator = 6, 40, 2, None

    def begin(self, rng: np.random.Generator) -> None:
        """Start anywhere in a 3 m square."""
        self.position = rng.uniform(-1.5, 1.5, (self.count, 2))

    def move(self, actions: np.ndarray) -> tuple[np.ndarray, bool]:
        """Drive at the chosen velocities for 0.15 s."""
        self.position = self.position + 0.15 * actions
        centres = self.position - SHAPE
        return -np.hypot(*(centres - centres.mean(0)).T), False

    def own(self) -> np.ndarray:
        """Return the positions."""
        return self.position


def policy(agent: int, observation: np.ndarray) -> np.ndarray:
    """Head for where the two neighbours imply that this robot should be, at up to 1 m/s."""
    centres = Consensus.team(observation) - SHAPE
    velocity = centres[agent - 1] + centres[(agent + 1) % Consensus.count] - 2 * centres[agent]
    return velocity / max(np.hypot(*velocity), 1)
