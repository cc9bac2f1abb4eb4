"""Making a game into an environment for other people's learners. PettingZoo and Gymnasium load only when used."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from edi_marl_ros.comm.belief import Estimator
from edi_marl_ros.comm.link import Link
from edi_marl_ros.comm.triggers import Trigger
from edi_marl_ros.game.rules import Game
from edi_marl_ros.play.worlds import Worlds
from edi_marl_ros.team.mind import Mind
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.model_file import load
from edi_marl_ros.team.network import Network
from edi_marl_ros.team.observation import default_layout

if TYPE_CHECKING:
    from edi_marl_ros.play.parallel import GameEnv
    from edi_marl_ros.play.vector import GameVectorEnv


def parallel_env(
    model: Model | str | Path | None = None,
    trigger: str | None = None,
    link: Link | None = None,
    layout: tuple[str, ...] = (),
    render_mode: str | None = None,
    estimator: str | None = None,
    **game: Any,
) -> "GameEnv":
    """Return a game as a PettingZoo `ParallelEnv`.

    Args:
        model: A model, or its name, from which to take the game, the observations, the estimator and the trigger.
        trigger: Such as `delta:0.3`. Without a model, robots send at every step by default.
        link: The radio; by default a perfect one.
        layout: The features of an observation, if there is no model; by default the task's.
        render_mode: `rgb_array`, for `render`.
        estimator: How silent teammates are predicted, such as `line`. By default it is the model's, or else `hold`.
        **game: Arguments of `Game`, such as `task` and `robots`.
    """
    from edi_marl_ros.play.parallel import GameEnv

    rules, mind = _game_and_mind(model, trigger, layout, estimator, game)
    return GameEnv(Worlds(rules, mind, link or Link()), render_mode)


def vector_env(
    model: Model | str | Path | None = None,
    *,
    worlds: int,
    prey: Model | str | Path | None = None,
    trigger: str | None = None,
    link: Link | None = None,
    layout: tuple[str, ...] = (),
    estimator: str | None = None,
    **game: Any,
) -> "GameVectorEnv":
    """Return many worlds of a game as a Gymnasium `VectorEnv` in float32, with one row for each robot of each world.

    Args:
        model: A model, or its name, from which to take the game, the observations, the estimator and the trigger.
        worlds: How many episodes are played at once.
        prey: A model whose opponent plays, so that only the team has rows. Without it, you play the opponent too.
        trigger: Such as `delta:0.3`. Without a model, robots send at every step by default.
        link: The radio; by default a perfect one.
        layout: The features of an observation, if there is no model; by default the task's.
        estimator: How silent teammates are predicted, such as `line`. By default it is the model's, or else `hold`.
        **game: Arguments of `Game`, such as `task` and `robots`.
    """
    from edi_marl_ros.play.vector import GameVectorEnv

    rules, mind = _game_and_mind(model, trigger, layout, estimator, game)
    opponent = None if prey is None else _opened(prey).opponent_for(rules).map(lambda array: array.astype(np.float32))
    return GameVectorEnv(Worlds(rules, mind, link or Link(), worlds, np.float32), opponent)


def _game_and_mind(
    model: Model | str | Path | None, trigger: str | None, layout: tuple[str, ...], estimator: str | None, game: Any
) -> tuple[Game, Mind]:
    if model is not None:
        model = _opened(model).playing(**game).using(trigger, None, estimator)
        return model.game, model.mind
    rules = Game(**game)
    mind = Mind(Network((), ()), tuple(layout) or default_layout(rules), Trigger.parse(trigger or "always"))
    mind = replace(mind, estimator=Estimator.parse(estimator or "hold"))
    mind.estimator.check(rules.shapes.message)
    return rules, mind


def _opened(model: Model | str | Path) -> Model:
    return model if isinstance(model, Model) else load(model)
