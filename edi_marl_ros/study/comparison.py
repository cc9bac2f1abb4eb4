"""The report of a sweep or an ablation: every variant beside the first."""

from edi_marl_ros.play import plots
from edi_marl_ros.play.statistics import over_seeds
from edi_marl_ros.study.report import Section
from edi_marl_ros.study.results import METHOD, Results, difference, estimate

TITLE = "Recipes compared"


def sections(results: Results) -> list[Section]:
    """Lay out the report."""
    names, own = results.values("variant"), results.where(trigger="own")
    figure, (axis,) = plots.panels(1, width=7)
    figure.set_figheight(1.2 + 0.4 * len(names))
    teams, triggers = [], []
    for place, name in enumerate(names):
        score, mine = own.where(variant=name).column(), results.where(variant=name)
        teams.append(
            {
                "variant": name,
                "seeds": len(score),
                "thesis_score": estimate(score),
                "minus the first": estimate(difference(score, own.where(variant=names[0]).column())),
                "tags": estimate(mine.where(trigger="own").column("tags")),
                "messages": estimate(mine.where(trigger="own").column("messages")),
            }
        )
        if mine.where(trigger="delta").rows:
            others = {rule: mine.where(trigger=rule).column() for rule in ("always", "delta", "never")}
            gains = {f"learned minus {rule}": estimate(difference(score, other)) for rule, other in others.items()}
            sent = {"delta's messages": estimate(mine.where(trigger="delta").column("messages"))}
            triggers.append({"variant": name} | gains | sent)
        value, low, high = over_seeds([*score.values()])
        axis.plot([*score.values()], [place] * len(score), "|", color="#777777")
        axis.plot([low, high], [place, place], "-", [value], [place], "o", color=plots.COLOURS[0])
    axis.set_yticks(range(len(names)), [plots.plain(name) for name in names])
    axis.set(xlabel="thesis_score with its own trigger (ticks: seeds)", ylim=(len(names) - 0.5, -0.5))
    tuned = "Send-on-delta is tuned, on other episodes, to the messages of the learned trigger."
    return [
        Section("teams", "Teams", METHOD, teams, figure),
        *([Section("triggers", "What the learned trigger adds", tuned, triggers)] if triggers else []),
    ]
