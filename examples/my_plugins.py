"""A reward and a trigger of one's own. Name this file in EDI_MARL_PLUGINS, and use them by their names."""

import edi_marl_ros as edi
from edi_marl_ros.arrays import Array, norm
from edi_marl_ros.game.rewards import chase
from edi_marl_ros.team.triggers import Cue


@edi.reward
def stay_central(position: Array) -> Array:
    """Chase, but keep near the centre. `position` is `(..., robot, 2)` with the prey last, in NumPy or torch."""
    return chase(position) - 0.5 * norm(position[..., :-1, :])


@edi.trigger
def near_prey(cue: Cue, metres: Array) -> Array:
    """Send every fourth step while the prey is this near."""
    return (norm(cue.view.senses.prey) < metres) & (cue.age >= 4)
