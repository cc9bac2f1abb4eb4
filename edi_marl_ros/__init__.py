"""Robot teams that talk only when it matters."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from edi_marl_ros.comm.belief import Estimator
from edi_marl_ros.comm.link import Link
from edi_marl_ros.comm.message import Message
from edi_marl_ros.comm.poses import PoseReceiver, PoseSender
from edi_marl_ros.comm.triggers import Trigger, trigger
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.rewards import reward
from edi_marl_ros.game.rules import Game
from edi_marl_ros.game.state import Draws, Fields, State
from edi_marl_ros.game.task import Group, Task, task
from edi_marl_ros.play.evaluate import Trial, evaluate
from edi_marl_ros.play.worlds import Worlds
from edi_marl_ros.sparse.talker import Talker
from edi_marl_ros.sparse.trigger import FittedTrigger, load_trigger
from edi_marl_ros.team.mind import Mind
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.model_file import load, save
from edi_marl_ros.team.network import Network
from edi_marl_ros.team.observation import default_layout
from edi_marl_ros.team.policy import policy, towards
from edi_marl_ros.team.robot import Robot
from edi_marl_ros.team.view import View

if TYPE_CHECKING:
    from edi_marl_ros.play.parallel import GameEnv
    from edi_marl_ros.play.vector import GameVectorEnv
    from edi_marl_ros.sparse.curve import trigger_curve as trigger_curve
    from edi_marl_ros.sparse.env import SparseEnv as SparseEnv
    from edi_marl_ros.sparse.fit import fit_trigger as fit_trigger

__all__ = [
    "Draws",
    "Fields",
    "FittedTrigger",
    "Game",
    "Group",
    "Link",
    "Message",
    "Mind",
    "Model",
    "Network",
    "PoseReceiver",
    "PoseSender",
    "Robot",
    "State",
    "Talker",
    "Task",
    "Trial",
    "UserError",
    "View",
    "evaluate",
    "load",
    "load_trigger",
    "parallel_env",
    "policy",
    "reward",
    "save",
    "task",
    "towards",
    "trigger",
    "vector_env",
]
_NEED_PETTINGZOO = {"SparseEnv": "env", "fit_trigger": "fit", "trigger_curve": "curve"}


def __getattr__(name: str) -> Any:
    """Import what needs PettingZoo only when it is asked for."""
    if name not in _NEED_PETTINGZOO:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.sparse.{_NEED_PETTINGZOO[name]}"), name)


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
        model: Lends its game, layout, estimator and trigger, which may be `learned`.
        trigger: Such as `delta:0.3`. Without a model, robots send at every step by default.
        link: The radio; by default a perfect one.
        layout: The features of an observation, if there is no model; by default the task's.
        render_mode: `rgb_array`, for `render`.
        estimator: `hold`, `line`, `velocity:SECONDS_A_STEP` or `goal:METRES_A_STEP`.
        **game: Those of `Game`, such as `task` and `robots`.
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
        model: Lends its game, layout, estimator and trigger, which may be `learned`.
        worlds: How many episodes are played at once.
        prey: A model whose opponent plays, so that only the team has rows. Without it, you play the opponent too.
        trigger: Such as `delta:0.3`. Without a model, robots send at every step by default.
        link: The radio; by default a perfect one.
        layout: The features of an observation, if there is no model; by default the task's.
        estimator: `hold`, `line`, `velocity:SECONDS_A_STEP` or `goal:METRES_A_STEP`.
        **game: Those of `Game`, such as `task` and `robots`.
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
