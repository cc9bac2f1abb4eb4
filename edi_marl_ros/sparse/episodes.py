"""Playing a user's team on all cores."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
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
from edi_marl_ros.sparse.labels import Moment, Samples, label
from edi_marl_ros.sparse.policy import Actor
from edi_marl_ros.sparse.trigger import FittedTrigger, resolve
from edi_marl_ros.sparse.vectors import flat, rows

CORES, MAX_STEPS, STEPS_A_JOB = Range(0, 4096), 20_000, 500


class Outcome(NamedTuple):
    """What a trigger made of some episodes, one entry for each."""

    returns: np.ndarray
    """The team's summed reward."""
    messages: np.ndarray


class Team:
    """A user's environment and policy. An episode depends only on its trigger and its seed.

    Args:
        make_env: Returns a new `SparseEnv`.
        policy: As for `fit_trigger`.
        seed: Fixes all episodes.
        cores: How many processes play at once.
        bar: Counts the steps played.
    """

    def __init__(self, make_env: Callable[[], SparseEnv], policy: Any, seed: int, cores: int, bar: tqdm) -> None:
        self._make_env, self._policy, self.seed, self._cores, self.bar = make_env, policy, seed, cores, bar
        self.length = 50.0
        """The mean steps of an episode."""
        watched = self._map(_watch, [resolve("always")] * 6 + [resolve("never")] * 2, self.seeds("watch", 8))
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

    def _map(self, task: Callable[..., Any], triggers: Sequence[FittedTrigger], seeds: Sequence[int]) -> list[Any]:
        episodes, size = list(zip(triggers, seeds, strict=True)), max(round(STEPS_A_JOB / self.length), 1)
        jobs = [partial(self._job, task, episodes[start : start + size]) for start in range(0, len(episodes), size)]
        results = {}
        for number, results[number] in forked(jobs, self._cores):
            self.bar.update(round(len(results[number]) * self.length))
        return [result for number in range(len(jobs)) for result in results[number]]

    def _job(self, task: Callable[..., Any], episodes: list[tuple[FittedTrigger, int]]) -> list[Any]:
        with closing(self._make_env()) as env:
            actor, results = Actor(self._policy, env.possible_agents), []
            for env.trigger, seed in episodes:
                results.append(task(env, actor, seed))
            return results


@contextmanager
def playing(
    make_env: Callable[[], Any], policy: Any, seed: int, cores: int | None, progress: bool, **wrapping: Any
) -> Iterator[Team]:
    """Yield a team and its progress bar. Each process computes on one thread, so the cores do not change a result."""
    if not callable(make_env):
        raise UserError("make_env must be a function that returns a new environment, not the environment itself")
    CORES.check("cores", cores := len(os.sched_getaffinity(0)) if cores is None else cores)
    with threadpool_limits(1), tqdm(unit=" steps", unit_scale=True, disable=not progress, mininterval=1) as bar:
        yield Team(lambda: SparseEnv(make_env(), **wrapping), policy, seed, cores, bar)


def _steps(env: SparseEnv, actor: Actor, seed: int) -> Iterator[tuple[dict[Any, Any], np.ndarray, int]]:
    """Play an episode. Yield what was seen before each step, and the rewards by seat and the messages up to then."""
    actor.begin(seed)
    (observations, infos), rewards = env.reset(seed=seed), dict[Any, float]()
    for _ in range(MAX_STEPS + 1):
        seen, sizes = {agent: observations[agent] for agent in env.agents}, env.listeners.sizes
        reward = np.array([float(rewards.get(agent, 0)) for agent in env.possible_agents]) * (sizes > 0)
        if not np.isfinite(reward).all():
            raise UserError(f"the environment gave the rewards {rewards}, which are not all finite")
        yield seen, reward, sum(infos[agent]["sent"] for agent in env.possible_agents if agent in observations)
        if not seen:
            return
        observations, rewards, _, _, infos = env.step(actor(seen))
    raise UserError(f"an episode has not ended after {MAX_STEPS:,} steps; give the environment a time limit")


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
    moments = [Moment.of(env, features, seen, reward) for seen, reward, _ in _steps(env, actor, seed)]
    return label(env, actor, seed, features, moments)
