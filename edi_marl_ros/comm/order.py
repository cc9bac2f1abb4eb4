"""Telling a teammate's fresh messages from repeated and overtaken ones, when its count of steps is not ours."""

from edi_marl_ros.comm.message import Message

REORDER = 8
"""The most steps by which a radio is taken to hold back one message more than another."""


class Order:
    """What one receiver remembers of one teammate's messages, in one episode.

    A message names no episode, and its sender may have begun earlier or later than the receiver, or begun again. So
    a message is dropped only while it may well be an old one, and no message can block later ones for long.

    Args:
        delay: The steps that the link is known to take.
        ended: How many steps the receiver's previous episode had.
    """

    def __init__(self, delay: int = 0, ended: int = 0) -> None:
        self._patience, self._ended = delay + REORDER, ended
        self._newest: Message | None = None
        self._arrived = self._offset = 0

    def admit(self, message: Message, now: int) -> int | None:
        """Return at which of the receiver's steps a message was sent, or None if it is to be dropped."""
        if self._left_over(message.step, now) or self._overtaken(message, now):
            return None
        if not now - self._patience <= message.step + self._offset <= now + 1:
            agree = now - self._patience <= message.step <= now + 1
            self._offset = 0 if agree else now - message.step
        self._newest, self._arrived = message, now
        return message.step + self._offset

    def _left_over(self, step: int, now: int) -> bool:
        """Return whether a step that comes just after a reset continues the previous episode's count."""
        return self._ended > 0 and now < self._patience and step - now > max(self._ended / 2, 1)

    def _overtaken(self, message: Message, now: int) -> bool:
        newest = self._newest
        if newest is None or message.step > newest.step:
            return False
        if message.step == newest.step:
            return message.values == newest.values
        if newest.step > now + 1 and abs(message.step - now) <= 1:
            return False  # This one agrees with our own count, and the newest does not.
        return newest.step - message.step + now - self._arrived <= REORDER
