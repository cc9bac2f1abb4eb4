"""Our speed beside the peers', on equal work in one run.

python benchmarks/speed.py --peers PYTHON   # a Python with jaxmarl, benchmarl and vmas installed
python benchmarks/speed.py --device cuda    # 16 stacked seeds of 30,000 updates
"""

import subprocess
import time
import timeit
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

import numpy as np

import edi_marl_ros as edi
from edi_marl_ros.arrays import ring, worlds_innermost
from edi_marl_ros.learn.pipeline import one_thread, rounds
from edi_marl_ros.learn.recipe_file import load_recipe
from edi_marl_ros.learn.stack import open_device
from edi_marl_ros.learn.trainer import Trainer
from edi_marl_ros.team.observation import observer, opponent_observation

WORLDS, STEPS = 4096, 61


def seconds(work: Callable[[], object], number: int = 1) -> float:
    """Return the median time of a call, after one to warm up."""
    work()
    return float(np.median(timeit.repeat(work, number=number, repeat=5))) / number


def particle_steps(dtype: type) -> float:
    """Return steps a second, each with every robot's observation and reward."""
    game = edi.Game(environment="particle")
    start = game.start(worlds_innermost(np.random.default_rng(0).random((WORLDS, 9, 1), dtype))[..., 0])
    observe, ages = observer(game, game.task.layout), np.zeros(2)
    actions = [worlds_innermost(step) for step in np.random.default_rng(0).random((STEPS, WORLDS, 3, 5), dtype)]

    def episode() -> None:
        state = start
        for action in actions:
            before, state = state, game.move(state, action)
            senses = game.senses(state)
            observe(edi.View(senses, ring(senses.position), ages, ages, game.shapes.message))
            opponent_observation(state)
            game.all_rewards(before, state)

    return WORLDS * STEPS / seconds(episode)


def updates() -> float:
    """Return updates a second of both sides' actors and critics, with one step of 64 worlds for each."""
    changes = {"updates": 10**6, "networks.shared": True, "optimiser.worlds": 64, "optimiser.batch": 512}
    with one_thread():
        trainer = Trainer(load_recipe("thesis", changes), [0], open_device("cpu"))
        return STEPS / seconds(trainer.round, 2)


def robot_overhead() -> tuple[float, float]:
    """Return the microseconds of `sense` and `act`, and of the same two perceptrons as bare NumPy."""
    robot = edi.load("tag").robot("predator_0")
    networks = [(net.weights, net.biases, np.ones(len(net.weights[0]))) for net in (robot.mind.actor, robot.mind.zeta)]
    points = np.random.default_rng(0).uniform(-0.5, 0.5, (4, 2))
    robot.reset({"predator_0": points[0], "predator_1": (0.0, 0.0)})
    position, velocity, prey, prey_velocity = points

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

    return 1e6 * seconds(whole, 5000), 1e6 * seconds(bare, 5000)


def stacked_seeds(device: str) -> float:
    """Return the seconds that 16 seeds of 30,000 updates take, with set-up and graph capture."""
    target, began = open_device(device), time.perf_counter()
    for _ in rounds(Trainer(load_recipe("tag", {"updates": 30_000}), range(16), target)):
        pass
    return time.perf_counter() - began


def peer(python: str, name: str) -> float:
    """Run one of `peers.py`'s measurements."""
    output = subprocess.check_output([python, Path(__file__).with_name("peers.py"), name], text=True)
    return float(output.splitlines()[-1])


def main() -> None:
    """Print the figures."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--device")
    arguments = parser.parse_args()
    if arguments.device:
        print(f"16 seeds of 30,000 updates of the default recipe: {stacked_seeds(arguments.device):.1f} s")
        return
    for work, name, ours in (
        ("particle steps/s, float32", "jaxmarl", lambda: particle_steps(np.float32)),
        ("particle steps/s, float64", "", lambda: particle_steps(np.float64)),
        ("MADDPG updates/s", "benchmarl", updates),
    ):
        rate, theirs = ours(), peer(arguments.peers, name) if arguments.peers and name else None
        print(f"{work}: {rate:,.0f}" + (f"; {name} {theirs:,.0f}; {rate / theirs:.1f} times" if theirs else ""))
    whole, bare = robot_overhead()
    print(f"sense and act: {whole:.1f} µs; bare networks {bare:.1f} µs; {whole / bare:.1f} times")


if __name__ == "__main__":
    main()
