"""Contacts and tags of solid robots, with and without the guard: `python benchmarks/guard.py`.

The nodes' own `Marshal` and `Brake` guard batches of episodes on the tests' simulated floor, whose poses and commands
are late, noisy and sometimes lost. Each row plays the same seeded starts.
"""

import argparse
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from edi_marl_ros import State, Trial
from edi_marl_ros.hardware.setup.deployment import on_hardware
from edi_marl_ros.hardware.setup.fleet import Arena, Fleet
from edi_marl_ros.hardware.setup.member import Member
from edi_marl_ros.motion.drive import TICK, TICKS, drive
from edi_marl_ros.nodes.graph.match import LATENCY, Match
from edi_marl_ros.play.evaluate import begin
from edi_marl_ros.play.score import add_step, no_score
from edi_marl_ros.play.step import Snapshot, act, talk
from edi_marl_ros.webots.scene import write_scene

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
from support.floor import Faults, Floor

FLEETS = {
    "lab": ("epuck,epuck,epuck", 1.5, 0.1),
    "mixed": ("epuck,elisa3,epuck", 1.5, 0.15),
    "emulated": ("epuck,elisa3,elisa3", 1.5, 0.1),
    "network": ("epuck,elisa3,elisa3", 1.2, 0.1),
    "elisa-1.2": ("elisa3,elisa3,elisa3", 1.2, 0.3),
    "elisa-1.0": ("elisa3,elisa3,elisa3", 1.0, 0.1),
    "webots-elisa3": ("elisa3", None, None),
    "webots-epuck": ("epuck", None, None),
}
"""The kinds of robot, the arena's side in metres and the speed in m/s. Webots sets the last two itself."""
IN_WEBOTS = Faults(pose_age=1e-6, command_lag=0.02, loss=0.0, noise=(0, 0, 0))
BATCH = 500
"""Episodes that share one draw of delays and losses."""


def fitted(name: str, seed: int, latency: float) -> Match:
    """Return the match that a launch would play on a fleet."""
    (kinds, size, speed), match = FLEETS[name], Match(seed=seed)
    if size is None:
        with tempfile.TemporaryDirectory() as folder:
            return write_scene(Path(folder), match, kinds).match
    members = [Member(kind, "virtual") for kind in kinds.split(",")]
    robots = dict(zip(match.load().game.names, members, strict=True))
    return on_hardware(match, Fleet(robots, Arena(size), speed=speed, latency=latency))


def play(match: Match, episodes: range, faults: Faults, policy: str, guarded: bool) -> np.ndarray:
    """Return each episode's tags, `thesis_score` and least gap between two bodies in millimetres."""
    model, random = match.load(), np.random.default_rng([match.seed, episodes.start])
    game, metres, score = model.game, np.array([match.scale, match.scale, 1]), no_score(model.game)
    starts = np.array([match.start(game, number)[1] for number in episodes])
    floor = Floor(match.spacing(game), starts * metres, faults, random.integers(2**31), guarded)
    # The nodes learn their lag and steer ahead of it. Here they are told its mean.
    lag = min(0.75 * (faults.pose_age + faults.command_lag) / match.stretch, TICK)
    now = Snapshot.at_start(game, State.at_rest(starts[..., :2], starts[..., 2]), match.link)
    command, velocity = np.zeros((2, *starts[..., :2].shape))
    for step, draws in enumerate(begin(game, Trial(seed=match.seed), episodes)[1]):
        seen = floor.seen / metres
        state = now.state.replace(position=seen[..., :2], velocity=velocity, heading=seen[..., 2])
        now, said = talk(game, model.mind, now._replace(state=state, step=step), draws)
        now, action = act(game, model.mind, now, said, model.prey)
        waypoint = game.task.waypoints(state.position, velocity, action)[0]
        for tick in range(TICKS):
            seen = floor.seen / metres
            position, heading = drive(seen[..., :2], seen[..., 2], command, lag)
            if tick == 0:
                waypoint = (waypoint + position - seen[..., :2]).clip(-game.arena, game.arena)
            command = game.steer(position, heading, waypoint if policy == "model" else position[:, [2, 2, 0]], tick)
            if policy == "random":
                wild = game.wheels.clip(random.uniform(-1, 1, command.shape) * (1, 9))
                command = np.where(random.random((*heading.shape, 1)) < 0.5, wild, command)
            floor.drive(command * (match.scale, 1) / match.stretch, match.tick)
        velocity = (floor.seen / metres - seen)[..., :2] / TICK
        score = add_step(game, score, step, state, state.replace(position=floor.pose[..., :2] / match.scale), said.send)
    return np.array([score["tags"], score["thesis_score"], 1000 * floor.least_gap])


def row(match: Match, episodes: int, faults: Faults) -> list[str]:
    """Measure one fleet."""
    batches = [range(episodes)[first : first + BATCH] for first in range(0, episodes, BATCH)]
    free, *guarded = (
        np.hstack([play(match, batch, faults, policy, on) for batch in batches])
        for policy, on in (("model", False), ("model", True), ("head-on", True), ("random", True))
    )
    kept = guarded[0][0].mean() / free[0].mean()
    error = 1.96 * (guarded[0][0] - kept * free[0]).std(ddof=1) / episodes**0.5 / free[0].mean()
    return [
        str((free[2] < 0).sum()),
        ", ".join(str((gaps < 0).sum()) for *_, gaps in guarded),
        f"{min(gaps.min() for *_, gaps in guarded):.1f}",
        *(f"{free[k].mean():.1f}, {guarded[0][k].mean():.1f}" for k in (1, 0)),
        f"{100 * kept:.0f} ± {100 * error:.0f}%",
    ]


def main() -> None:
    """Print a row for each fleet."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fleets", nargs="*", default=list(FLEETS), help=", ".join(FLEETS))
    parser.add_argument("--episodes", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--latency", type=float, default=LATENCY, help="what the guard allows for, in seconds")
    parser.add_argument("--delay", type=float, default=0.09, help="the longest true pose age and command lag, together")
    arguments = parser.parse_args()
    faults = replace(Faults(), pose_age=arguments.delay / 3, command_lag=2 * arguments.delay / 3)
    contacts = "Episodes with a contact, unguarded | Guarded: model, head-on, random | Least gap, mm"
    print(f"| Fleet | {contacts} | `thesis_score` without, with | Tags without, with | Tags kept |\n|{' --- |' * 7}")
    for name in arguments.fleets:
        match = fitted(name, arguments.seed, arguments.latency)
        print(
            f"| {name} | {' | '.join(row(match, arguments.episodes, faults if match.clock else IN_WEBOTS))} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
