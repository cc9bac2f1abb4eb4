"""The settings of a training run. They need no torch, so a mistake is reported at once."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

import numpy as np

from edi_marl_ros.errors import UserError, check_known
from edi_marl_ros.game import chance
from edi_marl_ros.game.rewards import reward
from edi_marl_ros.game.rules import Game
from edi_marl_ros.settings import SEEDS, Keyword, Range, Settings, Share
from edi_marl_ros.team.observation import FEATURES, THESIS_LAYOUT
from edi_marl_ros.team.symmetry import order
from edi_marl_ros.team.triggers import LIMITS, Trigger, trigger

MAX_ROUND, MAX_NOISE, MAX_UNITS = 2**22, 2**25, 2**27
"""Limits that keep a round, LRRL's noise for it and an update to a few GB each."""
LAYERS = Range(0, 16)

Widths = Annotated[tuple[int, ...], Range(1, 2048)]
Count = Annotated[int, Range(1, 10**8)]
Rate = Annotated[float, Range(0, 10**6)]
Labels = Literal["sender", "thesis", "rollout"]


@dataclass(frozen=True)
class Networks(Settings):
    """Hidden layer widths, and what the networks are shown."""

    layout: tuple[Keyword, ...] = THESIS_LAYOUT
    """The features of a predator's observation."""
    shared: bool = True
    """Whether all predators use one actor."""
    symmetric: bool = False
    """Build the arena's symmetries into the networks. Turn it off for a reward that lacks them."""
    actor: Widths = (64, 64)
    critic: Widths = (128, 128)
    prey: Widths = (64, 64)
    """The prey's actor and critic."""
    critic_inputs: Literal["state", "observations"] = "state"
    """The true state with beliefs and 2-D pushes, or all observations and five-number actions as in the thesis."""
    twin: bool = False
    """Two critics for the predators, bootstrapping from the lower."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_known("observation feature", self.layout, FEATURES)
        if not self.layout or (self.symmetric and "position" not in self.layout):
            raise UserError("layout needs a feature and, if symmetric, `position`")
        LAYERS.check("the number of hidden layers", max(map(len, (self.actor, self.critic, self.prey))))


@dataclass(frozen=True)
class Optimiser(Settings):
    """Each round plays one episode in every world, then updates."""

    worlds: Annotated[int, Range(1, 2**16)] = 256
    round_updates: Annotated[int, Range(1, 4096)] = 128
    replay_rounds: Count = 16
    """Fewer are kept if they would take over 512 MiB a seed."""
    batch: Annotated[int, Range(1, 2**14)] = 512
    learning_rate: Rate = 0.003
    final_rate: Share = 0.05
    """The share of the learning rate that is left at the end."""
    discount: Annotated[float, Range(0, 0.999)] = 0.9
    tau: Share = 0.01
    actor_every: Annotated[int, Range(1, 16)] = 2
    """Updates of the predators' critic for each update of the other networks."""
    reward_scale: Annotated[float, Range(0.0001, 100)] = 0.1
    logit_penalty: Rate = 0.001


@dataclass(frozen=True)
class Exploration(Settings):
    """ε, or the added noise's σ, is max(start · (1 − progress), floor)."""

    kind: Literal["epsilon", "additive"] = "additive"
    start: Share = 0.4
    floor: Share = 0.1


@dataclass(frozen=True)
class Opponents(Settings):
    """Shares of the worlds; the rest face the learning prey."""

    past: Share = 0.0
    """Snapshots of the prey from earlier in the run."""
    wanderers: Share = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.past + self.wanderers > 1:
            raise UserError("past and wanderers add up to more than 1")


@dataclass(frozen=True)
class Talking(Settings):
    """The trigger used in training. Each world draws its number from a range, so beliefs are fresh or stale."""

    rule: Keyword = "always"
    between: tuple[float, float] = (0.0, 0.0)

    @property
    def typical(self) -> Trigger:
        """The trigger at the middle of the range. A number beyond the rule's limits acts like the nearest within."""
        middle, limits = sum(self.between) / 2, LIMITS.get(self.rule)
        return Trigger(self.rule, min(max(middle, limits.low), limits.high) if limits else middle)


@dataclass(frozen=True)
class Flaws(Settings):
    """A third of the worlds are spared each flaw, a third get all of it, and the rest get a part."""

    lag: Share = 0.0
    """Share of a tick by which commands are late."""
    slip: Share = 0.0
    pose_noise: Annotated[float, Range(0, 0.1)] = 0.0
    """σ in metres. Velocities come from successive poses, so they are noisy too."""
    loss: Share = 0.0


@dataclass(frozen=True)
class Robustness(Settings):
    """LRRL (Algorithm 9), with Table 6-1's values."""

    kernel: Literal["none", "uniform", "gaussian", "stale"] = "none"
    size: Rate = 0.2
    """Half-width of the uniform kernel or σ of the Gaussian."""
    after: Share = 0.1
    """The share of training that passes before it is switched on."""
    beta1: Rate = 1.0
    beta2: Rate = 2.0
    eta: Rate = 0.002
    tolerance: Rate = 0.5


@dataclass(frozen=True)
class Fit(Settings):
    """The ζ-network and its threshold."""

    labels: Labels = "sender"
    """Q with and without the sender's message, Algorithm 6, or rewards of paired rollouts, which need no Q."""
    widths: Widths = (64, 64, 64)
    critic_updates: Count = 6000
    samples: Annotated[int, Range(1, 10**7)] = 800_000
    """Labels to fit, from all predators together."""
    updates: Count = 4000
    horizon: Annotated[int, Range(1, 100)] = 8
    """Steps of a rollout."""
    budget: Annotated[float, Range(0, 16000)] = 3.0
    """Messages an episode, from the whole team."""
    tolerated_loss: Annotated[float | None, Range(0, 10**4)] = None
    """Points of `thesis_score` to give up against always sending. If set, it replaces the budget."""
    calibration_episodes: Annotated[int, Range(1, 10**5)] = 2000

    def __post_init__(self) -> None:
        super().__post_init__()
        LAYERS.check("the number of hidden layers", len(self.widths))


@dataclass(frozen=True)
class Recipe(Settings):
    """All that decides a trained model."""

    game: Game = field(default_factory=Game)
    seed: Annotated[int, SEEDS] = 0
    updates: Count = 30000
    start: str | None = None
    """A model to continue from, perhaps in another environment. Its actors and layout replace those of `networks`."""
    learners: Literal["both", "predators", "prey", "critic"] = "both"
    candidates: Annotated[int, Range(1, 64)] = 1
    """Checkpoints from the second half of the run, of which the best against the run's own prey is kept."""
    networks: Networks = field(default_factory=Networks)
    optimiser: Optimiser = field(default_factory=Optimiser)
    exploration: Exploration = field(default_factory=Exploration)
    opponents: Opponents = field(default_factory=Opponents)
    talking: Talking = field(default_factory=Talking)
    flaws: Flaws = field(default_factory=Flaws)
    lrrl: Robustness = field(default_factory=Robustness)
    trigger: Fit | None = field(default_factory=Fit)
    """Unset, no ζ-network is fitted and the model keeps `talking.rule`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        reward.check(self.game.reward)
        trigger.check(self.talking.rule)
        if self.talking.rule == "learned" and self.start is None:
            raise UserError("talking.rule: learned needs `start`, a model with a ζ-network")
        if self.trigger and self.trigger.labels != "thesis" and self.game.steps < 2:
            raise UserError("a ζ-network needs game.steps of at least 2, since the start is known")
        self._check_memory()

    def _check_memory(self) -> None:
        optimiser, networks, pairs = self.optimiser, self.networks, self.game.predators**2
        units = self.game.predators * sum((*networks.actor, *networks.critic, *networks.prey, 1))
        limits = {"worlds": MAX_ROUND // (self.game.steps * pairs), "batch": MAX_UNITS // units}
        if self.lrrl.kernel in ("uniform", "gaussian"):
            limits["round_updates"] = MAX_NOISE // (optimiser.batch * pairs)
        for name, most in limits.items():
            if getattr(optimiser, name) > most:
                raise UserError(f"optimiser.{name} may be at most {most:,} in this recipe, or memory would run out")

    def check_symmetry(self) -> None:
        """Refuse to build symmetries into the networks that the reward lacks: they could not learn it."""
        game = self.game
        position = chance.starts(0, range(1000), game.predators + 1)[..., :2]
        images = [position[..., ::-1] * (-1, 1), *([position * (-1, 1)] if order(game.predators) == 8 else [])]
        rewards = game.rewards(position)
        if self.networks.symmetric and not all(np.allclose(game.rewards(image), rewards) for image in images):
            raise UserError(f"the reward {game.reward} lacks the arena's symmetries; set networks.symmetric: false")
