"""Features and triggers for a task in which robots report the prey to each other, such as hunt."""

from edi_marl_ros.arrays import Array, join, norm, rows, smallest
from edi_marl_ros.comm.fields import Schema
from edi_marl_ros.errors import UserError
from edi_marl_ros.team.view import View

FIELDS = ("sighting", "prey_velocity", "seen")
RULES = ("seeing", "news")
"""The triggers that read them."""
NEVER = 1e4
"""Stands for the age and the distance of a sighting that was never made."""
LEAD = ("x", "y") * 3 + ("",)
NEWS = ("x", "y") * 2 + ("",)


def are_reported(schema: Schema) -> bool:
    """Return whether messages carry sightings."""
    return set(FIELDS) <= schema.columns.keys()


def check(view: View) -> None:
    """Refuse a view whose messages carry no sightings."""
    if not are_reported(view.schema):
        raise UserError(f"this trigger needs a task whose messages carry {', '.join(FIELDS)}, such as hunt")


def lead(view: View) -> Array:
    """Return the best that a robot knows of the prey: its offset, bearing and velocity, and how fresh that is.

    Its own eyes come first, and then the newest report. With neither, all is zero.
    """
    senses, unseen = view.senses, 1 - view.senses.seen
    offset, velocity, freshness = _newest(view)
    offset, velocity = senses.prey + unseen * offset, senses.prey_velocity + unseen * velocity
    bearing = offset / (norm(offset)[..., None] + 0.1)
    return join([offset, bearing, velocity, senses.seen + unseen * freshness])


def news(view: View) -> Array:
    """Return how the prey's position and velocity differ from the newest report, and how fresh that report is.

    The differences are zero while the robot does not see the prey.
    """
    senses, (offset, velocity, freshness) = view.senses, _newest(view)
    changes = senses.prey - senses.seen * offset, senses.prey_velocity - senses.seen * velocity
    return join([*changes, freshness])


def surprise(view: View) -> Array:
    """Return the metres between the prey that a robot sees and the newest report, or 0 if it sees none."""
    offset, _, freshness = _newest(view)
    return view.senses.seen[..., 0] * (norm(view.senses.prey - offset) + NEVER * (freshness[..., 0] == 0))


def _newest(view: View) -> tuple[Array, Array, Array]:
    """Return the offset and velocity in the newest report, and a freshness that falls from 1. Without one, zeros."""
    reports = view.schema.unpack(view.believed)
    newest = smallest(view.age + NEVER * (1 - reports["seen"][..., 0]), 1)
    place, velocity, seen = (rows(reports[name], newest)[..., 0, :] for name in FIELDS)
    age = rows(view.age[..., None], newest)[..., 0, :]
    return (place - view.senses.position) * seen, velocity, seen * 4.0 / (age + 4.0)
