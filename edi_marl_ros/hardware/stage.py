"""The `stage` node: goals and sensors for a rehearsal with no supervisor."""

import sys

from edi_marl_ros.hardware.emulator import MOCAP_PERIOD
from edi_marl_ros.hardware.setup.deployment import planned
from edi_marl_ros.hardware.setup.unsupervised import Crew
from edi_marl_ros.nodes.graph.node import PlainNode, serve
from edi_marl_ros.radio.team.stage import Stage


class StageNode(PlainNode):
    """A `Stage` for this machine's robots."""

    def __init__(self) -> None:
        super().__init__("stage", clock=True)
        fleet, names = (crew := self.settings(Crew)).load()
        plan = planned(crew, fleet)
        self.placement = plan.placement
        self.create_timer(MOCAP_PERIOD, Stage(self, plan, names).turn)


def main() -> int:
    """Run the node."""
    return serve(StageNode)


if __name__ == "__main__":
    sys.exit(main())
