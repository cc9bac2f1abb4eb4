"""`edi-marl render`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from edi_marl_ros.cli import options
from edi_marl_ros.config import Range
from edi_marl_ros.errors import UserError
from edi_marl_ros.play.evaluate import Trial
from edi_marl_ros.play.record import record
from edi_marl_ros.play.render import animate
from edi_marl_ros.team.model_file import load

EPISODES = Range(0, 10**7)


def configure(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("model", metavar="MODEL", help=options.MODEL)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.gif")
    parser.add_argument("--episode", type=int, default=0, metavar="N", help="which one, counted from 0 (default: 0)")
    parser.add_argument("--prey", metavar="MODEL", help="play this model's prey, not its own")
    options.add_trigger(parser)
    options.add_link(parser)
    options.add_seed(parser)


def run(arguments: Namespace) -> None:
    """Play one episode and animate it."""
    if arguments.out.suffix.lower() != ".gif":
        raise UserError(f"--out must name a .gif file, not {str(arguments.out)!r}")
    EPISODES.check("--episode", arguments.episode)
    model = load(arguments.model).using(arguments.trigger, arguments.heartbeat)
    if arguments.prey:
        model = model.against(load(arguments.prey))
    episode = record(model, Trial(1, arguments.seed, options.link(arguments), arguments.episode))
    animate(episode, model.game, arguments.out)
    score = episode.score(model.game)
    print(
        f"{arguments.out}: thesis_score {score.thesis_score:.1f}, {score.tags:.0f} tags, {score.messages:.0f} messages"
    )
