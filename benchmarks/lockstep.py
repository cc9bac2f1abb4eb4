"""How many times real time the embedded graph plays in lock-step: `python benchmarks/lockstep.py`, on idle cores.

A team of `tag` has seeded, untrained networks of the shipped model's sizes, and sends in one step of 16. `--model
deliver --robots 8 64 --episodes 1` plays that model as it is. The clock runs from the end of the first episode, so
start-up is left out and resets and recording are not.
"""

import argparse
import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import edi_marl_ros as edi
from edi_marl_ros.motion.particle import STEP
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.startup import processes
from edi_marl_ros.play import runs
from edi_marl_ros.team.observation import observer


def resized(model: edi.Model, predators: int) -> edi.Model:
    """Return an untrained model like this one for another size of team."""
    random, game = np.random.default_rng(0), model.game.changed({"robots": predators})
    size = len(observer(game, model.mind.layout).axes)

    def network(like: edi.Network, inputs: int) -> edi.Network:
        shapes = [(inputs, like.weights[0].shape[-1]), *(weight.shape[-2:] for weight in like.weights[1:])]
        weights = tuple(random.normal(0, rows**-0.5, (1, rows, width)) for rows, width in shapes)
        biases = tuple(np.zeros((1, 1, width)) for _, width in shapes)
        symmetry = like.symmetry and replace(like.symmetry, size=inputs)
        return replace(like, weights=weights, biases=biases, symmetry=symmetry)

    mind = replace(model.mind, actor=network(model.mind.actor, size), zeta=network(model.mind.zeta, 2 * size + 1))
    return edi.Model(game, mind, network(model.prey, 4 + 2 * predators))


def processor_time(pid: int) -> float:
    """Return the user and system seconds that a process has used."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure(model: edi.Model, trigger: str, episodes: int, folder: Path) -> tuple[float, float]:
    """Return the wall and processor seconds of one step."""
    edi.save(model, folder / "model.npz")
    match = Match(str(folder / "model.npz"), trigger=trigger, output=str(folder / "run"))
    marks = []
    with processes.claim(), processes.Running(processes.embedded(match), quiet=True) as graph:
        for index in (0, episodes):
            while not (runs.is_run(match.output) and runs.read(match.output).has(index)):
                graph.wait(0.05)
            marks.append((time.monotonic(), sum(processor_time(child.pid) for child in graph.children.values())))
    wall, processor = np.subtract(marks[1], marks[0]) / (episodes * model.game.steps)
    return wall, processor


def main() -> None:
    """Print a table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="tag")
    parser.add_argument("--robots", "--predators", type=int, nargs="+", default=[2, 4, 8, 16])
    parser.add_argument("--episodes", type=int, default=20)
    parser.add_argument("--trigger", default="")
    arguments = parser.parse_args()
    processes.localhost()
    print("| Robots | Times real time | Wall ms a step | Processor ms a step |\n| --- | --- | --- | --- |")
    for robots in arguments.robots:
        with tempfile.TemporaryDirectory() as folder:
            model = edi.load(arguments.model)
            model = resized(model, robots).using("periodic:16") if model.prey else model.playing(robots=robots)
            wall, cpu = measure(model, arguments.trigger, arguments.episodes, Path(folder))
        print(f"| {robots} | {STEP / wall:.1f} | {1000 * wall:.1f} | {1000 * cpu:.1f} |", flush=True)


if __name__ == "__main__":
    main()
