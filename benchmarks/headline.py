"""The figures of docs/results.md. Every comparison in a table plays the same prey from the same starts.

python benchmarks/headline.py triggers tag --prey PREY...          # the learned trigger beside tuned baselines
python benchmarks/headline.py teams tag silent.npz --prey PREY...  # teams, each with its own trigger
python benchmarks/headline.py radio tag --prey PREY...             # 30% loss and one step of delay
python benchmarks/headline.py controllers tag tag_mpc              # distance to the waypoint, and time a tick
"""

import timeit
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

import edi_marl_ros as edi
from edi_marl_ros.play.calibrate import calibrate
from edi_marl_ros.play.evaluate import begin, play, scores
from edi_marl_ros.play.score import Score
from edi_marl_ros.play.statistics import over_episodes
from edi_marl_ros.team.panel import opponents

Models = dict[str, edi.Model]


def row(name: str, score: Score, first: Score) -> str:
    """Describe episodes, and their paired difference from the table's first row."""
    gap = "" if score is first else f"{over_episodes(score['thesis_score'] - first['thesis_score']):+.1f}"
    means = (
        f"{over_episodes(score['thesis_score'])} | {gap} | {score['tags'].mean():.1f} | {score['messages'].mean():.1f}"
    )
    return f"| {name} | {means} |"


def triggers(models: Models, prey: Sequence[edi.Model], trial: edi.Trial) -> Iterator[str]:
    """Tune each baseline, on other episodes, to the messages of the model's own trigger, and delta to twice as many."""
    for model in models.values():
        own = scores(model, trial, prey)
        yield row(str(model.mind.trigger), own, own)
        tuning = replace(trial, episodes=1000 // max(len(prey), 1))
        budgets = (("delta", 1), ("predict", 1), ("periodic", 1), ("delta", 2))
        tuned = [
            calibrate(model, tuning, times * own["messages"].mean(), rule=rule, prey=prey) for rule, times in budgets
        ]
        for other in (model.using("always"), *tuned, model.using("never")):
            yield row(str(other.mind.trigger), scores(other, trial, prey), own)


def teams(models: Models, prey: Sequence[edi.Model], trial: edi.Trial) -> Iterator[str]:
    """Play each team in the first one's environment."""
    environment = next(iter(models.values())).game.environment
    played = {name: scores(model.playing(environment=environment), trial, prey) for name, model in models.items()}
    return (row(name, score, next(iter(played.values()))) for name, score in played.items())


def radio(models: Models, prey: Sequence[edi.Model], trial: edi.Trial) -> Iterator[str]:
    """Recalibrate for a bad link, against the model's own prey, to at most 11 messages."""
    for model in models.values():
        clean, bad = scores(model, trial, prey), replace(trial, link=edi.Link(loss=0.3, delay=1))
        yield row("perfect link", clean, clean)
        yield row("bad link, same trigger", scores(model, bad, prey), clean)
        tuned = calibrate(model.using(heartbeat=16), replace(bad, episodes=1000), budget=11)
        yield row(f"bad link, {tuned.mind.trigger}, heartbeat 16", scores(tuned, bad, prey), clean)


def controllers(models: Models, prey: Sequence[edi.Model], trial: edi.Trial) -> Iterator[str]:
    """Measure how far from its waypoint a robot ends a step, and one robot's time for a tick."""
    for name, model in models.items():
        misses = []
        for moment in play(model, *begin(model.game, trial, range(500))):
            waypoint, _ = model.game.task.waypoints(
                moment.before.state.position, moment.before.state.velocity, moment.action
            )
            misses.append(np.linalg.norm(waypoint - moment.after.state.position, axis=-1))
        tick = timeit.timeit(partial(model.game.steer, np.zeros(2), np.array(0.3), np.full(2, 0.1), 0), number=1000)
        yield f"| {name} | {model.game.controller} | {1000 * np.mean(misses):.1f} mm | {tick:.3f} ms |"


def main() -> None:
    """Print one table's rows: score, difference from the first row, tags and messages."""
    tables = {table.__name__: table for table in (triggers, teams, radio, controllers)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("models", nargs="+", metavar="MODEL")
    parser.add_argument("--prey", nargs="+", default=[], metavar="MODEL")
    parser.add_argument("--episodes", type=int, default=2000, help="against each prey")
    arguments = parser.parse_args()
    models, prey = (
        {name: edi.load(name) for name in arguments.models},
        opponents(arguments.prey, edi.load(arguments.models[0]).game),
    )
    for line in tables[arguments.table](models, prey, edi.Trial(arguments.episodes)):
        print(line, flush=True)


if __name__ == "__main__":
    main()
