"""`edi-marl fit-trigger`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import get_args

from edi_marl_ros import files
from edi_marl_ros.cli import options
from edi_marl_ros.cli.progress import bars
from edi_marl_ros.comm.triggers import BARE
from edi_marl_ros.learn.recipe import Fit, Labels
from edi_marl_ros.learn.recipe_file import load_recipe
from edi_marl_ros.play.calibrate import HELD_OUT, calibrate
from edi_marl_ros.play.evaluate import Trial, evaluate
from edi_marl_ros.team.model_file import save
from edi_marl_ros.team.policy import Policy, policies

USUAL = "default: as many as it sends now or, if it always sends, as few as keep 95%% of their gain"


def configure(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("model", metavar="MODEL", help=options.MODEL)
    parser.add_argument("--out", type=options.path, required=True, metavar="FILE", help="a new model file")
    goal = parser.add_mutually_exclusive_group()
    goal.add_argument("--budget", type=float, metavar="N", help=f"messages an episode from the whole team ({USUAL})")
    goal.add_argument("--tolerated-loss", type=float, metavar="POINTS", help="how much of the metric to give up")
    options.add_metric(parser)
    options.add_team(parser)
    parser.add_argument("--labels", type=str.lower, choices=get_args(Labels), help="default: sender")
    parser.add_argument("--calibrate-only", action="store_true", help="keep the model's ζ-network; needs no torch")
    parser.add_argument("--heartbeat", type=int, metavar="STEPS", help="also send after this many silent steps")
    parser.add_argument("--config", help="the recipe of the fit (default: fit, or fit_python for an unbatched policy)")
    options.add_changes(parser)
    options.add_link(parser)
    options.add_device(parser)
    options.add_seed(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    """Fit, calibrate, save, and score on other episodes."""
    given = {f"trigger.{name}": getattr(arguments, name) for name in ("budget", "tolerated_loss", "labels", "metric")}
    if arguments.budget is not None:
        given["trigger.tolerated_loss"] = "none"
    model = options.model(arguments.model, arguments).using(heartbeat=arguments.heartbeat)
    slow = isinstance(model.mind.actor, Policy) and not policies[model.mind.actor.name].batched
    config = arguments.config or ("fit_python" if slow else "fit")
    recipe = load_recipe(config, options.changes(arguments, **given) | {"game.task": model.game.name})
    fit = recipe.trigger or Fit()
    trial = Trial(fit.calibration_episodes, arguments.seed, options.link(arguments))
    files.reserve_file(arguments.out)
    if fit.budget is None and fit.tolerated_loss is None and model.mind.trigger.rule not in BARE:
        fit = replace(fit, budget=evaluate(model, replace(trial, first=HELD_OUT))["messages"])
    if arguments.calibrate_only:
        model = calibrate(model, trial, fit.budget, fit.tolerated_loss, metric=fit.metric)
    else:
        from edi_marl_ros.learn.refit import fit_trigger

        with bars() as report:
            model = fit_trigger(model, replace(recipe, trigger=fit), trial, arguments.device, report)
    save(model, arguments.out)
    means, trigger = evaluate(model, trial), str(model.mind.trigger)
    text = f"Wrote {arguments.out} with the trigger {trigger}: {options.summary(means, model.game)}"
    rivals = {} if arguments.calibrate_only else model.notes["rivals"]
    lines = [f"  {name}: {options.summary(figures, model.game)}" for name, figures in rivals.items()]
    text += "\n".join(["\nIt was the best of these on held-out episodes:", *lines]) * bool(lines)
    options.report(arguments, means | {"model": str(arguments.out), "trigger": trigger, "rivals": rivals}, text)
