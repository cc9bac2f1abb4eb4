"""Small seeded teams, and the command line in this process."""

import json
from itertools import pairwise

import numpy as np

import edi_marl_ros as edi
from edi_marl_ros.cli import main
from edi_marl_ros.team.observation import features, observer

EVERY_FEATURE = tuple(name for name in features(edi.Game()) if name != "facing")


def network(rng, copies, *sizes, output="softmax"):
    def layers():
        return [(rng.normal(size=(o, i)) * 1.5 / i**0.5, rng.normal(size=o) / 10) for i, o in pairwise(sizes)]

    return edi.Network.from_layers(*(layers() for _ in range(copies)), output=output)


def random_team(predators=2, seed=0, **game):
    rng, size = np.random.default_rng(seed), len(observer(edi.Game(predators), EVERY_FEATURE).axes)
    zeta = network(rng, predators, 2 * size + 1, 16, 1, output="linear")
    mind = edi.Mind(network(rng, predators, size, 16, 5), EVERY_FEATURE, zeta=zeta)
    return edi.Model(edi.Game(predators, **{"steps": 12} | game), mind, network(rng, 1, 4 + 2 * predators, 16, 5))


def same_networks(first, second):
    arrays = [(m.mind.actor.arrays, m.prey.arrays, m.mind.zeta.arrays if m.mind.zeta else ()) for m in (first, second)]
    return all(np.array_equal(a, b) for a, b in zip(sum(arrays[0], ()), sum(arrays[1], ()), strict=True))


def answer(capsys, *words):
    """Run a command with --json and return the one object that it prints."""
    assert main([*map(str, words), "--json"]) == 0, capsys.readouterr().err
    return json.loads(capsys.readouterr().out)


def complaint(capsys, *words):
    """Run a command that must fail, and return its one message."""
    assert main([*map(str, words)]) == 1
    out, err = capsys.readouterr()
    assert not out and "Traceback" not in err
    (message,) = [line for line in err.splitlines() if line.startswith("edi-marl:")]
    return message


def standing(position):
    """The state of robots at rest."""
    return edi.State.at_rest(position, 0 * position[..., 0])


def rewards(game, position):
    return game.all_rewards(standing(position), standing(position))
