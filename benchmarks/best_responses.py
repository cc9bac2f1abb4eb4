"""A sequence of best responses in tag: a prey is trained against the frozen team, then the team against all such prey.

python benchmarks/best_responses.py tag_league

Each prey gets as many updates as `edi-marl train escape` gives it. Teams talk by `delta:0.75`.
"""

from argparse import ArgumentParser

import edi_marl_ros as edi
from edi_marl_ros.learn.league import LeagueTrainer
from edi_marl_ros.learn.pipeline import one_thread
from edi_marl_ros.learn.recipe_file import load_recipe
from edi_marl_ros.learn.stack import open_device
from edi_marl_ros.play.evaluate import scores
from edi_marl_ros.play.statistics import over_episodes

TEAM_ROUNDS = 48


def score(team: edi.Model, prey: edi.Model) -> str:
    """Play 1,000 episodes."""
    return f"{over_episodes(scores(team, edi.Trial(seed=1), [prey])['thesis_score'])}"


def main() -> None:
    """Print a Markdown table with a row for each prey."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--responses", type=int, default=4)
    arguments = parser.parse_args()
    changes = {"league.exploiters": arguments.responses, "league.updates": load_recipe("escape").updates}
    changes |= {"updates": arguments.responses * TEAM_ROUNDS * 128, "optimiser.compiled": True}
    print("| Prey | Against the team that it was trained on | Against the team's answer |")
    with one_thread():
        league = LeagueTrainer(load_recipe("tag_league", changes), [0], open_device("cpu"), [edi.load(arguments.model)])
        assert league.pool
        for number in range(1, arguments.responses + 1):
            exploited = league.model(0)
            for _ in range(TEAM_ROUNDS):
                league.round()
            prey = league.model(0, member=league.pool.past - 1)
            print(f"| {number} | {score(exploited, prey)} | {score(league.model(0), prey)} |", flush=True)


if __name__ == "__main__":
    main()
