"""The `robot` node: one robot of any group, named by its namespace."""

from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.parameter import Parameter

from edi_marl_ros.errors import UserError
from edi_marl_ros.nodes.graph.match import Lineup
from edi_marl_ros.nodes.graph.messages import STILL
from edi_marl_ros.nodes.graph.node import LoopNode, serve
from edi_marl_ros.nodes.onboard.clocked import ClockedRobot
from edi_marl_ros.nodes.onboard.lockstep import LockStepRobot
from edi_marl_ros.nodes.onboard.roles import TeamMember


class RobotNode(LoopNode):
    """Runs one robot's `RobotLoop`, and lets users change its trigger through the parameter `threshold`."""

    schema = Lineup

    def __init__(self, **options: Any) -> None:
        super().__init__("robot", of_robot=True, **options)
        settings, name = self.settings(self.schema, "threshold"), self.robot
        if not name:
            raise UserError("a robot is named by its namespace, as in `--ros-args -r __ns:=/robot_0`")
        self.clock = settings.clock
        model = settings.load()
        self.loop = loop = (ClockedRobot if self.clock else LockStepRobot)(self, model, name)
        self._member = loop.role if isinstance(loop.role, TeamMember) else None
        if self._member:
            self._shown = self.get_parameter_or("threshold").value
            if self._shown is not None:
                self._member.retune(self._shown)
                self.undeclare_parameter("threshold")
            self.declare_parameter("threshold", descriptor=ParameterDescriptor(dynamic_typing=True))
            self.add_on_set_parameters_callback(self._retune)

    def advance(self) -> float:
        """Play, and keep `threshold` at the value in force."""
        due = self.loop.advance()
        if self._member and (value := float(self._member.robot.trigger.value)) != self._shown:
            self._shown = value
            self.set_parameters([Parameter("threshold", value=value)])
        return due

    def destroy_node(self) -> None:
        """Leave real wheels standing."""
        if self.clock:
            self.loop.drive(STILL)
        super().destroy_node()

    def _retune(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            for parameter in parameters:
                if parameter.name == "threshold" and self._member:
                    self._member.retune(parameter.value)
        except UserError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)


if __name__ == "__main__":
    serve(RobotNode)
