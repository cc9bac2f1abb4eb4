"""The supervisor's half of the guard: it tells each robot how much room it has, as seldom as is safe."""

import math
from collections.abc import Sequence

import numpy as np

from edi_marl_ros.motion.spacing import LEASE, Marshal, Room, Spacing
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.poses import PoseHistory


class RoomSender:
    """Publishes a `Marshal`'s rooms. A room lapses unless it is renewed, so silence can only slow a robot down."""

    def __init__(
        self, bus: topics.Bus, names: Sequence[str], histories: Sequence[PoseHistory], spacing: Spacing, scale: float
    ) -> None:
        self.spacing, self.scale, self.histories = spacing, scale, histories
        self.marshal = Marshal(spacing)
        self._senders = [bus.sender(topics.ROOM, name) for name in names]
        self._shared = -math.inf
        self._told = [(-math.inf, 0.0)] * len(names)
        """When each robot last got a room, and the least distance in it."""

    def tell_all(self, tick: int) -> None:
        """In lock-step, give every robot its room for a tick of an episode. Each episode starts afresh."""
        if tick == 0:
            self.marshal = Marshal(self.spacing)
        for send, room in zip(self._senders, self._rooms(tick * self.spacing.period), strict=True):
            send(room)

    def watch(self, now: float) -> None:
        """On the clock, renew the rooms that are tight or old, unless a robot has no pose and may be anywhere."""
        spacing, new = self.spacing, [history.arrived > self._shared for history in self.histories]
        due = all(new) or (any(new) and now >= self._shared + spacing.period)
        if not (due and all(history.fresh(now) for history in self.histories)):
            return
        self._shared = now
        for seat, room in enumerate(self._rooms(now)):
            told, least = self._told[seat]
            if now >= told + LEASE / 3 or least - spacing.lapsed(now - told) < spacing.free_room:
                self._told[seat] = now, room.distance.min()
                self._senders[seat](room._replace(age=now - self.histories[seat].arrived))

    def _rooms(self, now: float) -> list[Room]:
        rooms = self.marshal.share(now, self.scale * np.array([history.pose[1:3] for history in self.histories]))
        return list(map(Room, rooms.normal, rooms.distance))
