"""The `stage` node: goals and sensors for a rehearsal with no supervisor."""

from edi_marl_ros.hardware.emulator import MOCAP_PERIOD
from edi_marl_ros.hardware.setup.deployment import radio_plan
from edi_marl_ros.hardware.setup.unsupervised import RadioPart
from edi_marl_ros.nodes.graph.node import PlainNode, serve
from edi_marl_ros.radio.team.stage import Stage


class StageNode(PlainNode):
    """Runs a `Stage` for this machine's robots."""

    def __init__(self) -> None:
        super().__init__("stage", clock=True)
        fleet, names = (part := self.settings(RadioPart)).load()
        plan = radio_plan(part, fleet)
        self.placement = plan.match.placement
        self.create_timer(MOCAP_PERIOD, Stage(self, plan, names).turn)


if __name__ == "__main__":
    serve(StageNode)
