"""The console of a fleet with a radio: its beacon, its record, and the two services for scripts on its machine."""

import os
from contextlib import ExitStack
from typing import Self

from edi_marl_ros import files
from edi_marl_ros.hardware.setup.deployment import radio_plan
from edi_marl_ros.hardware.setup.unsupervised import RadioPart
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.messages import Status
from edi_marl_ros.nodes.graph.node import visit
from edi_marl_ros.nodes.startup import processes
from edi_marl_ros.play import runs
from edi_marl_ros.radio.team.listener import Listener


class AirConsole(ExitStack):
    """The console's `Remote` over the radio, for a `with` block. It records in `folder`, or a new one under `runs`."""

    def __init__(self, part: RadioPart, folder: str = "", port: int | None = None) -> None:
        super().__init__()
        self.fleet, _ = part.load()
        self.plan, self._folder = radio_plan(part, self.fleet), folder
        self._radio = part.open(self.fleet, console=True, port=port)
        processes.localhost()

    def __enter__(self) -> Self:
        with ExitStack() as opened:
            radio = opened.enter_context(self._radio)
            self.record = runs.reserve(self._folder, "radio") / "beliefs.csv"
            with files.writing(self.record):
                self.listener = Listener(self.plan, radio, opened.enter_context(self.record.open("w", newline="")))
            self._node = opened.enter_context(visit(f"console_{os.getpid()}", self.fleet.root or "/"))
            self._node.offer(topics.START, self.start)
            self._node.offer(topics.STOP, self.stop)
            self.push(opened.pop_all())
        return self

    @property
    def status(self) -> Status:
        """How the team is believed to be."""
        return self.listener.status

    def start(self) -> None:
        """Let the robots move."""
        self.listener.start()

    def stop(self) -> None:
        """Stop the robots, at once."""
        self.listener.stop()

    def turn(self, timeout: float) -> None:
        """Answer the services for up to `timeout` seconds, then serve the radio."""
        self._node.turn(timeout)
        self.listener.turn()
