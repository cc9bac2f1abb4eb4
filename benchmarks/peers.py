"""The peers' side of `speed.py`, for a Python that has them. It prints the processor time of one unit of work."""

import statistics
import sys
import tempfile
import time
import timeit
from itertools import pairwise

WORLDS, STEPS = 4096, 61


def jaxmarl() -> float:
    """Time a step of two predators and a prey without obstacles, as one compiled scan with no resets."""
    import jax
    from jaxmarl import make

    env = make("MPE_simple_tag_v3", num_good_agents=1, num_adversaries=2, num_obs=0, action_type="Continuous")
    keys = jax.random.split(jax.random.PRNGKey(0), WORLDS)
    _, start = jax.vmap(env.reset)(keys)
    actions = {name: jax.random.uniform(keys[i], (STEPS, WORLDS, 5)) for i, name in enumerate(env.agents)}

    def step(state: object, action: dict) -> tuple:
        observations, state, rewards, *_ = jax.vmap(env.step_env)(keys, state, action)
        return state, (observations, rewards)

    episode = jax.jit(lambda state, actions: jax.lax.scan(step, state, actions))
    times = timeit.repeat(lambda: jax.block_until_ready(episode(start, actions)), timer=time.process_time, number=1)
    return statistics.median(times[1:]) / WORLDS / STEPS


def torchrl() -> float:
    """Time a step of one of our worlds as TorchRL sees it, with random actions that it draws."""
    from torchrl.envs import GymWrapper

    import edi_marl_ros as edi

    env = GymWrapper(edi.vector_env(worlds=1024, environment="particle"))
    times = timeit.repeat(lambda: env.rollout(STEPS), timer=time.process_time, number=1)
    return statistics.median(times[1:]) / 1024 / STEPS


def benchmarl() -> float:
    """Time a MADDPG update of both sides, with one step of 64 VMAS worlds, at batch 512."""
    import torch
    from benchmarl.algorithms import MaddpgConfig
    from benchmarl.environments import VmasTask
    from benchmarl.experiment import Experiment, ExperimentConfig
    from benchmarl.experiment.callback import Callback
    from benchmarl.models.mlp import MlpConfig

    times = []
    Callback.on_batch_collected = lambda *_: times.append(time.process_time())
    task, config = VmasTask.SIMPLE_TAG.get_from_yaml(), ExperimentConfig.get_from_yaml()
    task.config.update(num_good_agents=1, num_adversaries=2, num_landmarks=0, max_steps=STEPS)
    config.off_policy_n_envs_per_worker, config.off_policy_collected_frames_per_batch = 64, 64 * STEPS
    config.off_policy_n_optimizer_steps, config.off_policy_train_batch_size = STEPS, 512
    config.max_n_iters, config.max_n_frames, config.loggers = 5, None, []
    config.evaluation = config.create_json = False
    network = MlpConfig(num_cells=[64, 64], layer_class=torch.nn.Linear, activation_class=torch.nn.ReLU)
    with tempfile.TemporaryDirectory() as config.save_folder:
        Experiment(task, MaddpgConfig.get_from_yaml(), network, 0, config, network, callbacks=[Callback()]).run()
    return statistics.median(later - earlier for earlier, later in pairwise(times[1:])) / STEPS


if __name__ == "__main__":
    print({"jaxmarl": jaxmarl, "torchrl": torchrl, "benchmarl": benchmarl}[sys.argv[1]]())
