"""The original method (Algorithms 4 and 5) on a grid, where Q is a table and the bound of Eq. 4-2 is exact.

Two predators win by both standing next to a prey that moves at random. A state is the three robots' cells.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

import numpy as np

from edi_marl_ros.settings import Range, Settings
from edi_marl_ros.study.tables import Row

ZETAS = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3)
MOVES = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])
JOINT_MOVES = np.array([(*first, *second) for first in MOVES for second in MOVES])
OWN = np.array([[1, 1, 0, 0, 1, 1], [0, 0, 1, 1, 1, 1]], bool)
"""The coordinates that each predator sees and can send: its own and the prey's."""

Rule = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Given the shared belief `(episode, 6)` and that belief with one predator's news put in: does it send?"""


@dataclass(frozen=True)
class Grid(Settings):
    """The game and how its Q-table is found. States are `(..., 6)` coordinates, the prey's last."""

    size: Annotated[int, Range(3, 8)] = 6
    discount: Annotated[float, Range(0.5, 0.99)] = 0.9
    solver: Literal["value_iteration", "q_learning", "sarsa"] = "value_iteration"
    samples: Annotated[int, Range(1, 10**9)] = 20_000_000
    """Transitions for Q-learning or SARSA."""

    @cached_property
    def states(self) -> np.ndarray:
        """Every state, in the order of a table's rows."""
        return np.indices((self.size,) * 6).reshape(6, -1).T

    def row(self, state: np.ndarray) -> np.ndarray:
        """Return the states' rows in a table."""
        return state @ self.size ** np.arange(5, -1, -1)

    def step(self, state: np.ndarray, action: np.ndarray | int, prey_move: np.ndarray | int) -> np.ndarray:
        """Return the next state. Its reward is 1 if it is `caught`, which ends the episode."""
        moved = np.concatenate([state[..., :4] + JOINT_MOVES[action], state[..., 4:] + MOVES[prey_move]], -1)
        return moved.clip(0, self.size - 1)

    def solve(self, rng: np.random.Generator) -> np.ndarray:
        """Return Q as `(state, joint action)`; zero once the prey is caught."""
        return self._iterate() if self.solver == "value_iteration" else self._learn(rng)

    def _iterate(self) -> np.ndarray:
        over, q = caught(self.states), np.zeros((len(self.states), len(JOINT_MOVES)))
        chased = np.stack([self.row(self.step(self.states, action, 0)) for action in range(len(JOINT_MOVES))], 1)
        fled = np.stack([self.row(self.step(self.states, 0, move)) for move in range(len(MOVES))], 1)
        while True:
            better = np.where(over, 1.0, self.discount * q.max(1))[fled].mean(1)[chased] * ~over[:, None]
            if abs(better - q).max() < 1e-10:
                return better
            q = better

    def _learn(self, rng: np.random.Generator, batch: int = 10_000) -> np.ndarray:
        """Learn from exploring starts. SARSA bootstraps from an ε-greedy action, with ε falling to zero."""
        live, q = self.states[~caught(self.states)], np.zeros((len(self.states), len(JOINT_MOVES)))
        visits = np.zeros_like(q)
        for done in range(0, self.samples, batch):
            state, action = live[rng.integers(len(live), size=batch)], rng.integers(len(JOINT_MOVES), size=batch)
            after = self.step(state, action, rng.integers(len(MOVES), size=batch))
            follows = q[self.row(after)].argmax(1)
            if self.solver == "sarsa":
                exploring = rng.random(batch) < 0.2 * (1 - done / self.samples)
                follows = np.where(exploring, rng.integers(len(JOINT_MOVES), size=batch), follows)
            target = np.where(caught(after), 1.0, self.discount * q[self.row(after), follows])
            entry = self.row(state), action
            visits[entry] += 1
            q[entry] += (target - q[entry]) / visits[entry] ** 0.6
        return q


def caught(state: np.ndarray) -> np.ndarray:
    """Return whether both predators are next to the prey."""
    return (abs(state[..., :4] - state[..., [4, 5, 4, 5]]) <= 1).all(-1)


def radii(grid: Grid, q: np.ndarray, zeta: float) -> np.ndarray:
    """Algorithm 4: each state's Γ, the largest cube in which its best action loses at most ζ."""
    from scipy.ndimage import distance_transform_cdt

    radius, costly = np.zeros(len(q), int), q < q.max(1, keepdims=True) - zeta
    for action in np.unique(best := q.argmax(1)):
        distance = distance_transform_cdt(~costly[:, action].reshape((grid.size,) * 6), "chessboard").ravel()
        radius[best == action] = np.where(distance < 0, grid.size - 1, distance - 1)[best == action]
    return radius


def fitted_radii(grid: Grid, exact: np.ndarray, rng: np.random.Generator, nu: float = 0.1) -> np.ndarray:
    """Estimate Γ by support vector regression on sampled states, less the half-width of its tube."""
    from sklearn.svm import NuSVR

    inputs = (grid.states - grid.states.mean(0)) / grid.states.std(0)
    sample = rng.choice(len(inputs), min(len(inputs), 1000), replace=False)
    estimate = NuSVR(nu=nu, C=10.0).fit(inputs[sample], exact[sample]).predict(inputs)
    return (estimate - np.quantile(abs(estimate - exact)[sample], 1 - nu)).clip(0)


def radius_rule(grid: Grid, radius: np.ndarray) -> Rule:
    """Algorithm 5: send on leaving the belief's cube."""
    return lambda belief, news: abs(news - belief).max(-1) > radius[grid.row(belief)]


def zeta_rule(grid: Grid, q: np.ndarray, zeta: float) -> Rule:
    """Algorithm 7 with exact labels: send when the belief's action loses more than ζ, for all the sender knows."""
    best, value = q.argmax(1), q.max(1)
    return lambda belief, news: value[grid.row(news)] - q[grid.row(news), best[grid.row(belief)]] > zeta


def play(grid: Grid, q: np.ndarray, rule: Rule, episodes: int, seed: int, steps: int = 60) -> dict[str, float]:
    """Return the mean discounted return, the mean V of the starts, messages a step, and the worst loss in Q.

    A message changes the belief and so its Γ. The other predator therefore checks again, which the bound needs.
    """
    rng, live = np.random.default_rng(seed), grid.states[~caught(grid.states)]
    state = live[rng.integers(len(live), size=episodes)]
    belief, playing, best, value = state.copy(), np.ones(episodes, bool), q.argmax(1), q.max(1)
    optimal, gain, messages, played, worst = value[grid.row(state)].mean(), 0.0, 0, 0, 0.0
    for step in range(steps):
        sent = np.zeros((2, episodes), bool)
        for seat in (0, 1, 0, 1):
            news = np.where(OWN[seat], state, belief)
            sent[seat] |= (sends := rule(belief, news))
            belief = np.where(sends[:, None], news, belief)
        action = best[grid.row(belief)]
        worst = max(worst, ((value[grid.row(state)] - q[grid.row(state), action]) * playing).max())
        messages, played = messages + int(sent[:, playing].sum()), played + int(playing.sum())
        state = grid.step(state, action, rng.integers(len(MOVES), size=episodes))
        gain += grid.discount**step * (playing & caught(state)).mean()
        playing &= ~caught(state)
    return {"return": gain, "optimal": float(optimal), "messages_a_step": messages / played, "worst_loss": float(worst)}


def compare(grid: Grid, episodes: int = 4000) -> list[Row]:
    """Play Γ, its regression and ζ at each tolerance, on the same episodes."""
    rng = np.random.default_rng(0)
    q, rows = grid.solve(rng), []
    for zeta in ZETAS:
        exact = radii(grid, q, zeta)
        rules = {
            "Γ, exact": radius_rule(grid, exact),
            "Γ, by SVR": radius_rule(grid, fitted_radii(grid, exact, rng)),
            "ζ": zeta_rule(grid, q, zeta),
        }
        for name, rule in rules.items():
            bound = {"trigger": name, "zeta": zeta, "bound": zeta / (1 - grid.discount)}
            rows.append(bound | play(grid, q, rule, episodes, seed=0))
    return rows
