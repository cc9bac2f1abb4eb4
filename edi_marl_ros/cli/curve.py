"""`edi-marl curve`."""

from argparse import ArgumentParser, Namespace

from tqdm import tqdm

from edi_marl_ros import files
from edi_marl_ros.cli import options
from edi_marl_ros.errors import UserError
from edi_marl_ros.play import plots, runs
from edi_marl_ros.play.evaluate import Trial
from edi_marl_ros.play.score import metric
from edi_marl_ros.study import curve_plots, curves
from edi_marl_ros.study.tables import Row, select, write_csv
from edi_marl_ros.team.panel import opponents


def configure(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("models", nargs="+", metavar="MODEL", help=f"{options.MODEL}, or a folder of played episodes")
    parser.add_argument("--out", type=options.path, required=True, metavar="DIR", help="a new folder")
    options.add_match(parser, default="those of all models given")
    parser.add_argument("--also", nargs="+", default=[], metavar="T", help="more triggers, such as your own")
    parser.add_argument("--episodes", type=int, default=500, metavar="N", help="a point and opponent (default: 500)")
    options.add_team(parser)
    options.add_metric(parser)
    options.add_link(parser)
    options.add_seed(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    """Measure every point, then write the numbers and the pictures."""
    names, out = list(dict.fromkeys(arguments.models)), arguments.out
    recordings = {name: runs.read(name) for name in names if runs.is_run(name)}
    models = {name: options.model(name, arguments) for name in names if name not in recordings}
    games = [model.game for model in models.values()] + [recording.game for recording in recordings.values()]
    if len(tasks := sorted({game.name for game in games})) > 1:
        raise UserError(f"one picture shows one task, not {' and '.join(tasks)}")
    figure = metric(games[0], arguments.metric)
    prey = opponents(arguments.prey, games[0]) or [model for model in models.values() if model.prey]
    trial = Trial(arguments.episodes, arguments.seed, options.link(arguments))
    files.reserve_folder(out)

    rows: list[Row] = []
    for name in names:
        if name in models:
            model = models[name]
            triggers = curves.ladder(model, trial, prey)
            triggers += [model.using(text).mind.trigger for text in arguments.also]
            rows += tqdm(
                curves.sweep(name, model, triggers, trial, prey, figure), name, len(triggers), unit=" triggers"
            )
        else:
            rows += curves.recorded(name, recordings[name], figure)
    if not rows:
        raise UserError(f"no whole episode was played in {', '.join(names)}")
    write_csv(rows, out / "curve.csv")
    plots.save(curve_plots.score_against_messages(rows, figure), out / "curve")
    if learned := [row for row in select(rows, rule="learned") if row["value"] is not None]:
        plots.save(curve_plots.against_threshold(learned, figure), out / "threshold")
    options.report(arguments, {"points": rows}, f"Wrote {', '.join(map(str, sorted(out.iterdir())))}")
