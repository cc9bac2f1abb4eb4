"""The `share_pose` node: one robot's pose to its teammates when they need it, and theirs back at full rate."""

import math
import time
from contextlib import ExitStack
from dataclasses import fields
from typing import Any

from edi_marl_ros.comm.poses import PoseReceiver
from edi_marl_ros.nodes.graph.frames import Transform
from edi_marl_ros.nodes.graph.node import LoopNode, serve
from edi_marl_ros.nodes.graph.pose_sources import listen_to_pose
from edi_marl_ros.radio.air.dropped import DropReport
from edi_marl_ros.radio.air.udp import POLL, RadioSettings
from edi_marl_ros.radio.sharing.carriers import OverDds, OverRadio
from edi_marl_ros.radio.sharing.settings import Sharing
from edi_marl_ros.radio.sharing.teammates import Teammates


class SharePoseNode(LoopNode):
    """Uses the radio if any of its parameters is given, and DDS otherwise."""

    def __init__(self, **options: Any) -> None:
        super().__init__("share_pose", clock=True, **options)
        own, radio = ([field.name for field in fields(kind)] for kind in (Sharing, RadioSettings))
        self._settings = settings = self.settings(Sharing, *radio)
        self._sender, self._receiver = settings.sender(), PoseReceiver()
        self._teammates = Teammates(self, settings)
        listen_to_pose(self, settings.pose, self._hear_pose)
        self._opened = ExitStack()
        self._carrier: OverRadio | OverDds
        if on_air := any(map(self.has_parameter, radio)):
            self._carrier = OverRadio(self._opened.enter_context(self.settings(RadioSettings, *own).open()))
        else:
            self._carrier = OverDds(self)
        self._simulated = self.get_parameter("use_sim_time").value
        self._audience, self._located, self._publish_at = 0, math.inf, 0.0
        self._drops = DropReport(self._carrier.dropped, self.say)
        self.say(f"sharing {settings.name}'s pose from `{settings.pose}` over {'the radio' if on_air else 'DDS'}")

    def advance(self) -> float:
        """Take in teammates' messages, and publish their poses when that is due."""
        now, real = self._now(), time.monotonic()
        for data in self._carrier.receive():
            self._receiver.receive(data, now)
        if (audience := self._carrier.audience) != self._audience:
            self._audience = audience
            self._sender.refresh()
        if now - self._located > self._settings.timeout:
            self._located = math.inf
            self._send(self._sender.leave())
            self.say(f"no pose from `{self._settings.pose}` for {self._settings.timeout:g} s; told the teammates")
        if real >= self._publish_at:
            self._publish_at = max(self._publish_at + 1 / self._settings.rate, real)
            estimates = {
                name: found for name in self._teammates.frames if (found := self._receiver.estimate(name, now))
            }
            self._teammates.publish(self._stamp(), estimates)
        self._drops.update()
        return min(real + POLL, self._publish_at)

    def destroy_node(self) -> None:
        """Tell the teammates, and close the radio."""
        with self._opened:
            self._send(self._sender.leave())
        super().destroy_node()

    def _hear_pose(self, transform: Transform) -> None:
        now, (stamp, x, y, heading) = self._now(), transform.on_floor()
        if math.isfinite(x + y + heading):
            self._located = now
            name, tightens = self._settings.name, self._settings.near_tolerance is not None
            nearest = self._receiver.nearest(name, now, x, y) if tightens else math.inf
            sigma, heading_sigma = transform.sigmas
            self._send(
                self._sender.update(
                    stamp or now, x, y, heading, nearest=nearest, sigma=sigma, heading_sigma=heading_sigma
                )
            )

    def _send(self, data: bytes | None) -> None:
        if data:
            self._carrier.send(data)

    def _stamp(self) -> float:
        return self.get_clock().now().nanoseconds / 1e9

    def _now(self) -> float:
        """Return the time in which robots move. Outside a simulation it is monotonic: a robot's clock may be set."""
        return self._stamp() if self._simulated else time.monotonic()


if __name__ == "__main__":
    serve(SharePoseNode)
