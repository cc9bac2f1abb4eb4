"""PPO (Schulman and others, 2017) for one policy that all robots share. Sending is a second action, which has a price.

A robot sends when ζ exceeds the price. Every world draws its own price, so ζ learns what a message is worth, and one
model gives the whole curve. A message helps the neighbours, so a robot's advantage includes theirs.
"""

import math
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from edi_marl_ros.arrays import keep_freed_memory, ring
from edi_marl_ros.comm.belief import Estimator
from edi_marl_ros.comm.link import Link
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.checks import check_task
from edi_marl_ros.learn.lrrl import Lexicographic, regret
from edi_marl_ros.learn.recipe import Recipe
from edi_marl_ros.learn.rollout import SHARPNESS, Rollout, roll_out
from edi_marl_ros.learn.schedule import Schedule
from edi_marl_ros.learn.stack import Generators, Trained, prefixed, seed_mean, stacked, take, unstacked
from edi_marl_ros.team.frame import Frame
from edi_marl_ros.team.mind import Mind
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.network import Network, SetNetwork
from edi_marl_ros.team.observation import observer

FIRST_PUSH = 0.7
"""A new actor that has a frame begins by pushing this hard along it."""


class Samples(NamedTuple):
    """What one round learns from, each field `(seed, sample, ...)`."""

    before: Tensor
    after: Tensor
    number: Tensor
    send: Tensor
    free: Tensor
    push: Tensor
    likelihood: Tensor
    advantage: Tensor
    value: Tensor
    """The critic's target."""


class PpoTrainer(Schedule):
    """Alternates between playing new episodes and learning from them.

    Args:
        recipe: The game, the networks and the settings. Its `ppo` must be set.
        seeds: One team is trained for each, all in one stacked computation.
        device: Where the updates run. Episodes are always played on the processor.
        starts: A model to continue for each seed, or none to begin with new networks.
    """

    def __init__(
        self, recipe: Recipe, seeds: Sequence[int], device: torch.device, starts: Sequence[Model] = ()
    ) -> None:
        assert recipe.ppo
        super().__init__(recipe, seeds, device)
        self.settings = recipe.ppo
        check_task(recipe.game)
        keep_freed_memory()
        self.mind, critic, self.frame = _first_networks(recipe, Generators(seeds, "networks", device), starts, device)
        assert isinstance(self.mind.actor, Network)
        self.actor, self.critic = Trained(self.mind.actor), Trained(critic)
        self.zeta = Trained(self.mind.zeta) if self.mind.zeta else None
        self.learning = [self.actor, self.critic, *([self.zeta] if self.zeta else [])]
        self.lrrl = Lexicographic(recipe.lrrl, torch.zeros(len(seeds), device=device))
        self.sigma = recipe.exploration.start

    @property
    def state(self) -> dict[str, Tensor]:
        """Every tensor that learning changes, by name. With `turn`, it is all that a run needs to go on."""
        parts = zip(("actor", "critic", "zeta"), self.learning, strict=False)
        return prefixed({name: part.state for name, part in parts} | {"lrrl": self.lrrl.state})

    def round(self) -> dict[str, Tensor]:
        """Play, then update. Returns each seed's figures."""
        optimiser, done, self.sigma = self.recipe.optimiser, self.updates, self.exploration
        self.lrrl.active.fill_(self.progress >= self.recipe.lrrl.after)
        for part in self.learning:
            part.rate.fill_(self.learning_rate)
        rollouts, scores = zip(*map(self._play, range(len(self.seeds))), strict=True)
        played = Rollout(*(torch.from_numpy(np.stack(field)).to(self.device) for field in zip(*rollouts, strict=True)))
        samples, generators = self._samples(played), Generators(self.seeds, f"round {self.turn}", self.device)
        self.turn += 1
        order = generators.uniform(samples.send.shape[1]).argsort(-1)
        for update in range(self.updates - done):
            index = order[:, (torch.arange(optimiser.batch) + update * optimiser.batch) % order.shape[1]]
            loss = self._update(Samples(*(take(field, index) for field in samples)), generators)
        figures = {name: torch.tensor([score[name] for score in scores], device=self.device) for name in scores[0]}
        return figures | {"critic_loss": loss}

    def model(self, seed: int) -> Model:
        """Return the `seed`-th seed's team."""
        mind = self._mind(seed)
        return Model(self.recipe.game, mind, threshold=mind.trigger.value if self.zeta else 0.0, notes=self.notes(seed))

    def _mind(self, seed: int, dtype: type = float) -> Mind:
        def plain(part: Trained) -> Network:
            network: Any = unstacked(part.frozen, seed).map(lambda array: array.astype(dtype))
            return replace(network, frame=self.frame)

        talking, zeta = self.recipe.talking, plain(self.zeta) if self.zeta else None
        trigger = replace(talking.typical, value=self.settings.price) if zeta else talking.typical
        return replace(self.mind, actor=plain(self.actor), zeta=zeta, trigger=trigger)

    def _play(self, seed: int) -> tuple[Rollout, dict[str, float]]:
        """Play one seed's worlds: half on a perfect link and half on a lossy one, if the recipe has loss."""
        recipe, mind, rollouts = self.recipe, self._mind(seed, np.float32), []
        scores: dict[str, float] = {}
        rng = np.random.default_rng([self.seeds[seed], zlib.crc32(b"rollout"), self.turn])
        links = {"": Link()} | ({"lossy_": Link(recipe.flaws.loss)} if recipe.flaws.loss else {})
        for prefix, link in links.items():
            rollout, score = roll_out(
                recipe, mind, link, math.ceil(recipe.optimiser.worlds / len(links)), self.sigma, rng
            )
            rollouts.append(rollout)
            scores |= {prefix + name: float(np.mean(values)) for name, values in score.items()}
        return Rollout(*(np.concatenate(field, 1) for field in zip(*rollouts, strict=True))), scores

    @torch.no_grad()
    def _samples(self, played: Rollout) -> Samples:
        """Estimate advantages, and lay all steps but the last out in one row."""
        *taken, reward, distance = played
        steps = zip(played.before.unbind(1), played.number.unbind(1), strict=True)
        value = torch.stack([self._value(self.critic.frozen, *step) for step in steps], 1)
        gain = reward - played.number * played.send if self.zeta else reward
        advantage = advantages(gain[:, :-1], value, self.recipe.optimiser.discount, self.settings.trace)
        shared = (ring(advantage[..., None])[..., 0] / (1 + (distance[:, :-1] / self.settings.reach) ** 4)).sum(-1)
        spread, mean = torch.std_mean(shared, (1, 2, 3), keepdim=True)
        fields = *(field[:, :-1] for field in taken), (shared - mean) / (spread + 1e-8), advantage + value[:, :-1]
        return Samples(*(field.flatten(1, 3) for field in fields))

    def _update(self, batch: Samples, generators: Generators) -> Tensor:
        """Take one step for each network. Returns the critic's loss."""
        error = seed_mean((self._value(self.critic.live, batch.before, batch.number) - batch.value).square())
        self.critic.descend(error, tau=1.0)
        mean = self.actor.live.logits(batch.after)
        likelihood = (batch.push - mean).square().sum(-1) / (-2 * self.sigma**2)
        gain = seed_mean(self._clipped(likelihood - batch.likelihood[..., 0], batch.advantage))
        loss = -gain
        if self.recipe.lrrl.kernel != "none":
            # Stale shows the teammates as they were known before this step's messages, and the rest as it is.
            own = observer(self.recipe.game, self.mind.layout).own
            stale = torch.cat([batch.after[..., :own], batch.before[..., own:]], -1)
            disturbed = self.lrrl.disturb(batch.after, stale, generators.normal(*batch.after.shape[1:]))
            # K1 has the value of the return, and PPO's gradient.
            k1 = gain - gain.detach() + seed_mean(batch.value)
            loss = self.lrrl.loss(k1, regret(mean, self.actor.live.logits(disturbed)))
        self.actor.descend(loss + self.recipe.optimiser.logit_penalty * seed_mean(mean.square()), tau=1.0)
        if self.zeta:
            odds = SHARPNESS * (self.zeta.live.logits(batch.before)[..., 0] - batch.number.log())
            change = logsigmoid((2 * batch.send - 1) * odds) - batch.likelihood[..., 1]
            self.zeta.descend(-seed_mean(batch.free * self._clipped(change, batch.advantage)), tau=1.0)
        return error.detach()

    def _clipped(self, change: Tensor, advantage: Tensor) -> Tensor:
        """Return PPO's objective, given how an action's log-likelihood has changed since it was taken."""
        ratio, clip = change.clamp(max=2.0).exp(), self.settings.clip
        return torch.minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage)

    def _value(self, critic: Network, observation: Tensor, number: Tensor) -> Tensor:
        shown = 10 * number if self.zeta else number / max(self.recipe.talking.typical.value, 1e-6)
        return critic(torch.cat([shown[..., None], observation], -1))[..., 0]


def advantages(reward: Tensor, value: Tensor, discount: float, trace: float) -> Tensor:
    """Return generalised advantage estimates (Schulman and others, 2016), with `trace` as their λ.

    Steps are on the second axis, where `value` has one more than `reward`.
    """
    result = reward + discount * value[:, 1:] - value[:, :-1]
    for step in reversed(range(reward.shape[1] - 1)):
        result[:, step] += discount * trace * result[:, step + 1]
    return result


def _first_networks(
    recipe: Recipe, generators: Generators, starts: Sequence[Model], device: torch.device
) -> tuple[Mind, Network, Frame | None]:
    """Return a mind of stacked networks, new or continued, a new critic, and the frame that they all leave out."""
    assert recipe.ppo
    networks, talking, minds = recipe.networks, recipe.talking, [model.mind for model in starts]
    layout = minds[0].layout if minds else recipe.layout
    seen = observer(recipe.game, layout)
    frame = Frame.of(seen.axes, seen.column(recipe.ppo.frame)) if recipe.ppo.frame else None

    def draw(widths: Sequence[int], outputs: int, output: str, bias: Sequence[float], more: int = 0) -> Network:
        network = generators.network(1, more + seen.own, widths, outputs, output, item=seen.item)
        network.weights[-1].mul_(0.1)
        network.biases[-1].copy_(torch.tensor(bias))
        return network

    actor, zeta = draw(networks.actor, 2, "push", (FIRST_PUSH if frame else 0.0, 0.0)), None
    critic = draw(networks.critic, 1, "linear", (0.0,), more=1)
    if talking.rule == "learned":
        zeta = draw(networks.actor, 1, "exp", (math.log(math.sqrt(math.prod(talking.between))),))
    if minds:
        actors = [mind.actor for mind in minds if isinstance(mind.actor, SetNetwork) and mind.actor.output == "push"]
        if len(actors) < len(minds) or starts[0].game.name != recipe.game.name:
            raise UserError(f"PPO can only start from a model that it has trained on {recipe.game.name}")
        zetas = [mind.zeta for mind in minds if isinstance(mind.zeta, SetNetwork) and mind.zeta.output == "exp"]
        frame, actor = actors[0].frame, stacked([replace(part, frame=None) for part in actors], device)
        zeta = stacked([replace(part, frame=None) for part in zetas], device) if zeta and zetas else zeta
    estimator = talking.estimating or (minds[0].estimator if minds else Estimator.parse(recipe.game.task.estimator))
    return Mind(actor, layout, zeta=zeta, estimator=estimator), critic, frame
