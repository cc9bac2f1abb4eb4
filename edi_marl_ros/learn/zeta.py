"""Fitting the ζ-network of frozen actors: a critic, then labels, then regression."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from edi_marl_ros.errors import UserError
from edi_marl_ros.learn.labels import LABELS
from edi_marl_ros.learn.progress import Progress, Report
from edi_marl_ros.learn.recipe import Exploration, Fit, Flaws, Recipe, Robustness, Talking
from edi_marl_ros.learn.replayed import Graphed
from edi_marl_ros.learn.stack import Generators, Trained, seed_mean, take, unstacked
from edi_marl_ros.learn.trainer import Trainer
from edi_marl_ros.play.calibrate import calibrate
from edi_marl_ros.play.evaluate import Trial
from edi_marl_ros.team import sightings
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.network import Network
from edi_marl_ros.team.observation import observer
from edi_marl_ros.team.symmetry import Symmetry

BATCH, RATE, STRIDE = 512, 0.003, 100


def frozen_trainer(
    recipe: Recipe, fit: Fit, models: Sequence[Model], seeds: Sequence[int], device: torch.device
) -> Trainer:
    """Return a trainer in which only the critic learns, on beliefs about as stale as the budget will leave them."""
    talking, optimiser = Talking(), recipe.optimiser
    if fit.labels == "thesis" and observer(recipe.game, models[0].mind.layout).item:
        raise UserError("the thesis's labels compare two observations, so they need perceptrons; choose other labels")
    if fit.labels != "thesis":
        game, budget = recipe.game, fit.budget if fit.tolerated_loss is None else None
        share = max(budget / (game.robots * game.steps), 0.01) if budget is not None else 0.05
        talking = Talking("delta", (0.0, min(0.4 * share**-0.5, 2.5)))
        if sightings.are_reported(game.shapes.message):
            talking = Talking("seeing", (0.3 / share, 1.0 / share))
    settings = replace(
        recipe,
        updates=fit.critic_updates,
        learners="critic",
        candidates=1,
        league=None,
        optimiser=replace(optimiser, learning_rate=min(optimiser.learning_rate, RATE), final_rate=0.05, compiled=False),
        exploration=Exploration("additive", 0.15, 0.15),
        talking=talking,
        flaws=Flaws(),
        lrrl=Robustness(),
    )
    return Trainer(settings, seeds, device, models)


def fit_zeta(trainer: Trainer, fit: Fit, report: Report) -> list[Network]:
    """Return each seed's ζ-network for a frozen trainer's actors."""
    while fit.labels != "rollout" and trainer.turn < trainer.rounds:
        loss = trainer.round()["critic_loss"]
        report(Progress("critic", trainer.updates, fit.critic_updates, {"critic_loss": float(loss.mean())}))

    rounds: list[tuple[Tensor, Tensor]] = []
    while sum(labels[0].numel() for _, labels in rounds) < fit.samples:
        rounds.append(LABELS[fit.labels](trainer, fit, trainer.moments(f"labels {len(rounds)}")))
        report(Progress("zeta", 0, fit.updates, {}))
    inputs, labels = (torch.cat(column, 1) for column in zip(*rounds, strict=True))
    rounds.clear()

    network = _regress(trainer, fit, inputs, labels, report)
    if fit.labels == "thesis":
        network.weights[0][..., -1, :] = 0
    return [unstacked(network, seed) for seed in range(len(trainer.seeds))]


def inherit(trainer: Trainer, earlier: Trainer) -> None:
    """Start from the critic of the run that trained the actors, and face its opponents."""
    state = trainer.state
    for name, tensor in earlier.state.items():
        if name.startswith(("critic/", "pool/")):
            state[name].copy_(tensor)


def with_trigger(model: Model, zeta: Network, fit: Fit, trial: Trial) -> Model:
    """Give a model its ζ-network, and make the calibrated learned trigger its default."""
    model = replace(model, mind=replace(model.mind, zeta=zeta))
    trial = replace(trial, episodes=fit.calibration_episodes)
    return calibrate(model, trial, fit.budget, fit.tolerated_loss, metric=fit.metric)


def _regress(trainer: Trainer, fit: Fit, inputs: Tensor, labels: Tensor, report: Report) -> Network:
    generators, actor = Generators(trainer.seeds, "zeta", trainer.device), trainer.mind.actor
    copies, symmetry = (actor.copies, actor.symmetry) if isinstance(actor, Network) else (1, None)
    seen = observer(trainer.recipe.game, trainer.mind.layout)
    size, symmetry = (seen.own, symmetry) if seen.item else (inputs.shape[-1], symmetry and _doubled(symmetry))
    zeta = Trained(generators.network(copies, size, fit.widths, 1, "linear", symmetry, seen.item))
    scale = seed_mean(labels.square()).sqrt().clamp(min=1e-9)[:, None, None]
    labels = labels / scale

    @Graphed
    def update(index: Tensor) -> Tensor:
        loss = seed_mean((zeta.live(take(inputs, index))[..., 0] - take(labels, index)).square())
        zeta.descend(loss, tau=0.02)
        return loss.detach()

    for done in range(0, fit.updates, STRIDE):
        zeta.rate.fill_(RATE * (1 - done / fit.updates))
        count = min(STRIDE, fit.updates - done)
        for index in generators.below(labels.shape[1], count, 2 * BATCH // labels.shape[2]).unbind(1):
            loss = update(index)
        report(Progress("zeta", done + count, fit.updates, {"zeta_loss": float(loss.mean())}))
    for last in (zeta.frozen.weights[-1], zeta.frozen.biases[-1]):
        last *= scale[..., None]
    return zeta.frozen


def _doubled(symmetry: Symmetry) -> Symmetry:
    """Extend an observation's symmetry to `zeta_inputs`."""
    change = tuple(symmetry.size + start for start in symmetry.vectors)
    return replace(symmetry, size=2 * symmetry.size + 1, vectors=symmetry.vectors + change)
