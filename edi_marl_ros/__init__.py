"""Robot teams that talk only when it matters."""

from edi_marl_ros.errors import UserError
from edi_marl_ros.game.rewards import reward
from edi_marl_ros.game.rules import Game
from edi_marl_ros.play.evaluate import Trial, evaluate
from edi_marl_ros.team.link import Link
from edi_marl_ros.team.mind import Mind
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.model_file import load, save
from edi_marl_ros.team.network import Network
from edi_marl_ros.team.robot import Message, Robot
from edi_marl_ros.team.triggers import trigger

__all__ = [
    "Game",
    "Link",
    "Message",
    "Mind",
    "Model",
    "Network",
    "Robot",
    "Trial",
    "UserError",
    "evaluate",
    "load",
    "reward",
    "save",
    "trigger",
]
