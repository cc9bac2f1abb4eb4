"""The report of a sweep or an ablation: every variant beside the first that plays the same game."""

from collections.abc import Sequence

from edi_marl_ros.game.rules import Game
from edi_marl_ros.play import plots, score
from edi_marl_ros.play.statistics import over_seeds
from edi_marl_ros.study.plan import Variant
from edi_marl_ros.study.report import Section
from edi_marl_ros.study.results import METHOD, Results, difference, estimate

TITLE = "Recipes compared"
TUNED = "Send-on-delta is tuned, on other episodes, to the messages of the learned trigger."


def sections(results: Results, variants: Sequence[Variant], metric: str | None = None) -> list[Section]:
    """Lay out the report. Games whose scores mean different things get sections of their own."""
    measured, games = results.values("variant"), dict[Game, list[str]]()
    for variant in variants:
        if variant.name in measured:
            games.setdefault(variant.recipe.game.yardstick, []).append(variant.name)
    parts = []
    for number, (game, names) in enumerate(games.items(), 1):
        own = {
            key: value
            for key, value in game.settings().items()
            if any(other.settings().get(key) != value for other in games)
        }
        title = "".join(f", {key}={value}" for key, value in own.items())
        parts += _one_game(results, game, names, score.metric(game, metric), f"-{number}" * (number > 1), title)
    return parts


def _one_game(results: Results, game: Game, names: list[str], metric: str, suffix: str, title: str) -> list[Section]:
    figure, (axis,) = plots.panels(1, width=7)
    figure.set_figheight(1.2 + 0.4 * len(names))
    first = results.where(variant=names[0], trigger="own").column(metric)
    teams, triggers = [], []
    for place, name in enumerate(names):
        mine = results.where(variant=name)
        own = mine.where(trigger="own")
        by_seed = own.column(metric)
        row = {"variant": name, "seeds": len(by_seed), metric: estimate(by_seed)}
        row["minus the first"] = estimate(difference(by_seed, first))
        teams.append(row | {key: estimate(own.column(key)) for key in score.no_score(game) if key != metric})
        if mine.where(trigger="delta").rows:
            others = {rule: mine.where(trigger=rule).column(metric) for rule in ("always", "delta", "never")}
            gains = {f"learned minus {rule}": estimate(difference(by_seed, other)) for rule, other in others.items()}
            sent = {"delta's messages": estimate(mine.where(trigger="delta").column("messages"))}
            triggers.append({"variant": name} | gains | sent)
        value, low, high = over_seeds([*by_seed.values()])
        axis.plot([*by_seed.values()], [place] * len(by_seed), "|", color="#777777")
        axis.plot([low, high], [place, place], "-", [value], [place], "o", color=plots.COLOURS[0])
    axis.set_yticks(range(len(names)), [plots.plain(name) for name in names])
    axis.set(xlabel=f"{plots.plain(metric)} with its own trigger (ticks: seeds)", ylim=(len(names) - 0.5, -0.5))
    return [
        Section(f"teams{suffix}", f"Teams{title}", METHOD, teams, figure),
        *([Section(f"triggers{suffix}", f"What the learned trigger adds{title}", TUNED, triggers)] if triggers else []),
    ]
