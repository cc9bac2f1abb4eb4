"""What must be true of every robot for any of them to drive, on the clock."""

from collections.abc import Callable, Mapping
from functools import partial

from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.latest import Latest
from edi_marl_ros.nodes.graph.messages import RELAUNCH
from edi_marl_ros.nodes.graph.poses import PoseHistory


class Interlock:
    """Gathers each robot's trouble, from its poses and from what its own machine reports."""

    def __init__(
        self, bus: topics.Bus, histories: Mapping[str, PoseHistory], fence: float, now: Callable[[], float]
    ) -> None:
        self._histories, self._fence, self._now = histories, fence, now
        self._reports = {name: Latest("", now) for name in histories}
        self._origins: dict[str, float] = {}
        self._adrift: set[str] = set()
        self.driven = False
        """Whether robots may have left the places where they stood at launch."""
        for name in histories:
            bus.listen(topics.TROUBLE, self._reports[name].put, name)
            bus.listen(topics.ORIGIN, partial(self._anchored, name), name)

    @property
    def complete(self) -> bool:
        """Whether every robot has been seen."""
        return all(history.poses for history in self._histories.values())

    def reported(self) -> dict[str, str]:
        """Return the causes that are known, by robot."""
        reports = {name: text for name, report in self._reports.items() if (text := report.fresh())}
        return reports | dict.fromkeys(self._adrift, f"its odometry began anew in mid-run; {RELAUNCH}")

    def troubles(self) -> dict[str, str]:
        """Return why each robot that holds up the game does so."""
        seen = {name: history.trouble(self._now(), self._fence) for name, history in self._histories.items()}
        return {name: text for name, text in (seen | self.reported()).items() if text}

    def _anchored(self, name: str, origin: float) -> None:
        if self.driven and self._origins.get(name, origin) != origin:
            self._adrift.add(name)
        self._origins[name] = origin
