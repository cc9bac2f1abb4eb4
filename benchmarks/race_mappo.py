"""BenchMARL's MAPPO on `vector_env`, for `race.py`. Its robots observe what ours do, and send at every step."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch
from benchmarl.algorithms import MappoConfig
from benchmarl.environments.pettingzoo.common import PettingZooClass
from benchmarl.experiment import Experiment, ExperimentConfig
from benchmarl.experiment.callback import Callback
from benchmarl.models.mlp import MlpConfig
from tensordict import TensorDict
from torchrl.data import Bounded, Composite, Unbounded
from torchrl.envs import EnvBase

import edi_marl_ros as edi

SHIPPED = edi.load("deliver").using("always")
TUNED = {
    "lr": 0.003,
    "gamma": 0.7,
    "on_policy_n_envs_per_worker": 64,
    "on_policy_collected_frames_per_batch": 640,
    "on_policy_minibatch_size": 256,
    "on_policy_n_minibatch_iters": 4,
}
"""Changes to the default experiment."""


class Deliver(EnvBase):
    """The vector environment with an axis for the robots, as a critic of the whole team needs."""

    def __init__(self, worlds: int, seed: int) -> None:
        super().__init__(batch_size=[worlds])
        self.env, self.lead = edi.vector_env(SHIPPED, worlds=worlds), (worlds, SHIPPED.game.robots)
        self.group_map = {"agents": self.env.agents}
        seen = Unbounded((*self.lead, *self.env.single_observation_space.shape))
        self.observation_spec = self._spec(observation=seen)
        self.action_spec = self._spec(action=Bounded(0.0, 1.0, (*self.lead, 5)))
        self.reward_spec = self._spec(reward=Unbounded((*self.lead, 1)))
        self._set_seed(seed)

    def _spec(self, **specs: Any) -> Composite:
        return Composite(agents=Composite(specs, shape=self.lead), shape=self.batch_size)

    def _data(self, over: bool, **rows: Any) -> TensorDict:
        agents = {name: torch.tensor(x).reshape(*self.lead[::-1], -1).transpose(0, 1) for name, x in rows.items()}
        done = torch.full((*self.batch_size, 1), over)
        data = {"agents": TensorDict(agents, self.lead), "done": done, "terminated": torch.zeros_like(done)}
        return TensorDict(data, self.batch_size)

    def _set_seed(self, seed: int) -> None:
        self.env.reset(seed=seed + 1000)

    def _reset(self, _: Any) -> TensorDict:
        return self._data(False, observation=self.env.reset()[0])

    def _step(self, data: TensorDict) -> TensorDict:
        seen, reward, _, over, infos = self.env.step(data["agents", "action"].transpose(0, 1).flatten(0, 1).numpy())
        return self._data(bool(over[0]), observation=infos.get("final_obs", seen), reward=reward)


class Task(PettingZooClass):
    """Tells BenchMARL of it. The rest is as for any environment of PettingZoo's."""

    def get_env_fun(self, num_envs: int, seed: int, **_: Any) -> Callable[[], EnvBase]:
        """Return a maker of so many worlds."""
        return lambda: Deliver(num_envs, seed)

    def supports_continuous_actions(self) -> bool:
        """Say that actions are continuous."""
        return True

    def observation_spec(self, env: EnvBase) -> Composite:
        """Return one world's."""
        return env.full_observation_spec_unbatched

    def action_spec(self, env: EnvBase) -> Composite:
        """Return one world's."""
        return env.full_action_spec_unbatched


class Scoring(Callback):
    """Shows the mean of the policy's distribution to a judge, as a model of ours."""

    judge: Callable[[edi.Model], None]

    def on_batch_collected(self, _: Any) -> None:
        """Call the judge."""
        arrays = sorted((array.detach() for array in self.experiment.policy.parameters()), key=lambda array: array.ndim)
        *hidden, (weight, bias) = zip(arrays[3:], arrays[:3], strict=True)
        actor = edi.Network.from_layers([*hidden, (weight[:5], bias[:5])], activation="tanh", output="tanh")
        Scoring.judge(replace(SHIPPED, mind=replace(SHIPPED.mind, actor=actor, zeta=None)))


def train(changes: dict[str, Any], seed: int, judge: Callable[[edi.Model], None]) -> None:
    """Train until the judge ends the program."""
    Scoring.judge = judge  # BenchMARL pickles its callbacks' instances.
    config = ExperimentConfig.get_from_yaml()
    config.loggers, config.evaluation, config.create_json = [], False, False
    for key, value in changes.items():
        setattr(config, key, type(getattr(config, key))(value))
    task = Task("deliver", {"max_cycles": SHIPPED.game.steps})
    network = MlpConfig(num_cells=[64, 64], layer_class=torch.nn.Linear, activation_class=torch.nn.Tanh)
    with tempfile.TemporaryDirectory() as config.save_folder:
        Experiment(task, MappoConfig.get_from_yaml(), network, seed, config, network, callbacks=[Scoring()]).run()
