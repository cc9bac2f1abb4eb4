"""The `radio` node: one machine's `state` messages on the air, and the console's beacon as `edi/phase`."""

import sys
import time
from contextlib import ExitStack

from edi_marl_ros.hardware.setup.deployment import planned
from edi_marl_ros.hardware.setup.unsupervised import Crew
from edi_marl_ros.nodes.graph.node import LoopNode, serve
from edi_marl_ros.nodes.startup import processes
from edi_marl_ros.radio.share_pose import COMPLAINT_GAP, POLL
from edi_marl_ros.radio.team.gateway import Gateway


class RadioNode(LoopNode):
    """A `Gateway`. It is a process of its own, so nothing that comes over the air can hold up a robot's loop."""

    def __init__(self) -> None:
        super().__init__("radio", clock=True)
        self.need_wall_clock()
        crew, self._opened = self.settings(Crew), ExitStack()
        fleet, names = crew.load()
        plan = planned(crew, fleet)
        self.placement = plan.placement
        self._opened.enter_context(processes.lock("supervisor", self.root))  # Only one may tell the bridges to drive.
        self.gateway = Gateway(self, plan, names, self._opened.enter_context(crew.open(fleet)))
        self._dropped, self._complain_at = 0, 0.0
        kept = "their messages" if plan.by_messages else "what each senses on `nearby`"
        self.say(f"robots drive at up to {plan.spacing.speed:.3g} m/s, and are kept apart by {kept}")

    def advance(self) -> float:
        """Serve the radio, and now and then say what it has dropped."""
        self.gateway.turn()
        now, dropped = time.monotonic(), self.gateway.radio.dropped
        if now >= self._complain_at and dropped.total() != self._dropped:
            self._dropped, self._complain_at = dropped.total(), now + COMPLAINT_GAP
            self.say("datagrams dropped so far: " + ", ".join(f"{count} {why}" for why, count in dropped.items()))
        return now + POLL

    def destroy_node(self) -> None:
        """Stop the robots, tell the console, and close the radio."""
        with self._opened:
            self.gateway.leave()
        super().destroy_node()


def main() -> int:
    """Run the node."""
    return serve(RadioNode)


if __name__ == "__main__":
    sys.exit(main())
