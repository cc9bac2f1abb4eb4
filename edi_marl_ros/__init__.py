"""Robot teams that talk only when it matters."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edi_marl_ros import config
from edi_marl_ros.comm.poses import PoseReceiver, PoseSender
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.rewards import reward
from edi_marl_ros.game.rules import Game
from edi_marl_ros.play.evaluate import Trial, evaluate
from edi_marl_ros.sparse.talker import Talker
from edi_marl_ros.sparse.trigger import FittedTrigger, load_trigger
from edi_marl_ros.team.link import Link
from edi_marl_ros.team.mind import Mind
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.model_file import load, save
from edi_marl_ros.team.network import Network
from edi_marl_ros.team.observation import THESIS_LAYOUT
from edi_marl_ros.team.robot import Message, Robot
from edi_marl_ros.team.triggers import Trigger, trigger

if TYPE_CHECKING:
    from edi_marl_ros.play.parallel import TagEnv
    from edi_marl_ros.sparse.curve import trigger_curve as trigger_curve
    from edi_marl_ros.sparse.env import SparseEnv as SparseEnv
    from edi_marl_ros.sparse.fit import fit_trigger as fit_trigger

__all__ = [
    "FittedTrigger",
    "Game",
    "Link",
    "Message",
    "Mind",
    "Model",
    "Network",
    "PoseReceiver",
    "PoseSender",
    "Robot",
    "Talker",
    "Trial",
    "UserError",
    "evaluate",
    "load",
    "load_trigger",
    "parallel_env",
    "reward",
    "save",
    "trigger",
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
    layout: tuple[str, ...] = THESIS_LAYOUT,
    render_mode: str | None = None,
    **game: Any,
) -> "TagEnv":
    """Return the game as a PettingZoo `ParallelEnv`. Further keywords are those of `Game`.

    Given a model, its game, layout and trigger are the defaults, and the `learned` trigger is available.
    """
    from edi_marl_ros.play.parallel import TagEnv

    if model is None:
        rules, mind = config.override(Game(), game), Mind(Network((), ()), layout, Trigger.parse(trigger or "always"))
    else:
        model = (model if isinstance(model, Model) else load(model)).playing(**game).using(trigger)
        rules, mind = model.game, model.mind
    return TagEnv(rules, mind, link or Link(), render_mode)
