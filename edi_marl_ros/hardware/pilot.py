"""The `pilot` node: one robot that needs no supervisor, named by its namespace."""

from edi_marl_ros.hardware.setup.deployment import radio_plan
from edi_marl_ros.hardware.setup.unsupervised import RadioPart
from edi_marl_ros.nodes.graph.messages import STILL
from edi_marl_ros.nodes.graph.node import LoopNode, serve
from edi_marl_ros.radio.team.pilot import Pilot


class PilotNode(LoopNode):
    """Runs one robot's `Pilot` on this machine's topics."""

    def __init__(self) -> None:
        super().__init__("pilot", clock=True, of_robot=True)
        self.need_wall_clock()
        fleet, _ = (part := self.settings(RadioPart)).load()
        plan = radio_plan(part, fleet)
        plan.model.game.seat(self.robot)
        self.placement = plan.match.placement
        self.pilot = Pilot(self, plan, self.robot, part.staged, fleet.robots[self.robot].by_odometry)
        self.advance = self.pilot.advance

    def destroy_node(self) -> None:
        """Leave the wheels standing."""
        self.pilot.drive(STILL)
        super().destroy_node()


if __name__ == "__main__":
    serve(PilotNode)
