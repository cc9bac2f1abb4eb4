"""The mind and the opponent with which training begins, stacked by seed."""

from collections.abc import Sequence

import torch

from edi_marl_ros.comm.belief import Estimator
from edi_marl_ros.errors import UserError
from edi_marl_ros.learn.recipe import Recipe
from edi_marl_ros.learn.stack import Generators, stacked
from edi_marl_ros.motion.particle import ACTIONS
from edi_marl_ros.team.mind import Mind
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.network import Network
from edi_marl_ros.team.observation import observer
from edi_marl_ros.team.symmetry import Symmetry


def fresh(recipe: Recipe, generators: Generators) -> tuple[Mind, Network | None]:
    """Draw new networks."""
    game, networks, seen = recipe.game, recipe.networks, observer(recipe.game, recipe.layout)
    copies = 1 if networks.shared or seen.item else game.robots
    symmetry = Symmetry.of(recipe.symmetries, seen.axes, seen.anchor)
    actor = generators.network(copies, seen.own, networks.actor, ACTIONS, "softmax", symmetry, seen.item)
    mind = Mind(actor, recipe.layout, estimator=recipe.talking.estimating or Estimator.parse(game.task.estimator))
    if not game.opponent:
        return mind, None
    # An opponent sees its velocity and its position, then an offset for each other robot.
    if seen.item:
        return mind, generators.network(1, 4, networks.prey, ACTIONS, "softmax", item=2)
    axes = ("x", "y") * (1 + len(game.names))
    symmetry = Symmetry.of(recipe.symmetries, axes, anchor=2)
    return mind, generators.network(1, len(axes), networks.prey, ACTIONS, "softmax", symmetry)


def continued(recipe: Recipe, starts: Sequence[Model], device: torch.device) -> tuple[Mind, Network | None]:
    """Take over each seed's networks from a model."""
    game, first = recipe.game, starts[0]
    if first.game.name != game.name:
        raise UserError(f"the model to start from plays {first.game.name}; set game.task")
    if first.is_code and recipe.team_learns:
        raise UserError("the model to start from has a policy in code, which cannot learn; set `learners`")
    try:
        first.playing(**game.settings())
    except UserError as error:
        raise UserError(f"the model to start from does not fit `game`: {error}") from None

    def joined(parts: Sequence[object]) -> Network | None:
        networks = [part for part in parts if isinstance(part, Network)]
        return stacked(networks, device) if networks else None

    actor, zeta = joined([model.mind.actor for model in starts]), joined([model.mind.zeta for model in starts])
    estimator = recipe.talking.estimating or first.mind.estimator
    mind = Mind(actor or first.mind.actor, first.mind.layout, zeta=zeta, estimator=estimator)
    return mind, joined([model.prey for model in starts])
