"""Robot teams that talk only when it matters."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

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
from edi_marl_ros.play.environments import parallel_env, vector_env
from edi_marl_ros.play.evaluate import Trial, evaluate
from edi_marl_ros.sparse.talker import Talker
from edi_marl_ros.sparse.trigger import FittedTrigger, load_trigger
from edi_marl_ros.team.mind import Mind
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.model_file import load, save
from edi_marl_ros.team.network import Network
from edi_marl_ros.team.panel import panel
from edi_marl_ros.team.policy import policy, towards
from edi_marl_ros.team.robot import Robot
from edi_marl_ros.team.view import View

if TYPE_CHECKING:
    from edi_marl_ros.sparse.curve import trigger_curve as trigger_curve
    from edi_marl_ros.sparse.env import SparseEnv as SparseEnv
    from edi_marl_ros.sparse.fit import fit_trigger as fit_trigger

__all__ = [
    "Draws",
    "Estimator",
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
    "Trigger",
    "UserError",
    "View",
    "evaluate",
    "load",
    "load_trigger",
    "panel",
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
