"""What the console shows, and what its keys do. It reaches the robots through any `Remote`."""

import math
import time
from collections.abc import Callable
from typing import Protocol

from edi_marl_ros.hardware.console.terminal import Terminal
from edi_marl_ros.nodes.graph.messages import RobotStatus, Status

POLL = 0.01
"""The most seconds for which a key waits."""
CALM = 1.0
"""Seconds without a key or a running game before Space starts one, so that a second press cannot undo a stop."""
PARTING = 0.5
"""Seconds for which a console that is closing waits for its stop to be confirmed."""


class Remote(Protocol):
    """A connection to a team."""

    @property
    def status(self) -> Status | None:
        """How the team is, or None without a connection."""

    def start(self) -> None:
        """Let the robots move."""

    def stop(self) -> None:
        """Stop the robots, at once."""

    def turn(self, timeout: float) -> None:
        """Keep the connection going, for up to `timeout` seconds."""


class Console:
    """Space starts robots that stand. Once they may move, any key stops them."""

    def __init__(self, remote: Remote, now: Callable[[], float] = time.monotonic) -> None:
        self._remote, self._now, self._calm = remote, now, -math.inf

    @property
    def ready(self) -> bool:
        """Whether Space starts the robots."""
        status = self._remote.status
        return status is not None and not status.started and self._now() >= self._calm

    def press(self, keys: str) -> None:
        """Act on the keys typed since the last call, if any."""
        if keys == " " and self.ready:
            self._remote.start()
        elif keys:
            self._remote.stop()
        if keys or ((status := self._remote.status) and status.started):
            self._calm = self._now() + CALM

    def lines(self) -> list[str]:
        """Return the screen."""
        if not (status := self._remote.status):
            return ["", "NOT CONNECTED: no supervisor is heard. Q quits."]
        width = max(map(len, status.robots))
        return [
            "",
            f"{status.phase.upper()}  {status.note}",
            *(f"  {name:{width}}  {_describe(robot)}" for name, robot in status.robots.items()),
            "Space starts. Q quits." if self.ready else "Any key stops. Q stops and quits.",
        ]

    def run(self, over: Callable[[], bool] = lambda: False, news: Callable[[], str] = str) -> None:
        """Serve the terminal until `over`, Q or any signal, printing the `news`. The robots are left standing."""
        with Terminal() as terminal:
            try:
                while not (terminal.closed or over() or "q" in (keys := terminal.keys().lower())):
                    self.press(keys)
                    terminal.show(self.lines(), news())
                    self._remote.turn(POLL)
            finally:
                self._remote.stop()
                deadline = self._now() + PARTING
                while self._now() < deadline:
                    self._remote.turn(POLL)
                terminal.show([], news())


def _describe(robot: RobotStatus) -> str:
    place = "x {:+.2f} m  y {:+.2f} m  ".format(*robot.position) if robot.position else ""
    return place + (robot.trouble or "ok")
