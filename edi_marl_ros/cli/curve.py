"""`edi-marl curve`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tqdm import tqdm

from edi_marl_ros import files
from edi_marl_ros.cli import options
from edi_marl_ros.errors import UserError
from edi_marl_ros.play import plots, runs
from edi_marl_ros.play.evaluate import Trial
from edi_marl_ros.study import curve_plots, curves
from edi_marl_ros.study.tables import Row, select, write_csv
from edi_marl_ros.team.model_file import load


def configure(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("models", nargs="+", metavar="MODEL", help=f"{options.MODEL}, or a folder of played episodes")
    parser.add_argument("--out", type=options.path, required=True, metavar="DIR", help="a new folder")
    options.add_match(parser, default="the prey of all models given")
    parser.add_argument("--also", nargs="+", default=[], metavar="T", help="more triggers, such as your own")
    parser.add_argument("--episodes", type=int, default=500, metavar="N", help="a point and prey (default: 500)")
    options.add_link(parser)
    options.add_seed(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    """Measure every point, then write the numbers and the pictures."""
    names, out = list(dict.fromkeys(arguments.models)), arguments.out
    models = {name: load(name).playing(environment=arguments.env) for name in names if not runs.is_run(Path(name))}
    prey = [load(name) for name in arguments.prey] or list(models.values())
    trial = Trial(arguments.episodes, arguments.seed, options.link(arguments))
    files.reserve_folder(out)

    rows: list[Row] = []
    for name in names:
        if name in models:
            model = models[name]
            triggers = curves.ladder(model, trial) + [model.using(text).mind.trigger for text in arguments.also]
            rows += tqdm(curves.sweep(name, model, triggers, trial, prey), name, len(triggers), unit=" triggers")
        else:
            rows += curves.recorded(name, runs.read(Path(name)))
    if not rows:
        raise UserError(f"no episode was finished in {', '.join(names)}")
    write_csv(rows, out / "curve.csv")
    plots.save(curve_plots.score_against_messages(rows), out / "curve")
    if learned := [row for row in select(rows, rule="learned") if row["value"] is not None]:
        plots.save(curve_plots.against_threshold(learned), out / "threshold")
    options.report(arguments, {"points": rows}, f"Wrote {', '.join(map(str, sorted(out.iterdir())))}")
