"""Inputs for a team that sees several places: who is likely to go where, and whether that hangs on a message.

Agents are paired with places so that the squared distances are least. The team need not choose in this way. These are
inputs like any others, and the networks learn whether they help.
"""

from functools import cache
from itertools import permutations

import numpy as np

MAX_PLACES = 6
"""Every pairing is tried, and six places make 720."""
PROGRESS = np.array([0.35, 0.7, 1.0])
"""The shares of its way that a silent teammate may have covered."""
TINY = 1e-9


def pairing(places: np.ndarray, apart: np.ndarray, error: np.ndarray, motion: np.ndarray) -> tuple[list, list, list]:
    """Return inputs `(...)` of the sender, inputs `(..., teammate)` of each pair, and two ways to the paired places.

    All arguments are points of the plane as complex numbers, measured from the sender.

    Args:
        places: `(..., place)`, at least one for each agent.
        apart: Where it believes its teammates to be, `(..., teammate)`.
        error: From where they believe it to be to where it is, `(..., 1)`.
        motion: Its last step, `(..., 1)`.
    """
    # The first axis holds the team as the teammates would see it with a message, and without one.
    team = np.stack([np.concatenate([own, apart], -1) for own in (0 * error, -error)])
    distances = abs(team[..., None] - places[..., None, :]) ** 2
    members, holding = _pairings(*distances.shape[-2:])
    totals = distances.reshape(-1, len(members)) @ members
    least = totals[:, holding].min(-1).reshape(distances.shape)  # The least total if this agent takes this place.
    chosen = least.argmin(-1)
    told, untold = np.take_along_axis(places[None], chosen, -1)
    own, way, between = told[..., :1], told[..., 1:] - apart, told[..., 1:] - told[..., :1]

    # By how much a teammate's place stays its best one, as it drives there unheard.
    ahead = apart + np.multiply.outer(PROGRESS, way)
    least = (least - distances)[:, None, ..., 1:, :] + abs(ahead[..., None] - places[..., None, :]) ** 2
    kept = chosen[0, ..., 1:, None] == np.arange(places.shape[-1])
    margins = np.where(kept, np.inf, least).min(-1) - (least * kept).sum(-1)
    margins = np.tanh(1.5 * margins / (places.var(-1, keepdims=True) + TINY))

    along = between.conj() / (abs(between) + TINY)
    of_sender = [(told != untold).any(-1), *abs(np.array([own, untold[..., :1], own - untold[..., :1]])[..., 0])]
    of_pair = [abs(between), abs(way), abs(told - untold)[..., 1:], *margins[0], *margins[1]]
    of_pair += [(vector * along).real for vector in (apart, error, apart + error, way, motion, apart + error + way)]
    return of_sender, of_pair, [own, way]


@cache
def _pairings(agents: int, places: int) -> tuple[np.ndarray, np.ndarray]:
    """Return which `(agent and place, pairing)` belong together, and for each agent and place the pairings' numbers."""
    members = np.eye(places)[np.array([*permutations(range(places), agents)])].reshape(-1, agents * places).T
    return members, np.array([np.flatnonzero(row) for row in members])
