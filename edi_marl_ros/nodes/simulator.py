"""The `simulator` node: the embedded base."""

import sys

from edi_marl_ros.nodes.graph.base import EmbeddedBase, Simulation
from edi_marl_ros.nodes.graph.node import LoopNode, serve
from edi_marl_ros.nodes.graph.placement import Placement


class SimulatorNode(LoopNode):
    """An `EmbeddedBase`."""

    def __init__(self) -> None:
        super().__init__("simulator")
        simulation = self.settings(Simulation)
        self.clock, self.placement = simulation.clock, Placement(scale=simulation.scale)
        self.advance = EmbeddedBase(self, simulation).advance


def main() -> int:
    """Run the node."""
    return serve(SimulatorNode)


if __name__ == "__main__":
    sys.exit(main())
