"""All that one robot knows at one step."""

from typing import Any, NamedTuple

from edi_marl_ros.arrays import Array
from edi_marl_ros.comm.fields import Schema
from edi_marl_ros.game.state import Fields
from edi_marl_ros.motion.lines.geometry import Crowd
from edi_marl_ros.motion.lines.keeping import Lines


class View(NamedTuple):
    """What one robot knows, or a batch of them `(..., robot)`. Senders are in `ring` order: itself, then the next.

    Its own entry is what it has led its teammates to believe.
    """

    senses: Fields
    """Its `position`, `velocity` and `heading`, and what its task lets it sense."""
    believed: Array
    """The estimator's values for each sender's message, `(..., sender, value)`."""
    age: Array
    """Steps since each of those was sent, `(..., sender)`."""
    seat: Array
    """Its number in the team, from 0."""
    schema: Schema
    """The fields of a message."""
    lines: Any = None
    """In a task that sets `keep_apart`, the guard's `Lines`."""
    crowd: Any = None
    """With `lines`, the `Crowd` from which they are drawn."""
    room: Any = None
    """With `lines`, how free each teammate is now, and would be with the upcoming lines."""

    def with_lines(self, lines: Lines, crowd: Crowd) -> "View":
        """Return the view with the guard's part."""
        return self._replace(lines=lines, crowd=crowd, room=lines.room(crowd))

    @property
    def team(self) -> Array:
        """Where it takes each sender to be, `(..., sender, 2)`."""
        return self.believed[..., :2]

    @property
    def teammates(self) -> Fields:
        """What it believes of the others, by the fields of their messages, each `(..., teammate, ...)`."""
        return Fields(**self.schema.unpack(self.believed[..., 1:, :]))
