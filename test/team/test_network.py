from dataclasses import replace

import gymnasium
import numpy as np
import pytest
import torch
from stable_baselines3 import PPO, SAC, TD3
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize
from torch import nn

import edi_marl_ros as edi
from edi_marl_ros.learn.stack import Generators, unstacked

PREY = edi.load("tag").prey


class Spaces(gymnasium.Env):
    observation_space, action_space = gymnasium.spaces.Box(-9, 9, (10,)), gymnasium.spaces.Box(0, 1, (5,))


def saved_and_loaded(actor, path):
    edi.save(edi.Model(edi.Game(), edi.Mind(actor), PREY), path / "model.npz")
    return edi.load(path / "model.npz").mind.actor


@pytest.mark.parametrize("activation", [nn.ReLU, nn.Tanh, nn.LeakyReLU, nn.ELU])
@pytest.mark.parametrize(
    ("algorithm", "parts", "output"),
    [
        (PPO, lambda policy: [*policy.mlp_extractor.policy_net, policy.action_net], "clip"),
        (SAC, lambda policy: [*policy.actor.latent_pi, policy.actor.mu], "tanh"),
        (TD3, lambda policy: policy.actor.mu, "tanh"),
    ],
)
def test_stable_baselines_actors_act_as_they_do_there(tmp_path, algorithm, parts, output, activation):
    rng, env = np.random.default_rng(0), VecNormalize(DummyVecEnv([Spaces]), clip_obs=2)
    env.obs_rms.update(rng.normal(0.5, 0.3, (100, 10)))
    small = {} if algorithm is PPO else {"buffer_size": 1}
    theirs = algorithm(
        "MlpPolicy", env, policy_kwargs={"activation_fn": activation, "net_arch": [8, 8]}, seed=0, **small
    )
    linears = [layer for layer in parts(theirs.policy) if isinstance(layer, nn.Linear)]
    linears[-1].weight.data.normal_(generator=torch.manual_seed(0))
    actor = edi.Network.from_layers(
        [(layer.weight.detach(), layer.bias.detach()) for layer in linears],
        activation=activation,
        output=output,
        mean=env.obs_rms.mean,
        std=np.sqrt(env.obs_rms.var + env.epsilon),
        clip=env.clip_obs,
    )
    seen = rng.normal(size=(50, 10))
    wanted = theirs.predict(env.normalize_obs(seen), deterministic=True)[0]
    assert wanted.std() > 0.05
    assert actor(seen) == pytest.approx(wanted, abs=1e-5)
    assert saved_and_loaded(actor, tmp_path)(seen) == pytest.approx(wanted, abs=1e-5)


def test_names_are_read_in_any_case_and_others_are_refused():
    layers = [(np.ones((3, 10)), np.zeros(3)), (np.ones((5, 3)), np.zeros(5))]
    assert edi.Network.from_layers(layers, activation="ReLU", output="Linear")(-np.ones(10)).tolist() == [0] * 5
    for wrong, cause in [({"activation": nn.GELU}, "activation 'gelu'"), ({"output": "sigmoid"}, "output 'sigmoid'")]:
        with pytest.raises(edi.UserError, match=cause):
            edi.Network.from_layers(layers, **wrong)
    with pytest.raises(edi.UserError, match="positive std"):
        edi.Model(edi.Game(), edi.Mind(edi.Network.from_layers(layers, mean=np.ones(10), std=np.zeros(10))), PREY)


def test_a_subclass_is_not_saved_as_something_else(tmp_path):
    class Mine(edi.Network):
        def squash(self, logits):
            return 0 * logits

    with pytest.raises(edi.UserError, match=r"class Mine.*edi\.policy"):
        saved_and_loaded(Mine.from_layers([(np.ones((5, 10)), np.zeros(5))]), tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_set_network_ignores_order_and_repeats_in_both_libraries():
    stacked = Generators([0], "test", torch.device("cpu")).network(1, 3, (8, 8), 2, "linear", item=2)
    network, rng = unstacked(stacked, 0), np.random.default_rng(0)
    own, items = rng.normal(size=(6, 3)), rng.normal(size=(6, 4, 2))

    def row(*order):
        return np.hstack([own, items[:, order].reshape(6, -1)])

    wanted = network(row(0, 1, 2))
    assert network(row(2, 0, 1, 1, 0)) == pytest.approx(wanted)
    assert network(row(0, 1, 3)) != pytest.approx(wanted)
    assert network.of(0)(row(0, 1, 2)[4]) == pytest.approx(wanted[4])
    assert stacked(torch.tensor(row(0, 1, 2))[None].float())[0].numpy() == pytest.approx(wanted, abs=1e-5)


def test_the_fingerprint_covers_the_prey_and_how_networks_are_evaluated():
    tag = edi.load("tag")
    others = [
        tag.against(edi.load("search")),
        tag.using(estimator="line"),
        replace(tag, mind=replace(tag.mind, actor=replace(tag.mind.actor, activation="tanh"))),
    ]
    assert (
        len({model.fingerprint for model in (tag, *others)}) == 4 and tag.using("never").fingerprint == tag.fingerprint
    )
