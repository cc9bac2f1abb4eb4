"""`edi-marl fit-trigger`: fit ζ to a frozen team, improve it on its own episodes, and check it against simple rules."""

from dataclasses import asdict, replace

import torch

from edi_marl_ros.learn.pipeline import one_thread
from edi_marl_ros.learn.progress import Report, quiet
from edi_marl_ros.learn.recipe import Fit, Opponents, Recipe, Talking
from edi_marl_ros.learn.reinforce import reinforce
from edi_marl_ros.learn.stack import open_device
from edi_marl_ros.learn.zeta import fit_zeta, frozen_trainer, with_trigger
from edi_marl_ros.play.calibrate import HELD_OUT, against_simple_rules
from edi_marl_ros.play.evaluate import Trial, evaluate
from edi_marl_ros.team.model import Model
from edi_marl_ros.team.network import Network

ROUGH_EPISODES, COVERED = 256, 0.999
"""Episodes that set the threshold to practise at, and the share of the fitted errors that lie within `zeta_limit`."""


def fit_trigger(model: Model, recipe: Recipe, trial: Trial, device: str = "cpu", report: Report = quiet) -> Model:
    """Give any frozen team a ζ-network, and the best of it and the simple rules as its trigger.

    The recipe's `trigger` says how, and the rest shapes its critic. `notes["rivals"]` tells how each rule fared.
    """
    fit, actor, game = recipe.trigger or Fit(), model.mind.actor, model.game
    symmetric = isinstance(actor, Network) and actor.symmetry is not None
    if model.mind.trigger.rule == "predict":
        model = model.using(estimator="line")
    model = replace(model, mind=replace(model.mind, zeta_limit=None), notes=model.notes | {"trigger": asdict(fit)})
    networks = replace(recipe.networks, layout=model.mind.layout, symmetric=symmetric)
    recipe = replace(recipe, game=game, networks=networks, opponents=Opponents(), talking=Talking(), trigger=fit)
    with one_thread():
        trainer = frozen_trainer(recipe, fit, [model], [trial.seed], open_device(device))
        (zeta,), moments = fit_zeta(trainer, fit, report), trainer.moments("errors")
        rounds = int(fit.practice * fit.samples / (recipe.optimiser.worlds * game.steps * game.robots))
        if rounds and fit.labels != "thesis":
            few = min(fit.calibration_episodes, ROUGH_EPISODES)
            rough = with_trigger(model, zeta, replace(fit, calibration_episodes=few), trial)
            if budget := evaluate(rough, replace(trial, episodes=few, first=HELD_OUT))["messages"]:
                zeta, own = reinforce(trainer, rough, budget, rounds, report)
                moments += own
        errors = torch.cat([trainer.mind.error(game, moment.said.cue.view).flatten() for moment in moments])
        limit = float(errors.kthvalue(max(int(COVERED * len(errors)), 1)).values)
    model = with_trigger(replace(model, mind=replace(model.mind, zeta_limit=limit)), zeta, fit, trial)
    trial = replace(trial, episodes=fit.calibration_episodes)
    return against_simple_rules(model, trial, fit.budget, fit.tolerated_loss, fit.metric)
