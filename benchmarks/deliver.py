"""The figures of docs/deliver.md. Every row plays the same episodes.

python benchmarks/deliver.py curve deliver               # the model at several prices, on both links
python benchmarks/deliver.py triggers deliver --teams D  # simple triggers, each with a team trained for it, kept in D
python benchmarks/deliver.py peers deliver               # a silent team, and ORCA with perfect knowledge
python benchmarks/deliver.py floors deliver              # other sizes, crowds and links
python benchmarks/deliver.py seeds deliver --updates 1440  # shorter runs of its recipe from five seeds
python benchmarks/deliver.py contacts deliver            # 1,000 robot-hours on each link
"""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

import edi_marl_ros as edi
from edi_marl_ros.game.state import State
from edi_marl_ros.learn.pipeline import train_seeds
from edi_marl_ros.learn.recipe_file import load_recipe
from edi_marl_ros.motion.drive import TICK, TICKS, drive
from edi_marl_ros.motion.lines.geometry import way
from edi_marl_ros.motion.particle import STEP
from edi_marl_ros.play.calibrate import HELD_OUT
from edi_marl_ros.play.evaluate import begin, scores
from edi_marl_ros.play.score import Score, add_step, no_score
from edi_marl_ros.play.statistics import over_episodes

SEED = 1
"""Of the episodes. Training and tuning use others."""
PERFECT, LOSSY = edi.Link(), edi.Link(loss=0.3)
PRICES = {PERFECT: (0.003, 0.0125, 0.05, 0.2, 0.5), LOSSY: (0.005, 0.0125, 0.035, 0.05, 0.1)}
SIMPLE = {
    "periodic": {PERFECT: (1.5, 2, 3, 4, 6), LOSSY: (1.1, 1.25, 1.5, 2)},
    "moved": {PERFECT: (0.1, 0.15, 0.25, 0.35, 0.5), LOSSY: (0.005, 0.03, 0.1, 0.15)},
    "delta": {PERFECT: (0.02, 0.04, 0.06, 0.09, 0.13), LOSSY: (0.01, 0.02, 0.04, 0.07)},
    "near": {PERFECT: (0.05, 0.1, 0.15, 0.25, 0.4), LOSSY: (0.02, 0.05, 0.1, 0.2)},
    "blocked": {PERFECT: (0.5, 0.7, 0.8, 0.9, 0.97), LOSSY: (0.1, 0.3, 0.5, 0.7)},
    "changed": {PERFECT: (0.05, 0.1, 0.15, 0.3, 0.6), LOSSY: (0.01, 0.02, 0.04, 0.07)},
    "blocking": {PERFECT: (0.2, 0.4, 0.6, 0.9, 1.3), LOSSY: (0.005, 0.03, 0.1, 0.2)},
}
"""The numbers that each trigger is trained over, and played with."""
HEARTBEATS = {PERFECT: 16, LOSSY: 3}
"""Without one, a simple trigger leaves robots waiting for each other for ever."""


def row(name: str, game: edi.Game, score: Score) -> str:
    """Give deliveries, messages for each delivery, their share of always sending, and contacts in robot-hours."""
    sent, delivered = score["messages"].mean() / game.robots, score["deliveries"].mean()
    hours = score["messages"].size * game.robots * game.steps * STEP / 3600
    cost = f"{sent / delivered if delivered > 1 else math.nan:.2f} | {sent / game.steps:.0%}"
    return f"| {name} | {over_episodes(score['deliveries'])} | {cost} | {score['contacts'].sum():.0f} in {hours:.1f} |"


def model_row(model: edi.Model, episodes: int, link: edi.Link, name: str = "") -> str:
    """Play a model, and describe it."""
    label = f"{name or model.mind.trigger}, loss {link.loss:g}" + f", delay {link.delay}" * bool(link.delay)
    return row(label, model.game, scores(model, edi.Trial(episodes, SEED, link)))


def curve(model: edi.Model, arguments: Namespace) -> Iterator[str]:
    """One model at several prices."""
    for link in arguments.links:
        prices = PRICES[link]
        for trigger in ("always", *(f"learned:{price}" for price in prices), "learned"):
            yield model_row(model.using(trigger), arguments.episodes, link)


def triggers(model: edi.Model, arguments: Namespace) -> Iterator[str]:
    """Train the model's team further with each simple trigger, over the range of its numbers, then play them all."""
    for rule, numbers in SIMPLE.items():
        if not (path := arguments.teams / f"{rule}.npz").is_file():
            perfect, lossy = ([min(values), max(values)] for values in numbers.values())
            changes = {"talking.rule": rule, "talking.between": perfect, "talking.between_lossy": lossy}
            changes |= {"updates": arguments.updates, "optimiser.learning_rate": 0.001, "exploration.start": 0.1}
            recipe = edi.config.override(load_recipe("deliver"), changes | {"talking.heartbeat": 8, "trigger": None})
            edi.save(train_seeds(recipe, [0], starts=[model])[0], path)
        for link in arguments.links:
            for value in numbers[link]:
                yield model_row(edi.load(path).using(f"{rule}:{value}", HEARTBEATS[link]), arguments.episodes, link)


def unguarded(game: edi.Game, velocities: Callable[[State], np.ndarray], trial: edi.Trial) -> Score:
    """Play a team that has no guard and no messages. The same wheels and controller track its velocities."""
    start, draws = begin(game, trial, range(trial.first, trial.first + trial.episodes))
    state, score = start.state, no_score(game)
    for step, draw in enumerate(draws):
        position, heading, velocity, ticks = state.position, state.heading, velocities(state), []
        for tick in range(TICKS):
            command = game.steer(position, heading, state.position + velocity * TICK * (tick + 1), tick)
            position, heading = drive(position, heading, state.grip * command, TICK, game.arena)
            ticks.append(position)
        arrived = state.replace(position=position, heading=heading, velocity=velocity, ticks=ticks)
        score = add_step(game, score, step, state, arrived, np.zeros_like(state.heading))
        state = game.advance(arrived, draw.task)
    return score


def straight(state: State) -> np.ndarray:
    """Head for the goal at top speed."""
    return way(state.position, state.goal, 0.546 * STEP) / STEP


def orca(radius: float, horizon: float, state: State) -> np.ndarray:
    """Return ORCA's velocities, given every robot's true position and velocity."""
    import pyrvo

    result = straight(state)
    for positions, velocities, wishes in zip(state.position, state.velocity, result, strict=True):
        simulator = pyrvo.RVOSimulator(STEP, 2.0, 10, horizon, horizon, radius, 0.546)
        for position, velocity, wish in zip(positions.tolist(), velocities.tolist(), wishes.tolist(), strict=True):
            agent = simulator.add_agent(tuple(position))
            simulator.set_agent_velocity(agent, tuple(velocity))
            simulator.set_agent_pref_velocity(agent, tuple(wish))
        simulator.do_step()
        wishes[:] = [(new.x, new.y) for new in map(simulator.get_agent_velocity, range(len(wishes)))]
    return result


def peers(model: edi.Model, arguments: Namespace) -> Iterator[str]:
    """ORCA is tuned on other episodes: for deliveries, and for the fewest contacts."""
    game, episodes = model.game, arguments.episodes
    yield row("silent, unguarded", game, unguarded(game, straight, edi.Trial(episodes, SEED)))
    yield model_row(model, episodes, edi.Link(loss=1), "nothing is heard")
    yield model_row(model.using("never"), episodes, PERFECT, "only what the guard demands")
    yield model_row(edi.load("direct").using("changed:0.3"), episodes, PERFECT, "direct, changed:0.3")
    settings = product((0.055, 0.06, 0.065, 0.07, 0.075, 0.08, 0.09), (0.25, 0.35, 0.5, 1.0))
    tuning = {pair: unguarded(game, partial(orca, *pair), edi.Trial(8, first=HELD_OUT)) for pair in settings}
    ranks = {pair: (score["contacts"].mean(), -score["deliveries"].mean()) for pair, score in tuning.items()}
    for pair in dict.fromkeys([min(ranks, key=lambda pair: ranks[pair][1]), min(ranks, key=ranks.__getitem__)]):
        score = unguarded(game, partial(orca, *pair), edi.Trial(episodes, SEED))
        yield row("ORCA, radius {} m, horizon {} s".format(*pair), game, score)


def floors(model: edi.Model, arguments: Namespace) -> Iterator[str]:
    """The same model and price everywhere. Larger teams play fewer episodes."""
    for (robots, crowding), link in product([(8, 1), (8, 0.25), (32, 1), (256, 1)], arguments.links):
        episodes, name = max(arguments.episodes * 8 // robots, 1), f"{robots} robots, crowding {crowding}"
        yield model_row(model.playing(robots=robots, crowding=crowding), episodes, link, name)
    for link in (edi.Link(loss=1e-9), edi.Link(loss=0.1), edi.Link(loss=0.3, delay=1), edi.Link(loss=0.7)):
        yield model_row(model, arguments.episodes, link)


def seeds(model: edi.Model, arguments: Namespace) -> Iterator[str]:
    """Train the recipe anew from five seeds, for `--updates` each."""
    lesson = load_recipe("deliver", {"updates": arguments.updates})
    for seed in range(1, 6):
        (model,) = train_seeds(lesson, [seed])
        yield from (model_row(model, arguments.episodes, link, f"seed {seed}") for link in arguments.links)


def contacts(model: edi.Model, arguments: Namespace) -> Iterator[str]:
    """Play long enough to count rare contacts."""
    episodes = math.ceil(arguments.hours * 3600 / (model.game.robots * model.game.steps * STEP))
    return (model_row(model, episodes, link) for link in arguments.links)


def main() -> None:
    """Print one table's rows."""
    tables = {table.__name__: table for table in (curve, triggers, peers, floors, seeds, contacts)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("model")
    parser.add_argument("--episodes", type=int, default=64, help="for each row")
    parser.add_argument("--hours", type=float, default=1000, help="robot-hours for `contacts`")
    parser.add_argument("--teams", type=Path, default=Path("runs/deliver_teams"))
    parser.add_argument("--updates", type=int, default=960, help="of training, for `triggers` and `seeds`")
    parser.add_argument("--only", choices=("perfect", "lossy"), help="play just this link")
    arguments = parser.parse_args()
    arguments.links = {"perfect": [PERFECT], "lossy": [LOSSY], None: [PERFECT, LOSSY]}[arguments.only]
    for line in tables[arguments.table](edi.load(arguments.model), arguments):
        print(line, flush=True)


if __name__ == "__main__":
    main()
