"""`edi-marl render`."""

from argparse import ArgumentParser, Namespace

from edi_marl_ros import files
from edi_marl_ros.cli import options
from edi_marl_ros.comm.link import Link
from edi_marl_ros.errors import UserError
from edi_marl_ros.play import runs
from edi_marl_ros.play.evaluate import Trial
from edi_marl_ros.play.record import Record, record
from edi_marl_ros.play.render import animate
from edi_marl_ros.play.render_fleet import animate_fleet
from edi_marl_ros.play.score import figures
from edi_marl_ros.settings import Range
from edi_marl_ros.team.model_file import load

EPISODES = Range(0, 10**7)


def configure(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("model", metavar="MODEL", help=f"{options.MODEL}; or a folder of recorded episodes")
    parser.add_argument("--out", type=options.path, required=True, metavar="FILE.gif")
    parser.add_argument("--episode", type=int, default=0, metavar="N", help="which one, counted from 0 (default: 0)")
    parser.add_argument("--prey", metavar="MODEL", help="play this model's opponent, not its own")
    options.add_team(parser)
    options.add_trigger(parser)
    options.add_link(parser)
    options.add_seed(parser)


def run(arguments: Namespace) -> None:
    """Animate one episode."""
    files.check_suffix("--out", arguments.out, ".gif")
    EPISODES.check("--episode", arguments.episode)
    episode = _recorded(arguments) if runs.is_run(arguments.model) else _played(arguments)
    print(f"{arguments.out}: {figures(episode.score)}, {episode.score['messages']:.0f} messages")


def _played(arguments: Namespace) -> Record:
    model = options.model(arguments.model, arguments).using(arguments.trigger, arguments.heartbeat)
    if arguments.prey:
        model = model.against(load(arguments.prey))
    trial = Trial(1, arguments.seed, options.link(arguments), arguments.episode)
    if model.game.task.keep_apart:
        return animate_fleet(model, trial, arguments.out)
    animate(episode := record(model, trial), model.game, arguments.out)
    return episode


def _recorded(arguments: Namespace) -> Record:
    for_playing = ("prey", "trigger", "heartbeat", "seed", "robots", "estimator")
    if any(getattr(arguments, name) for name in for_playing) or options.link(arguments) != Link():
        raise UserError(f"{arguments.model} holds episodes that are already played, so only --episode applies")
    recording = runs.read(arguments.model)
    animate(episode := recording.episode(arguments.episode).record, recording.game, arguments.out)
    return episode
