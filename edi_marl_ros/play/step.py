"""One step of many worlds: the team talks, everyone acts, and the world moves on. Training and scores share it."""

from collections.abc import Callable
from typing import NamedTuple

from edi_marl_ros.arrays import Array, constant, in_order, join, ring, spread
from edi_marl_ros.comm.belief import Belief, stamp
from edi_marl_ros.comm.link import InFlight, Link, Packets, broadcast, nothing_in_flight
from edi_marl_ros.game.rules import Drivetrain, Game
from edi_marl_ros.game.shapes import start_values
from edi_marl_ros.game.state import State
from edi_marl_ros.motion.lines.keeping import Lines, lines_at_start
from edi_marl_ros.motion.lines.promised import addressed
from edi_marl_ros.team.mind import Decision, Mind
from edi_marl_ros.team.observation import opponent_observation
from edi_marl_ros.team.policy import Memory
from edi_marl_ros.team.triggers import Cue
from edi_marl_ros.team.view import View

Opponent = Callable[[Array], Array]
"""Maps the opponent's observations `(..., feature)` to its actions."""


class Snapshot(NamedTuple):
    """All that one step hands to the next."""

    state: State
    belief: Belief
    link: Link
    in_flight: InFlight
    step: Array
    last_observation: Array | None = None
    """Each robot's observation when it last sent; None before the first step."""
    memory: Memory = None
    lines: Lines | None = None
    """The guard's lines, in a task that sets `keep_apart`."""
    notes_in_flight: InFlight = ()
    """What the messages on their way carry for the guard."""

    @classmethod
    def at_start(cls, game: Game, state: State, link: Link) -> "Snapshot":
        """Begin episodes. The team's start positions are known to all."""
        belief = Belief.at_start(start_values(game.shapes.message, state.position[..., : game.robots, :]))
        now = cls(state, belief, link, nothing_in_flight(belief, link.delay), constant((0.0,), state.position)[0])
        if not game.task.keep_apart:
            return now
        seat = constant(tuple(range(game.robots)), state.position)
        return now._replace(lines=lines_at_start(belief.last[..., :2], game.task.keep_apart, link, seat))


class StepDraws(NamedTuple):
    """One step's randomness."""

    chance: Array
    """Uniform, `(..., robot)`, for the triggers."""
    lost: Array
    """Which messages the link drops, `(..., receiver, teammate)`."""
    task: Array
    """Uniform, `(..., draw)`, for the task's `advance`."""


class Talk(NamedTuple):
    """What was said in one step, and what everyone then knows."""

    cue: Cue
    send: Array
    view: View
    observation: Array
    opponent_observation: Array
    """`(..., feature)`, with no features in a game that has no opponent."""


class Moment(NamedTuple):
    """One step of a batch of episodes."""

    before: Snapshot
    """The beginning of the step, at which the triggers decided."""
    said: Talk
    action: Array
    """The actions of all robots, `(..., robot, 5)`."""
    arrived: State
    """The state that is rewarded, before the task advances it."""
    after: Snapshot


def talk(
    game: Game, mind: Mind, now: Snapshot, draws: StepDraws, measured: State | None = None, send: Array | None = None
) -> tuple[Snapshot, Talk]:
    """Let each robot of the team sense, send if its trigger fires, and receive.

    `measured` is the state as sensors report it. `send` says who sends, whatever the trigger decides.
    """
    state = measured or now.state
    senses, seat = game.senses(state), constant(tuple(range(game.robots)), state.position)
    view = mind.before_talk(game, mind.view(game, senses, now.belief, now.step, seat), now.belief, now.step, now.lines)
    cue, fired = mind.decide(game, view, now.last_observation, now.step, draws.chance)
    if send is not None:
        fired = send | view.lines.must_send(view.crowd) if view.lines else send
    decision = Decision(cue, in_order(spread(fired, cue.age.shape)))

    lost = draws.lost
    if now.link.range is not None:
        lost = lost | now.link.out_of_range(now.state.position[..., : game.robots, :])
    belief, in_flight = broadcast(now.belief, now.in_flight, decision.send, stamp(game.message(senses), now.step), lost)

    view = mind.view(game, senses, belief, now.step, seat)
    if now.lines:
        lines, notes = cue.view.lines.speak(cue.view.crowd, decision.send)
        now, post = _carry(now, decision.send, notes, lost)
        view = mind.after_talk(game, view, belief, now.step, lines, post)
        now = now._replace(lines=view.lines)
    seen_by_opponent = opponent_observation(state) if game.opponent else state.heading[..., :0]
    heard = now._replace(belief=belief, in_flight=in_flight, last_observation=decision.last_observation())
    return heard, Talk(cue, decision.send, view, mind.observe(game, view), seen_by_opponent)


def act(game: Game, mind: Mind, heard: Snapshot, said: Talk, opponent: Opponent | None) -> tuple[Snapshot, Array]:
    """Return all robots' actions `(..., robot, 5)`: the team's, the scripted ones' and the opponent's."""
    team, memory = mind.act(said.view, said.observation, heard.memory)
    actions = [team, game.scripted_actions(heard.state)] if game.scripted else [team]
    if opponent:
        actions.append(opponent(said.opponent_observation)[..., None, :])
    return heard._replace(memory=memory), join(actions, -2)


def move(
    game: Game, heard: Snapshot, action: Array, draws: StepDraws, drivetrain: Drivetrain | None = None
) -> tuple[State, Snapshot]:
    """Carry out all robots' actions. Returns the state at which they arrive, and the beginning of the next step."""
    arrived = game.move(heard.state, action, drivetrain, heard.lines)
    return arrived, heard._replace(state=game.advance(arrived, draws.task), step=heard.step + 1)


def _carry(now: Snapshot, send: Array, notes: Array, lost: Array) -> tuple[Snapshot, Packets]:
    """Put the guard's notes on the air. Returns who is heard, `(..., receiver, sender)`, and the notes that arrive."""
    sent = ring(send[..., None])[..., 0]
    queue = (*now.notes_in_flight, Packets(sent[..., 1:] & ~lost, addressed(notes) if notes.shape[-1] else notes))
    (delivered, notes), due = queue[0], len(queue) > now.link.delay
    heard = join([sent[..., :1], delivered & due])
    return now._replace(notes_in_flight=queue[due:]), Packets(heard, notes)
