"""`edi-marl demo`."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from importlib import import_module

from tqdm import tqdm

from edi_marl_ros.cli import options
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.rewards import reward
from edi_marl_ros.nodes.graph.match import SPEEDS, Match
from edi_marl_ros.nodes.startup import processes
from edi_marl_ros.play import runs
from edi_marl_ros.play.render import animate
from edi_marl_ros.play.score import overall
from edi_marl_ros.settings import Range

EPISODES = Range(1, 10**7)


def configure(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("--model", default="tag", help=f"{options.MODEL} (default: tag)")
    parser.add_argument("--prey", default="", metavar="MODEL", help="play this model's prey, not its own")
    parser.add_argument("--episodes", type=int, default=10, metavar="N", help="for each trigger (default: 10)")
    options.add_trigger(parser)
    parser.add_argument("--waypoints", type=str.lower, choices=("supervisor", "onboard"), default="supervisor")
    options.add_link(parser)
    parser.add_argument("--speed", type=float, default=0.0, metavar="X", help="times real time (default: flat out)")
    parser.add_argument("--out", default="", metavar="DIR", help="a new folder (default: one under runs/)")
    options.add_seed(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    """Play over DDS, then print the means and animate the first episode."""
    EPISODES.check("episodes", arguments.episodes)
    SPEEDS.check("speed", arguments.speed)
    shared = ("model", "prey", "heartbeat", "episodes", "seed", "waypoints", "loss", "burst", "delay")
    played = _play(Match(trigger=arguments.trigger or "", **{k: getattr(arguments, k) for k in shared}), arguments)
    animation = played.folder / "episode.gif"
    animate(played.episode(0).record, played.game, animation)
    triggers, together = played.means(), overall(episode.score for episode in played.episodes())
    lines = [f"{trigger}: {options.summary(means, played.game)}" for trigger, means in triggers.items()]
    options.report(
        arguments,
        together | {"triggers": triggers, "run": str(played.folder), "animation": str(animation)},
        "\n".join([*lines, f"Watch the first episode in {animation}"]),
    )


def _play(match: Match, arguments: Namespace) -> runs.Run:
    import_module("rclpy")  # One message if it is missing, not a traceback from every node.
    model = match.load()
    reward.check(model.game.reward)
    total = match.episodes * len(match.triggers(model))
    processes.localhost()
    with processes.claim():
        folder = runs.reserve(arguments.out, match.base)
        print(f"Recording in {folder}", file=sys.stderr)
        graph = processes.Running(processes.embedded(replace(match, output=str(folder)), arguments.speed), quiet=True)
        with graph, tqdm(total=total, unit="episode", leave=False) as bar:
            while not graph.wait(0.2):
                while runs.is_run(folder) and runs.read(folder).has(int(bar.n)):
                    bar.update()
    if not runs.is_run(folder) or len(played := runs.read(folder)) < total:
        raise UserError("the run is over, because the supervisor was told to stop")
    return played
