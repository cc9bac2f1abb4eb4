"""A game under a lab's own names for its robots."""

from collections.abc import Sequence

from edi_marl_ros.errors import UserError, check_once
from edi_marl_ros.game.rules import Game


def named(game: Game, names: Sequence[str]) -> Game:
    """Return an equal game whose robots have these names, in the order of `game.names`."""
    if len(names) != len(game.names):
        raise UserError(f"names must hold one name for each of {len(game.names)} robots, not {len(names)}")
    check_once(names)
    renamed, own = Game(task=game.task), dict(zip(game.names, names, strict=True))
    renamed.names, renamed.opponent = list(names), game.opponent and own[game.opponent]
    renamed.team, renamed.scripted = [own[name] for name in game.team], [own[name] for name in game.scripted]
    return renamed
