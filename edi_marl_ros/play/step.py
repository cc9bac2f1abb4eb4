"""The one batched step, in two halves: the team talks, then everyone moves."""

from typing import NamedTuple

from edi_marl_ros.arrays import Array, constant, library, ring
from edi_marl_ros.game.rules import Drivetrain, Game, World
from edi_marl_ros.team.belief import Belief, stamp
from edi_marl_ros.team.mind import Mind, remembered
from edi_marl_ros.team.observation import Senses, View, observe, observe_as_prey
from edi_marl_ros.team.triggers import Cue


class State(NamedTuple):
    """All that one step hands to the next."""

    world: World
    belief: Belief
    last_observation: Array | None
    """Each predator's observation when it last sent; None before the first step."""
    in_flight: tuple[tuple[Array, Array], ...]
    """Delivery masks and messages still on their way, oldest first: one pair for each step of delay."""
    step: Array

    @classmethod
    def at_start(cls, pose: Array, delay: int = 0) -> "State":
        """Begin episodes at `(..., robot, 3)` poses, on a link that takes `delay` steps."""
        world = World.at_rest(pose)
        belief = Belief.at_start(world.position[..., :-1, :])
        nothing = (belief.last[..., 1:, 2] > 0, belief.last[..., 1:, :])
        return cls(world, belief, None, (nothing,) * delay, constant((0.0,), pose)[0])


class Draws(NamedTuple):
    """One step's randomness."""

    chance: Array
    """Uniform, `(..., predator)`, for the triggers."""
    lost: Array
    """Which messages the link drops, `(..., receiver, teammate)`."""


class Talk(NamedTuple):
    """What was said in one step, and what everyone then knows."""

    cue: Cue
    send: Array
    view: View
    observation: Array
    prey_observation: Array


def talk(game: Game, mind: Mind, state: State, draws: Draws, measured: World | None = None) -> tuple[State, Talk]:
    """Let each predator sense, send if its trigger fires, and receive. `measured` is the world as sensors report it."""
    position, velocity, *_ = measured or state.world
    xp, predators, prey = library(position), position[..., :-1, :], position[..., -1:, :]
    senses = Senses.of(predators, velocity[..., :-1, :], prey, velocity[..., -1:, :], game.sight)
    seats = range(game.predators)
    phase = constant(tuple(seat / game.predators for seat in seats), position)
    one_hot = constant(tuple(tuple(seat == other for other in seats) for seat in seats), position)
    view = mind.view(senses, state.belief, state.step, one_hot)
    cue = mind.cue(view, state.last_observation, state.step, phase, draws.chance)
    send = xp.broadcast_to(mind.trigger.fires(cue), cue.age.shape)

    sent, message = ring(send[..., None])[..., 0], ring(stamp(predators, state.step))
    (delivered, arrival), *in_flight = *state.in_flight, (sent[..., 1:] & ~draws.lost, message[..., 1:, :])
    belief = state.belief.hear(
        xp.concatenate([sent[..., :1], delivered], -1), xp.concatenate([message[..., :1, :], arrival], -2)
    )

    view = mind.view(senses, belief, state.step, one_hot)
    prey_observation = observe_as_prey(position[..., -1, :], velocity[..., -1, :], predators)
    state = State(state.world, belief, remembered(cue, send), tuple(in_flight), state.step)
    return state, Talk(cue, send, view, observe(mind.layout, view), prey_observation)


def join(predators: Array, prey: Array) -> Array:
    """Put the predators' `(..., predator, feature)` and the prey's `(..., feature)` on one robot axis."""
    return library(prey).concatenate([predators, prey[..., None, :]], -2)


def move(game: Game, state: State, action: Array, drivetrain: Drivetrain | None = None) -> State:
    """Carry out all robots' actions and go on to the next step."""
    return state._replace(world=game.move(state.world, action, drivetrain), step=state.step + 1)
