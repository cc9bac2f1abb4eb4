"""Playing a user's team on all cores."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits
from tqdm.auto import tqdm

from edi_marl_ros import chance
from edi_marl_ros.errors import UserError
from edi_marl_ros.play.forks import forked
from edi_marl_ros.settings import Range
from edi_marl_ros.sparse.env import SparseEnv
from edi_marl_ros.sparse.features import Features
from edi_marl_ros.sparse.knowledge import Knowledge
from edi_marl_ros.sparse.labels import Moment, Samples, label
from edi_marl_ros.sparse.policy import Actor
from edi_marl_ros.sparse.practice import Decisions, eagerness
from edi_marl_ros.sparse.trigger import FittedTrigger, resolve
from edi_marl_ros.sparse.vectors import flat, rows

CORES, MAX_STEPS, STEPS_A_JOB = Range(0, 4096), 20_000, 500
ABREAST = 12
"""How many environments a process holds at once in practice."""
ENDLESS = f"an episode has not ended after {MAX_STEPS:,} steps; give the environment a time limit"


class Outcome(NamedTuple):
    """What a trigger made of some episodes, one entry for each."""

    returns: np.ndarray
    """The team's summed reward."""
    messages: np.ndarray


class Team:
    """A user's environment and policy. An episode depends only on its trigger and its seed.

    Args:
        make_env: Returns a new `SparseEnv`. Its keywords override the wrapper's arguments.
        policy: As for `fit_trigger`.
        seed: Fixes all episodes.
        cores: How many processes play at once.
        bar: Counts the steps played.
    """

    def __init__(self, make_env: Callable[..., SparseEnv], policy: Any, seed: int, cores: int, bar: tqdm) -> None:
        self._make_env, self._policy, self.seed, self._cores, self.bar = make_env, policy, seed, cores, bar
        self.length = 50.0
        """The mean steps of an episode."""
        watched = self._map(_watch, [resolve("always")] * 6 + [resolve("never")] * 2, self.seeds("watch", 8))
        self._make_env = partial(make_env, senses_teammates=True)  # Those episodes have looked for leaks.
        names, sizes, episodes = zip(*watched, strict=True)
        self.members = tuple(zip(names[0], np.max(sizes, 0).tolist(), strict=True))
        self.features = Features.find(episodes)
        self.length = float(np.mean([len(shared) for _, shared in episodes[:6]]))

    def seeds(self, purpose: str, count: int) -> list[int]:
        """Return the seeds of episodes that only this purpose uses."""
        return (chance.uniform(self.seed, purpose, range(count)) * 2**31).astype(int).tolist()

    def play(self, triggers: Sequence[FittedTrigger], seeds: Sequence[int]) -> Outcome:
        """Play one episode with each trigger and seed."""
        return Outcome(*np.transpose(self._map(_score, triggers, seeds)))

    def label(self, triggers: Sequence[FittedTrigger], seeds: Sequence[int]) -> list[Samples]:
        """Play likewise, and find what a message would have changed at each step."""
        return self._map(partial(_label, self.features), triggers, seeds)

    def practise(self, trigger: FittedTrigger, seeds: Sequence[int]) -> list[Decisions]:
        """Play with a learned trigger that hesitates at the threshold 1, and keep what it saw and did."""
        return self._shared_out(partial(self._abreast, trigger), seeds, 2 * STEPS_A_JOB)

    def _map(self, task: Callable[..., Any], triggers: Sequence[FittedTrigger], seeds: Sequence[int]) -> list[Any]:
        return self._shared_out(partial(self._in_turn, task), list(zip(triggers, seeds, strict=True)), STEPS_A_JOB)

    def _shared_out(self, work: Callable[[Any], list[Any]], episodes: Sequence[Any], steps: int) -> list[Any]:
        """Do some work on all cores, in equal jobs of at most about so many steps, and return each episode's result."""
        count = min(int(len(episodes) * self.length / steps) + 1, len(episodes))
        jobs, results = [partial(work, episodes[number::count]) for number in range(count)], [*episodes]
        for number, result in forked(jobs, self._cores):
            results[number::count] = result
            self.bar.update(round(len(result) * self.length))
        return results

    def _in_turn(self, task: Callable[..., Any], episodes: list[tuple[FittedTrigger, int]]) -> list[Any]:
        with closing(self._make_env()) as env:
            actor, results = Actor(self._policy, env.possible_agents), []
            for env.trigger, seed in episodes:
                results.append(task(env, actor, seed))
            return results

    def _abreast(self, trigger: FittedTrigger, seeds: Sequence[int]) -> list[Decisions]:
        with ExitStack() as stack:
            players: list[tuple[SparseEnv, Actor]] = []
            for _ in seeds[:ABREAST]:
                env = stack.enter_context(closing(self._make_env()))
                if players and (players[0][1].remembers or env.env is players[0][0].env):
                    break
                env.trigger = trigger
                players.append((env, Actor(self._policy, env.possible_agents)))
            groups = [seeds[start : start + len(players)] for start in range(0, len(seeds), len(players))]
            return [episode for group in groups for episode in _practise(players, group)]


@contextmanager
def playing(
    make_env: Callable[[], Any], policy: Any, seed: int, cores: int | None, progress: bool, **wrapping: Any
) -> Iterator[Team]:
    """Yield a team and its progress bar. Each process computes on one thread, so the cores do not change a result."""
    if not callable(make_env):
        raise UserError("make_env must be a function that returns a new environment, not the environment itself")
    CORES.check("cores", cores := len(os.sched_getaffinity(0)) if cores is None else cores)
    with threadpool_limits(1), tqdm(unit=" steps", unit_scale=True, disable=not progress, mininterval=1) as bar:
        yield Team(lambda **changes: SparseEnv(make_env(), **wrapping | changes), policy, seed, cores, bar)


def _steps(env: SparseEnv, actor: Actor, seed: int) -> Iterator[tuple[dict[Any, Any], np.ndarray, int]]:
    """Play an episode. Yield what was seen before each step, and the rewards by seat and the messages up to then."""
    actor.begin(seed)
    (observations, infos), rewards = env.reset(seed=seed), dict[Any, float]()
    for _ in range(MAX_STEPS + 1):
        seen = {agent: observations[agent] for agent in env.agents}
        sent = sum(infos[agent]["sent"] for agent in env.possible_agents if agent in observations)
        yield seen, _earned(env, rewards), sent
        if not seen:
            return
        observations, rewards, _, _, infos = env.step(actor(seen))
    raise UserError(ENDLESS)


def _earned(env: SparseEnv, rewards: dict[Any, float]) -> np.ndarray:
    """Return the team's rewards by seat."""
    earned = np.array([float(rewards.get(agent, 0)) for agent in env.possible_agents]) * (env.listeners.sizes > 0)
    if not np.isfinite(earned).all():
        raise UserError(f"the environment gave the rewards {rewards}, which are not all finite")
    return earned


def _score(env: SparseEnv, actor: Actor, seed: int) -> np.ndarray:
    return np.sum([(reward.sum(), sent) for _, reward, sent in _steps(env, actor, seed)], 0)


def _watch(env: SparseEnv, actor: Actor, seed: int) -> tuple[Any, ...]:
    """Return the agents' names, their vectors' sizes, and the episode as `Features.find` takes it."""
    agents, seen, shared = env.possible_agents, [], []
    for observations, _, _ in _steps(env, actor, seed):
        if observations:
            seen.append([flat(env.listeners.observations.get(agent, ())) for agent in agents])
            shared.append(env.listeners.truth)
    width = max(len(vector) for step in seen for vector in step)
    return [*map(str, agents)], env.listeners.sizes, (np.array([rows(step, width) for step in seen]), np.array(shared))


def _label(features: Features, env: SparseEnv, actor: Actor, seed: int) -> Samples:
    moments = [Moment.of(env, features, seen) for seen, _, _ in _steps(env, actor, seed)]
    return label(env, actor, seed, features, moments)


def _practise(players: list[tuple[SparseEnv, Actor]], seeds: Sequence[int]) -> list[Decisions]:
    """Play episodes side by side, since ζ costs hardly more for all of them than for one."""
    zeta, logs = players[0][0].trigger.zeta, [list[tuple[np.ndarray, ...]]() for _ in seeds]
    assert zeta
    for (env, actor), seed in zip(players, seeds, strict=False):
        actor.begin(seed)
        env.begin(seed)
    running = [(env, actor, log) for (env, actor), log in zip(players, logs, strict=False)]
    while running := [(env, actor, log) for env, actor, log in running if env.agents]:
        known = Knowledge.stacked([env.known for env, _, _ in running])
        if known.step == MAX_STEPS:
            raise UserError(ENDLESS)
        terms, logarithm = zeta.judge(known)
        for row, ((env, actor, log), send) in enumerate(zip(running, known.chance < eagerness(logarithm), strict=True)):
            playing = np.array([agent in env.agents for agent in env.possible_agents]) & (env.listeners.sizes > 0)
            observations, _ = env.talk(send)
            rewards, _, _ = env.advance(actor({agent: observations[agent] for agent in env.agents}))
            log.append((terms[row], logarithm[row], send & playing, playing, _earned(env, rewards)))
    return [Decisions._make([*map(np.array, zip(*log, strict=True)), np.arange(len(log))[::-1]]) for log in logs]
