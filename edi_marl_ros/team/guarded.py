"""The features of an observation in a task with the guard from messages. All are bounded, so any arena looks alike."""

from edi_marl_ros.arrays import Array, cast, flatten, join, library, norm, rows, smallest, stack
from edi_marl_ros.motion.lines.geometry import reach, way
from edi_marl_ros.motion.lines.public import PublicLines
from edi_marl_ros.team.view import View

AHEAD = 0.5
"""Metres of a way that count."""
VECTOR, SCALAR = ("x", "y"), ("",)
DRIFT = VECTOR * 2 + SCALAR * 2
GUARD = SCALAR * 6
LINE = VECTOR * 4 + SCALAR * 5


def course(view: View) -> Array:
    """Return the vector to a robot's goal, scaled so that it has length 1 from `AHEAD` metres on."""
    return way(view.crowd.position, view.crowd.goal, AHEAD) / AHEAD


def drift(view: View) -> Array:
    """Return what teammates believe of it: how far off, on what course, how wrong the goal is, and for how long."""
    crowd = view.crowd
    believed, goal = crowd.believed[..., 0, :], crowd.goals[..., 0, :]
    scalars = stack([_squash(norm(goal - crowd.goal)), _squash(view.age[..., 0] / 20)])
    return join([4 * way(crowd.position, believed, AHEAD), way(believed, goal, AHEAD) / AHEAD, scalars])


def free_way(view: View) -> Array:
    """Return the share of the way ahead that its lines allow."""
    start, ahead = view.crowd.position[..., None, :], AHEAD * course(view)[..., None, :]
    return library(start).amin(reach(view.lines.obeyed, start, ahead), axis=-1)


def room_given(view: View) -> Array:
    """Return the metres by which the upcoming lines would free each teammate."""
    now, then = view.room
    return (then - now).clip(0.0, AHEAD)


def guard(view: View) -> Array:
    """Return which lines it uses, whether it must send, how free it is, and what its teammates stand to gain."""
    xp, lines, free, given = library(view.age), view.lines, free_way(view), room_given(view)
    public, forced = 0 * free + isinstance(lines, PublicLines), cast(lines.must_send(view.crowd), free)
    gains = _squash(given.sum(axis=-1)), 4 * xp.amax(given, axis=-1), _squash(xp.amin(view.room[0], axis=-1))
    return stack([public, forced, free, *gains])


def nearest_lines(count: int, view: View) -> Array:
    """Return, for the teammates that matter most, where each is and is going, and its present and upcoming line."""
    xp, crowd, (now, then) = library(view.age), view.crowd, view.room
    offset, line = crowd.believed[..., 1:, :] - crowd.position[..., None, :], view.lines.tightest(crowd.position)
    slack, upcoming = line.slack(crowd.position), view.lines.upcoming
    chosen = smallest(xp.minimum(slack, now) + norm(offset) / 4, count)
    vectors = offset, crowd.believed[..., 1:, :], crowd.goals[..., 1:, :], line.normal, upcoming.normal
    offset, others, goals, *normals = (rows(vector, chosen) for vector in vectors)
    scalars = rows(stack([slack, upcoming.slack(crowd.position), now, then, view.age[..., 1:] / 20]), chosen)
    bearing, heading = offset * (2 / (norm(offset) + 0.3))[..., None], way(others, goals, AHEAD) / AHEAD
    return flatten(join([bearing, heading, *normals, 2 * _squash(scalars)]))


def _squash(metres: Array) -> Array:
    return metres / (abs(metres) + 0.2)
