"""The `radio` node: one machine's `state` messages on the air, and the console's beacon as `edi/phase`."""

import time
from contextlib import ExitStack

from edi_marl_ros.hardware.setup.deployment import radio_plan
from edi_marl_ros.hardware.setup.unsupervised import RadioPart
from edi_marl_ros.nodes.graph.node import LoopNode, serve
from edi_marl_ros.nodes.startup import processes
from edi_marl_ros.radio.air.dropped import DropReport
from edi_marl_ros.radio.air.udp import POLL
from edi_marl_ros.radio.team.gateway import Gateway


class RadioNode(LoopNode):
    """Runs a machine's `Gateway` in a process of its own, so that no flood of datagrams can hold up a robot."""

    def __init__(self) -> None:
        super().__init__("radio", clock=True)
        self.need_wall_clock()
        part, self._opened = self.settings(RadioPart), ExitStack()
        fleet, names = part.load()
        plan = radio_plan(part, fleet)
        self.placement = plan.match.placement
        self._opened.enter_context(processes.lock("supervisor", self.root))  # Only one may tell the bridges to drive.
        self.gateway = Gateway(self, plan, names, self._opened.enter_context(part.open(fleet)))
        self._drops = DropReport(self.gateway.radio.dropped, self.say)
        kept = "their messages" if plan.by_messages else "what each senses on `nearby`"
        self.say(f"robots drive at up to {plan.spacing.speed:.3g} m/s, and are kept apart by {kept}")

    def advance(self) -> float:
        """Serve the radio, and now and then say what it has dropped."""
        self.gateway.turn()
        self._drops.update()
        return time.monotonic() + POLL

    def destroy_node(self) -> None:
        """Stop the robots, tell the console, and close the radio."""
        with self._opened:
            self.gateway.leave()
        super().destroy_node()


if __name__ == "__main__":
    serve(RadioNode)
