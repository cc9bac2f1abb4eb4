"""The settings of a training run. They need no torch, so a mistake is reported at once."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from edi_marl_ros.comm.belief import Estimator
from edi_marl_ros.comm.triggers import HEARTBEATS, LIMITS, Trigger, trigger
from edi_marl_ros.errors import UserError
from edi_marl_ros.game import checks
from edi_marl_ros.game.rules import Game
from edi_marl_ros.play.score import metric
from edi_marl_ros.settings import SEEDS, Keyword, Range, Settings, Share
from edi_marl_ros.team.observation import NEIGHBOURS, default_layout, for_any_size, observer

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

    kind: Literal["perceptron", "set"] = "perceptron"
    """Networks over a set see the nearest teammates in no order, and all robots share them: they play any team size."""
    neighbours: Annotated[int, NEIGHBOURS] = 4
    """How many teammates are in that set."""
    layout: tuple[Keyword, ...] = ()
    """The features of an observation; by default the task's."""
    shared: bool = True
    """Whether all robots use one actor."""
    symmetric: bool = False
    """Build the task's symmetries into the networks. Turn it off for a reward that lacks them."""
    actor: Widths = (64, 64)
    critic: Widths = (128, 128)
    prey: Widths = (64, 64)
    """The opponent's actor and critic."""
    critic_inputs: Literal["state", "observations"] = "state"
    """`state` is the truth, the errors in teammates' believed positions, any sightings that they have reported, and the
    2-D pushes. `observations` is all observations and five-number actions, as in the thesis."""
    twin: bool = False
    """Two critics for the team, bootstrapping from the lower."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.layout and self.symmetric and "position" not in self.layout:
            raise UserError("a symmetric layout needs `position`")
        if self.kind == "set" and not (self.actor and self.critic and self.prey):
            raise UserError("networks over a set need at least one hidden layer each")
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
    """Updates of the team's critic for each update of the other networks."""
    reward_scale: Annotated[float, Range(0.0001, 100)] = 0.1
    logit_penalty: Rate = 0.001
    compiled: bool = False
    """On a CPU, compile MADDPG's update. That takes a C++ compiler and up to a minute, and it rounds differently."""


@dataclass(frozen=True)
class Exploration(Settings):
    """ε, or the added noise's σ, is max(start · (1 − progress), floor)."""

    kind: Literal["epsilon", "additive"] = "additive"
    start: Share = 0.4
    floor: Share = 0.1


@dataclass(frozen=True)
class Opponents(Settings):
    """Shares of the worlds; the rest face the learning opponent."""

    past: Share = 0.0
    """Snapshots of the opponent from earlier in the run."""
    wanderers: Share = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.past + self.wanderers > 1:
            raise UserError("past and wanderers add up to more than 1")


@dataclass(frozen=True)
class League(Settings):
    """Opponents that are trained to exploit the frozen team, one after another. They fill `opponents.past`."""

    exploiters: Annotated[int, Range(1, 1000)] = 14
    """How many there are, at even intervals through the team's updates."""
    updates: Count = 5000
    """The updates that each of them gets."""


@dataclass(frozen=True)
class Talking(Settings):
    """The trigger used in training. Each world draws its number from a range, so beliefs are fresh or stale."""

    rule: Keyword = "always"
    between: tuple[float, float] = (0.0, 0.0)
    between_lossy: tuple[float, float] | None = None
    """The range in PPO's worlds with a lossy link, if it differs."""
    heartbeat: Annotated[int, HEARTBEATS] = 0
    """Also send after this many silent steps."""
    estimator: str | None = None
    """How teammates are believed to move between messages. The model keeps it."""

    @property
    def estimating(self) -> Estimator | None:
        """The estimator, if one is given or the rule implies one."""
        if self.rule == "predict" and (self.estimator or "line").lower() != "line":
            raise UserError(f"the rule predict has the estimator line; with {self.estimator}, use the rule delta")
        text = "line" if self.rule == "predict" else self.estimator
        return Estimator.parse(text) if text else None

    @property
    def typical(self) -> Trigger:
        """The trigger at the middle of the range. A number beyond the rule's limits acts like the nearest within."""
        middle, limits = sum(self.between) / 2, LIMITS.get(self.rule)
        return Trigger(self.rule, min(max(middle, limits.low), limits.high) if limits else middle, self.heartbeat)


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
class Ppo(Settings):
    """PPO in place of MADDPG. `exploration` gives the σ of its pushes, and `talking.rule: learned` trains ζ too."""

    horizon: Annotated[int, Range(1, 1000)] = 48
    """Steps of each episode that a round plays."""
    trace: Share = 0.7
    """The λ of generalised advantage estimation."""
    clip: Share = 0.2
    reach: Annotated[float, Range(0.001, 1000)] = 0.8
    """Metres at which a teammate's advantage counts half for a robot."""
    price: Annotated[float, Range(0, 10**6)] = 0.025
    """The finished model's threshold for ζ, unless `trigger` calibrates one."""
    frame: Keyword | None = None
    """A vector of the observation, such as `course`. The networks see and push in a frame that points along it."""


@dataclass(frozen=True)
class Fit(Settings):
    """The ζ-network and its threshold."""

    labels: Labels = "sender"
    """Q with and without the sender's message, Algorithm 6, or rewards of paired rollouts, which need no Q."""
    widths: Widths = (64, 64, 64)
    critic_updates: Count = 6000
    samples: Annotated[int, Range(1, 10**7)] = 800_000
    """Labels to fit, from all robots together."""
    updates: Count = 4000
    practice: Annotated[float, Range(0, 1000)] = 0.0
    """For each of `samples`, the decisions in its own episodes from which `edi-marl fit-trigger` then improves ζ."""
    horizon: Annotated[int, Range(1, 100)] = 8
    """Steps of a rollout."""
    budget: Annotated[float | None, Range(0, 256_000)] = 3.0
    """Messages an episode, from the whole team. Unset, it sends as few as keep 95% of what messages gain."""
    tolerated_loss: Annotated[float | None, Range(0, 10**4)] = None
    """How much of `metric` to give up against always sending. If set, it replaces the budget."""
    metric: str | None = None
    """By default the task's score."""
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
    learners: Literal["both", "team", "predators", "prey", "critic"] = "both"
    """`predators` is the team, and `prey` the opponent."""
    candidates: Annotated[int, Range(1, 64)] = 1
    """Checkpoints from the second half of the run, of which the best against the run's own opponents is kept."""
    networks: Networks = field(default_factory=Networks)
    optimiser: Optimiser = field(default_factory=Optimiser)
    exploration: Exploration = field(default_factory=Exploration)
    opponents: Opponents = field(default_factory=Opponents)
    league: League | None = None
    """Unset, the past opponents are snapshots of the learning one."""
    talking: Talking = field(default_factory=Talking)
    flaws: Flaws = field(default_factory=Flaws)
    lrrl: Robustness = field(default_factory=Robustness)
    ppo: Ppo | None = None
    """Unset, the team learns by MADDPG."""
    trigger: Fit | None = field(default_factory=Fit)
    """Unset, no ζ-network is fitted and the model keeps `talking.rule`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.game.task.sources()  # It looks up each name of a user's function.
        metric(self.game, self.trigger.metric if self.trigger else None)
        observer(self.game, self.layout)
        (self.talking.estimating or Estimator()).check(self.game.shapes.message)
        if self.learners == "prey" and not self.game.opponent:
            raise UserError(f"{self.game.name} has no opponent that could learn")
        trigger.check(self.talking.rule)
        if self.talking.rule == "learned" and self.start is None and not self.ppo:
            raise UserError("talking.rule: learned needs `start`, a model with a ζ-network")
        if self.trigger and self.trigger.labels != "thesis" and self.game.steps < 2:
            raise UserError("a ζ-network needs game.steps of at least 2, since the start is known")
        if self.league and not (self.game.opponent and self.start and self.opponents.past >= 0.1):
            raise UserError("a league needs an opponent, a model to `start` from, and opponents.past of at least 0.1")
        if self.league and self.learners not in ("team", "predators"):
            raise UserError("a league trains its opponents by itself; set `learners: team`")
        if self.ppo:
            self._check_ppo(self.ppo)
        self._check_memory()

    @property
    def layout(self) -> tuple[str, ...]:
        """The features that a new team observes."""
        layout = self.networks.layout or default_layout(self.game)
        return for_any_size(layout, self.networks.neighbours) if self.networks.kind == "set" else layout

    @property
    def symmetries(self) -> int:
        """How many symmetries are built into the networks."""
        return self.game.task.symmetries if self.networks.symmetric else 1

    @property
    def team_learns(self) -> bool:
        """Whether the team's actor changes."""
        return self.learners in ("both", "team", "predators")

    @property
    def opponent_learns(self) -> bool:
        """Whether the opponent's actor changes, if there is one."""
        return self.learners in ("both", "prey")

    def spelt_out(self) -> "Recipe":
        """Return the recipe with its layout named, so that it no longer depends on the task's default."""
        return replace(self, networks=replace(self.networks, layout=self.networks.layout or default_layout(self.game)))

    def _check_ppo(self, ppo: Ppo) -> None:
        talking, exploration = self.talking, self.exploration
        needs = {
            "a task without an opponent": not self.game.opponent,
            "networks.kind: set": self.networks.kind == "set",
            "networks.symmetric: false; see ppo.frame": not self.networks.symmetric,
            "candidates: 1, and a team that learns": self.candidates == 1 and self.team_learns,
            "additive exploration with a floor above 0": exploration.kind == "additive" and exploration.floor > 0,
        }
        if talking.rule == "learned":
            needs["prices above 0 in talking.between"] = min(talking.between + (talking.between_lossy or ())) > 0
        for need in (need for need, met in needs.items() if not met):
            raise UserError(f"PPO needs {need}")
        if ppo.frame:
            observer(self.game, self.layout).column(ppo.frame)

    def _check_memory(self) -> None:
        optimiser, networks, pairs = self.optimiser, self.networks, self.game.robots**2
        units = self.game.robots * sum((*networks.actor, *networks.critic, *networks.prey, 1))
        steps = min(self.ppo.horizon, self.game.steps) if self.ppo else self.game.steps
        limits = {"worlds": MAX_ROUND // (steps * pairs), "batch": MAX_UNITS // units}
        if self.lrrl.kernel in ("uniform", "gaussian"):
            limits["round_updates"] = MAX_NOISE // (optimiser.batch * pairs)
        for name, most in limits.items():
            if getattr(optimiser, name) > most:
                raise UserError(f"optimiser.{name} may be at most {most:,} in this recipe, or memory would run out")

    def check_task(self) -> None:
        """Refuse a mistake in the task, and symmetries that it lacks: the networks could not learn it."""
        checks.check_task(self.game)
        if self.networks.symmetric:
            checks.check_symmetries(self.game)
