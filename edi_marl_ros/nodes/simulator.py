"""The `simulator` node: the embedded base."""

from edi_marl_ros.nodes.graph.embedded_base import EmbeddedBase, Simulation
from edi_marl_ros.nodes.graph.node import LoopNode, serve
from edi_marl_ros.nodes.graph.placement import Placement


class SimulatorNode(LoopNode):
    """Runs an `EmbeddedBase`."""

    def __init__(self) -> None:
        super().__init__("simulator")
        simulation = self.settings(Simulation)
        self.clock, self.placement = simulation.clock, Placement(scale=simulation.scale)
        self.advance = EmbeddedBase(self, simulation).advance


if __name__ == "__main__":
    serve(SimulatorNode)
