"""`edi-marl evaluate`."""

from argparse import ArgumentParser, Namespace

from edi_marl_ros.cli import options
from edi_marl_ros.play.evaluate import Trial, evaluate
from edi_marl_ros.team.panel import opponents


def configure(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("model", metavar="MODEL", help=options.MODEL)
    options.add_match(parser)
    options.add_team(parser)
    options.add_trigger(parser)
    parser.add_argument("--episodes", type=int, default=1000, metavar="N", help="against each opponent (default: 1000)")
    options.add_link(parser)
    options.add_seed(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    """Play and print the means."""
    model = options.model(arguments.model, arguments).using(arguments.trigger, arguments.heartbeat)
    trial = Trial(arguments.episodes, arguments.seed, options.link(arguments))
    means = evaluate(model, trial, opponents(arguments.prey, model.game))
    setting = {"environment": model.game.environment, "trigger": str(model.mind.trigger)}
    options.report(arguments, means | setting, f"{', '.join(setting.values())}: {options.summary(means, model.game)}")
