"""Options and output that several commands share."""

import inspect
import json
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from edi_marl_ros import config
from edi_marl_ros.comm.belief import ESTIMATORS
from edi_marl_ros.comm.link import Link
from edi_marl_ros.comm.triggers import BARE, LIMITS, trigger
from edi_marl_ros.errors import UserError, check_once
from edi_marl_ros.game.rules import Game
from edi_marl_ros.game.task import Environment
from edi_marl_ros.play.score import figures
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.model_file import load

MODEL = "a shipped name such as tag, a model file, a run folder or a policy's name"


def path(text: str) -> Path:
    """Read a path. A shell leaves the `~` in `--out=~/runs` to us."""
    return Path(text).expanduser()


def add_seed(parser: ArgumentParser) -> None:
    """Add `--seed`."""
    parser.add_argument("--seed", type=int, default=0, help="seed of all random draws (default: 0)")


def add_json(parser: ArgumentParser) -> None:
    """Add `--json`."""
    parser.add_argument("--json", action="store_true", help="print one JSON object and nothing else")


def add_device(parser: ArgumentParser) -> None:
    """Add `--device`."""
    parser.add_argument("--device", default="cpu", metavar="D", help="a torch device such as cuda (default: cpu)")


def add_changes(parser: ArgumentParser) -> None:
    """Add `--set`, which `changes` reads."""
    explanation = "change config values, as in game.robots=3 or 'networks.actor=[32, 32]'"
    parser.add_argument("--set", nargs="+", action="extend", default=[], metavar="KEY=VALUE", help=explanation)


def changes(arguments: Namespace, **more: Any) -> dict[str, Any]:
    """Return the values given with `--set`, and those of `more` that are not None, by dotted key."""
    for item in arguments.set:
        if "=" not in item:
            raise UserError(f"--set takes KEY=VALUE, not {item!r}")
    pairs = [(key.strip().lower(), config.parse(text)) for key, text in (item.split("=", 1) for item in arguments.set)]
    pairs += [(key, value) for key, value in more.items() if value is not None]
    check_once(key for key, _ in pairs)
    return dict(pairs)


def add_trigger(parser: ArgumentParser) -> None:
    """Add `--trigger` and `--heartbeat`, for `Model.using`."""
    forms = ", ".join(map(_trigger_form, trigger.functions))
    parser.add_argument("--trigger", metavar="T", help=f"{forms} (default: the model's)")
    parser.add_argument("--heartbeat", type=int, metavar="STEPS", help="also send after this many silent steps")


def add_match(parser: ArgumentParser, default: str = "its own") -> None:
    """Add `--prey` and `--env`."""
    parser.add_argument(
        "--prey",
        nargs="+",
        default=[],
        metavar="MODEL",
        help=f"whose opponents to play, or `panel` for the shipped ones of other seeds (default: {default})",
    )
    parser.add_argument("--env", type=str.lower, choices=get_args(Environment), help="default: the model's")


def add_team(parser: ArgumentParser) -> None:
    """Add `--robots` and `--estimator`, which `model` reads."""
    parser.add_argument("--robots", type=int, metavar="N", help="another team size, for a model that plays any")
    parser.add_argument("--estimator", metavar="E", help=f"{ESTIMATORS} (default: the model's)")


def model(name: str, arguments: Namespace) -> Model:
    """Return a model with the team size, estimator and environment that the options ask for."""
    changes = {"robots": arguments.robots, "environment": getattr(arguments, "env", None)}
    return load(name).playing(**changes).using(estimator=arguments.estimator)


def add_metric(parser: ArgumentParser) -> None:
    """Add `--metric`."""
    parser.add_argument("--metric", metavar="NAME", help="return or one of the task's metrics (default: its score)")


def add_link(parser: ArgumentParser) -> None:
    """Add the options that `link` reads."""
    parser.add_argument("--loss", type=float, default=0.0, metavar="P", help="share of messages lost")
    parser.add_argument("--burst", type=float, default=1.0, metavar="STEPS", help="steps for which losses persist")
    parser.add_argument("--delay", type=int, default=0, metavar="STEPS", help="steps that a message takes")
    parser.add_argument("--range", type=float, metavar="METRES", help="how far a message is heard (default: no limit)")


def link(arguments: Namespace) -> Link:
    """Return the radio that the options describe."""
    return Link(arguments.loss, arguments.burst, arguments.delay, arguments.range)


def summary(means: Mapping[str, float], game: Game) -> str:
    """Put per-episode means into words."""
    always, messages = game.robots * game.steps, means["messages"]
    return (
        f"{figures(means)} and {messages:.1f} messages an episode ({messages / always:.1%} of the {always:,} of "
        f"always sending), over {means['episodes']:,} episodes"
    )


def report(arguments: Namespace, result: Mapping[str, Any], text: str) -> None:
    """Print `result` if `--json` was given, and `text` otherwise."""
    print(json.dumps(result) if arguments.json else text)


def _trigger_form(name: str) -> str:
    """Spell a trigger as it is typed. Its number is named after its function's last parameter."""
    number = ":" + [*inspect.signature(trigger[name]).parameters][-1].upper()
    return name + ("" if name in BARE else number if name in LIMITS else f"[{number}]")
