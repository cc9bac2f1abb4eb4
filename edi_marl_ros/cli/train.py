"""`edi-marl train`."""

import shlex
from argparse import ArgumentParser, Namespace

from edi_marl_ros.cli import options
from edi_marl_ros.cli.progress import bars
from edi_marl_ros.learn.recipe_file import run_recipe
from edi_marl_ros.play.evaluate import Trial, evaluate


def configure(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument(
        "config", nargs="?", metavar="CONFIG", help="a YAML file, a shipped recipe or a task (default: tag)"
    )
    parser.add_argument("--out", type=options.path, required=True, metavar="DIR", help="a new folder for the run")
    parser.add_argument("--updates", type=int, metavar="N", help="default: the config's")
    parser.add_argument("--seed", type=int, help="default: the config's")
    parser.add_argument("--resume", action="store_true", help="go on with the run in DIR")
    options.add_changes(parser)
    options.add_device(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    """Train, then say how the model does and how to run it."""
    changes = options.changes(arguments, updates=arguments.updates, seed=arguments.seed)
    recipe = run_recipe(arguments.out, arguments.resume, arguments.config, changes)

    from edi_marl_ros.learn.run import train

    with bars() as report:
        model = train(recipe, arguments.out, arguments.resume, arguments.device, report)
    path, means = str(arguments.out / "model.npz"), evaluate(model, Trial(seed=recipe.seed))
    options.report(
        arguments,
        means | {"model": path, "trigger": str(model.mind.trigger)},
        f"With the trigger {model.mind.trigger}: {options.summary(means, model.game)}.\n"
        f"Run it with\n  edi-marl demo --model {shlex.quote(path)}\n"
        f"  ros2 launch edi_marl_ros tag_webots.launch.py {shlex.quote(f'model:={path}')}",
    )
