"""`edi-marl demo`."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict, replace
from importlib import import_module

from tqdm import tqdm

from edi_marl_ros.cli import options
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.checks import check_task
from edi_marl_ros.hardware.setup.fleet import load_fleet
from edi_marl_ros.nodes.graph.match import SPEEDS, Match
from edi_marl_ros.nodes.startup import processes
from edi_marl_ros.play import runs
from edi_marl_ros.play.evaluate import Trial
from edi_marl_ros.play.render import animate
from edi_marl_ros.play.render_fleet import animate_fleet
from edi_marl_ros.play.score import overall
from edi_marl_ros.settings import Range

EPISODES = Range(1, 10**7)


def configure(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("--model", default="tag", help=f"{options.MODEL} (default: tag)")
    parser.add_argument("--prey", default="", metavar="MODEL", help="play this model's opponent, not its own")
    parser.add_argument("--episodes", type=int, default=10, metavar="N", help="for each trigger (default: 10)")
    parser.add_argument("--fleet", metavar="FILE", help="play on these robots, with a console; emulated is a rehearsal")
    options.add_team(parser)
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
    shared = ("model", "prey", "robots", "estimator", "heartbeat", "episodes", "seed", "waypoints")
    match = Match(
        trigger=arguments.trigger or "",
        **{key: getattr(arguments, key) for key in shared},
        **asdict(options.link(arguments)),
    )
    import_module("rclpy")  # One message if it is missing, not a traceback from every node.
    check_task(match.load().game)
    if arguments.fleet is not None and arguments.speed:
        raise UserError("--speed is for simulation; the fleet file sets the speed of robots")
    if arguments.fleet is not None and load_fleet(arguments.fleet).radio:
        _unsupervised(match, arguments)
        return
    played = _simulate(match, arguments) if arguments.fleet is None else _drive(match, arguments)
    animation = played.folder / "episode.gif"
    if arguments.fleet is None and played.game.task.keep_apart:
        # A record holds no guard's lines, but the batch plays this very episode.
        model = match.load()
        animate_fleet(model.using(match.triggers(model)[0]), Trial(1, match.seed, match.link), animation)
    else:
        animate(played.episode(0).record, played.game, animation)
    if not (scores := played.scores()):
        raise UserError(f"a robot missed steps in every episode, so there is no score; {animation} shows the first")
    triggers = {trigger: overall(own) for trigger, own in scores.items()}
    together = overall(score for own in scores.values() for score in own)
    lines = [f"{trigger}: {options.summary(means, played.game)}" for trigger, means in triggers.items()]
    options.report(
        arguments,
        together | {"triggers": triggers, "run": str(played.folder), "animation": str(animation)},
        "\n".join([*lines, f"Watch the first episode in {animation}"]),
    )


def _simulate(match: Match, arguments: Namespace) -> runs.Run:
    total = match.episodes * len(match.triggers(match.load()))
    processes.embedded(match)  # Too large a team is refused before a folder is made.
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


def _unsupervised(match: Match, arguments: Namespace) -> None:
    """Play on a fleet with a radio, for as long as the episodes would last. Nobody sees enough to keep a score."""
    from edi_marl_ros.hardware.console.on_air import AirConsole
    from edi_marl_ros.hardware.console.session import operate
    from edi_marl_ros.hardware.setup.deployment import unsupervised
    from edi_marl_ros.hardware.setup.unsupervised import RadioPart

    part = replace(RadioPart.of(match, arguments.fleet), alone=True)
    console = AirConsole(part, arguments.out)
    steps = match.episodes * console.plan.model.game.steps
    with processes.claim(console.fleet.root):
        operate(unsupervised(part), console, lambda: console.listener.steps >= steps)
    heard = {"steps": console.listener.steps, "messages": sum(console.listener.messages.values())}
    text = "{messages} messages in {steps} steps; what the team believed is in {record}"
    options.report(arguments, figures := heard | {"record": str(console.record)}, text.format(**figures))


def _drive(match: Match, arguments: Namespace) -> runs.Run:
    """Play on a fleet, under the console, until the last episode or until the user quits."""
    from edi_marl_ros.hardware.console.session import operate
    from edi_marl_ros.hardware.setup.deployment import deploy, on_hardware

    fleet = load_fleet(arguments.fleet)
    base = on_hardware(match, fleet).base
    if fleet.emulator:
        processes.localhost()
    with processes.claim(fleet.root):
        folder = runs.reserve(arguments.out, base)
        operate(deploy(replace(match, output=str(folder)), arguments.fleet))
    if not runs.is_run(folder) or not len(played := runs.read(folder)):
        raise UserError("the run was ended before an episode was over")
    return played
