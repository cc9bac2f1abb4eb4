"""Our speed beside the peers', on equal work in one run. docs/speed.md has the method.

python benchmarks/speed.py --peers PYTHON   # a Python with jaxmarl, benchmarl, vmas and this package
python benchmarks/speed.py world vector     # just some rows
python benchmarks/speed.py --device cuda    # 16 stacked seeds of 30,000 updates

Each side gets the same one core, takes turns with the other, and is timed by the processor.
"""

import os
import statistics
import subprocess
import time
import timeit
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from mpe2 import simple_tag_v4

import edi_marl_ros as edi
from edi_marl_ros.learn.pipeline import one_thread, rounds
from edi_marl_ros.learn.recipe_file import load_recipe
from edi_marl_ros.learn.stack import open_device
from edi_marl_ros.learn.trainer import Trainer
from edi_marl_ros.play.evaluate import begin, play
from edi_marl_ros.play.step import Moment, StepDraws

WORLDS, STEPS = 4096, 61
LINKS = {"perfect": edi.Link(), "lossy": edi.Link(loss=0.3)}
RANDOM = np.random.default_rng(0)

Measure = Callable[[], float]
"""Returns the seconds that one unit of work takes."""
Row = tuple[str, Measure, str, Measure | None]
"""What we do and its measure, then those of whatever it is compared with."""


def timed(work: Callable[[], object], units: int, number: int = 1, repeat: int = 5) -> float:
    """Return the median processor time of one of the units in a call, after a call to warm up."""
    work()
    times = timeit.repeat(work, timer=time.process_time, number=number, repeat=repeat)
    return statistics.median(times) / number / units


def peer(python: str | None, name: str) -> Measure | None:
    """Return one of `peers.py`'s measures."""
    command = [str(python), Path(__file__).with_name("peers.py"), name]
    return (lambda: float(subprocess.check_output(command, text=True).splitlines()[-1])) if python else None


def many_worlds(env: Any, worlds: int) -> Measure:
    """Time one step of one world in a vector environment of either kind, over an episode and its reset."""
    actions = RANDOM.random((STEPS, env.num_envs, 5), np.float32)
    env.reset()

    def episode() -> None:
        for action in actions:
            env.step(action)

    return partial(timed, episode, worlds * STEPS)


def one_world(env: Any) -> Measure:
    """Time one step of a PettingZoo environment, over an episode and its reset."""
    actions = [dict(zip(env.possible_agents, step, strict=True)) for step in RANDOM.random((STEPS, 3, 5), np.float32)]

    def episode() -> None:
        env.reset()
        for action in actions:
            env.step(action)

    return partial(timed, episode, STEPS, 5)


def mpe2() -> Any:
    """Return mpe2's game of two predators and a prey, with no obstacles."""
    return simple_tag_v4.parallel_env(num_adversaries=2, num_obstacles=0, max_cycles=STEPS, continuous_actions=True)


def particles(peers: str | None) -> Iterator[Row]:
    """Steps with every robot's observation and reward. Ours include the messages and a reset."""
    ours = many_worlds(edi.vector_env(worlds=WORLDS, environment="particle"), WORLDS)
    yield f"vector_env, {WORLDS} worlds", ours, "JaxMARL", peer(peers, "jaxmarl")


def vector(peers: str | None) -> Iterator[Row]:
    """The same steps, as other libraries see them. SuperSuit plays its worlds one by one, so 8 stand for any number."""
    import supersuit  # Imported before torch, it breaks the pickling that `compiled` needs.

    padded = supersuit.pettingzoo_env_to_vec_env_v1(supersuit.pad_observations_v0(mpe2()))
    theirs = many_worlds(supersuit.concat_vec_envs_v1(padded, 8, base_class="stable_baselines3"), 8)
    for worlds in (64, WORLDS):
        ours = many_worlds(edi.vector_env(worlds=worlds, environment="particle").for_stable_baselines(), worlds)
        yield f"for_stable_baselines, {worlds} worlds", ours, "mpe2 under SuperSuit", theirs
    if wrapped := peer(peers, "torchrl"):
        yield "TorchRL's GymWrapper, 1024 worlds", wrapped, "mpe2 under SuperSuit", theirs


def world(peers: str | None) -> Iterator[Row]:
    """One world through PettingZoo."""
    for name in ("particle", "diffdrive"):
        yield f"parallel_env, {name}", one_world(edi.parallel_env(environment=name)), "mpe2", one_world(mpe2())


def maddpg(peers: str | None, compiled: bool = False) -> Iterator[Row]:
    """Updates of both sides' actors and critics, with one step of 64 worlds for each."""

    def update() -> float:
        optimiser = {"worlds": 64, "batch": 512, "compiled": compiled}
        recipe = load_recipe("thesis", {"updates": 10**6, "networks.shared": True, "optimiser": optimiser})
        with one_thread():
            return timed(Trainer(recipe, [0], open_device("cpu")).round, recipe.optimiser.round_updates)

    yield "MADDPG update" + ", compiled" * compiled, update, "BenchMARL", peer(peers, "benchmarl")


def decision(peers: str | None) -> Iterator[Row]:
    """One predator's `sense` and `act`, beside the same two perceptrons as bare NumPy."""
    robot = edi.load("tag").robot("predator_0")
    networks = [(net.weights, net.biases, np.ones(len(net.weights[0]))) for net in (robot.mind.actor, robot.mind.zeta)]
    position, velocity, prey, prey_velocity = RANDOM.uniform(-0.5, 0.5, (4, 2))
    robot.reset({"predator_0": position, "predator_1": (0.0, 0.0)})

    def whole() -> None:
        robot.sense(position, velocity, prey, prey_velocity, step=1)
        robot.act()

    def bare() -> None:
        for weights, biases, x in networks:
            for weight, bias in zip(weights[:-1], biases[:-1], strict=True):
                x = np.maximum(x @ weight + bias, 0.0)
            x = x @ weights[-1] + biases[-1]
            if len(x) > 1:
                x = np.exp(x - x.max())
                x /= x.sum()

    yield "sense and act", partial(timed, whole, 1, 2000), "its bare networks", partial(timed, bare, 1, 2000)


def overheard(game: edi.Game, moment: Moment, draws: StepDraws) -> list[bytes]:
    """Return the messages that reach the first robot in a step of the batch."""
    view, send = moment.said.cue.view, moment.said.send
    values = np.dstack([game.message(view.senses), view.lines.speak(view.crowd, send)[1]])[0]
    senders = 1 + np.flatnonzero(send[0, 1:] & ~draws.lost[0, 0])
    return [bytes(edi.Message(game.team[seat], int(moment.before.step), values[seat])) for seat in senders]


def large_batch(peers: str | None) -> Iterator[Row]:
    """A robot-step of `deliver` in `evaluate`, with 256 robots and with 8. Each side fills one batch."""

    def batched(robots: int, episodes: int, link: edi.Link) -> Measure:
        model = edi.load("deliver").playing(robots=robots, steps=12)
        work = partial(edi.evaluate, model, edi.Trial(episodes, link=link))
        return partial(timed, work, robots * episodes * model.game.steps, repeat=1)

    for name, link in LINKS.items():
        yield f"evaluate, 256 robots, {name} link", batched(256, 1, link), "8 robots", batched(8, 128, link)


def large_team(peers: str | None) -> Iterator[Row]:
    """A step of one `Robot` of `deliver`, with all the messages that it hears, in a team of 256 and of 8."""

    def on_board(robots: int, link: edi.Link) -> Measure:
        model = edi.load("deliver").playing(robots=robots, steps=12)
        game, robot = model.game, model.robot("robot_0", link=link)
        start, draws = begin(game, edi.Trial(link=link), range(1))
        steps = [(m.before.state, overheard(game, m, d)) for m, d in zip(play(model, start, draws), draws, strict=True)]

        def episode() -> None:
            robot.reset(dict(zip(game.team, start.state.position[0], strict=True)))
            for state, messages in steps:
                place, heading = state.position[0, 0], state.heading[0, 0]
                robot.sense(place, state.velocity[0, 0], heading=heading, goal=state.goal[0, 0])
                assert all(map(robot.receive, messages))
                for _ in range(4):
                    robot.drive(place, heading)

        return partial(timed, episode, len(steps))

    for name, link in LINKS.items():
        yield f"Robot, 256 robots, {name} link", on_board(256, link), "8 robots", on_board(8, link)


def stacked_seeds(device: str) -> float:
    """Return the seconds that 16 seeds of 30,000 updates take, with set-up and graph capture."""
    target, began = open_device(device), time.perf_counter()
    for _ in rounds(Trainer(load_recipe("tag", {"updates": 30_000}), range(16), target)):
        pass
    return time.perf_counter() - began


def main() -> None:
    """Print the median time of each side, and the ratio of the slower to the faster."""
    tables = {table.__name__: table for table in (particles, vector, world, maddpg, decision, large_team, large_batch)}
    tables["compiled"] = partial(maddpg, compiled=True)
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(tables), help=", ".join(tables))
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--turns", type=int, default=3, help="how often each side is measured")
    parser.add_argument("--device")
    arguments = parser.parse_args()
    if arguments.device:
        print(f"16 seeds of 30,000 updates of the default recipe: {stacked_seeds(arguments.device):.1f} s")
        return
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    for work, ours, name, theirs in (row for table in arguments.rows for row in tables[table](arguments.peers)):
        own, other = 1e6 * np.median([(ours(), theirs() if theirs else np.nan) for _ in range(arguments.turns)], axis=0)
        ratio = f"{other / own:.2f} times as fast" if own < other else f"{own / other:.2f} times as slow"
        print(f"{work}: {own:.4g} µs" + (f"; {name}: {other:.4g} µs; {ratio}" if theirs else ""), flush=True)


if __name__ == "__main__":
    main()
