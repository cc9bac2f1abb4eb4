"""The guard from messages on one `Robot`. The lines take a step's messages at once, so this collects them."""

import logging
import secrets

import numpy as np

from edi_marl_ros.comm.link import Link, Packets
from edi_marl_ros.comm.message import Message
from edi_marl_ros.game.rules import Game
from edi_marl_ros.motion.lines.keeping import lines_at_start
from edi_marl_ros.motion.lines.promised import EACH, LARGEST, SHARED, note_columns, note_size
from edi_marl_ros.motion.lines.public import PublicLines
from edi_marl_ros.team.view import View

log = logging.getLogger(__name__)


class Keeper:
    """Holds one robot's lines for an episode, and the messages that they have yet to take in.

    Attributes:
        lines: The lines that the robot must stay behind.
        public: Whether the link is promised to be perfect.
        size: How many values a message holds.
        post: Who has been heard since the lines last took messages in, and what each told the guard.
        due: Whether `lines` have yet to hear `post`.
        early: Messages of the next step, each with that step. They wait until the robot has sensed it too.
        broken: Whether the promise of a perfect link has turned out false.
    """

    def __init__(self, game: Game, team: list[str], starts: np.ndarray, link: Link | None) -> None:
        seat, life = np.float64(game.seat(team[0])), secrets.randbelow(int(LARGEST))
        self.lines = lines_at_start(starts, game.task.keep_apart, link, seat, life)
        self.public, self._team, self._payload = isinstance(self.lines, PublicLines), team, game.shapes.message.size
        self.size = self._payload + (0 if self.public else note_size(game.robots))
        self.post = Packets(np.zeros(game.robots, bool), np.zeros((game.robots - 1, SHARED + EACH)))
        self.early: list[tuple[Message, int]] = []
        self.due = self.broken = False

    def speak(self, view: View, send: bool) -> list[float]:
        """Commit to what a message says, if one is sent. Returns the values that it carries for the guard."""
        self.lines, notes = view.lines.speak(view.crowd, np.bool_(send))
        self.post.delivered[0], self.due = send, True
        return list(notes.tolist())

    def note(self, message: Message, step: int, now: int) -> bool:
        """Take a teammate's message that was sent at `step`. Returns False if it has to wait."""
        if step > now:
            self.early = [*self.early[-4 * len(self._team) :], (message, step)]
            return False
        if message.step != now or not self.due:
            self.doubt(f"{message.sender}'s message of step {message.step} came late")
        sender = self._team.index(message.sender)
        self.post.delivered[sender], self.due = True, self.due or not self.public
        if not self.public:
            columns = note_columns(len(self._team))[sender - 1].tolist()
            self.post.stamped[sender - 1] = [message.values[self._payload + column] for column in columns]
        return True

    def settle(self, view: View) -> None:
        """Commit to the lines of a view that has heard `post`."""
        self.lines, self.due = view.lines, False
        self.post.delivered[:] = False

    def doubt(self, reason: str) -> None:
        """Stop for the rest of the episode if the robot relies on a perfect link."""
        if self.public and not self.broken:
            log.warning("%s stands still: it was promised a perfect link, but %s", self._team[0], reason)
            self.broken = True
