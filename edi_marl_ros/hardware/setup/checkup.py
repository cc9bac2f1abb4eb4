"""`edi-marl doctor --fleet`: is each robot reached, seen, and seen the right way round?"""

import cmath
import math
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from edi_marl_ros.errors import Finding
from edi_marl_ros.hardware.devices.topics import BATTERY, Battery
from edi_marl_ros.hardware.floor.place import Place
from edi_marl_ros.hardware.setup import deployment
from edi_marl_ros.hardware.setup.fleet import Fleet, load_fleet
from edi_marl_ros.hardware.setup.wiring import miswired
from edi_marl_ros.nodes.graph.messages import CHECKING, STILL, Command, Pose
from edi_marl_ros.nodes.graph.node import PlainNode, visit
from edi_marl_ros.nodes.graph.poses import FRESH
from edi_marl_ros.nodes.graph.topics import CMD_VEL, EPISODE, PHASE, POSE
from edi_marl_ros.nodes.startup import processes

PATIENCE = 15.0
"""Seconds for which to wait for the robots."""
SPEED, YAW_RATE, NUDGE, SETTLE = 0.06, 1.5, 1.0, 0.6
"""A nudge's m/s and rad/s, the seconds that it lasts, and the seconds of rest after it."""
ROOM = 0.1
"""Metres that a robot needs around it to be nudged."""
MIN_RATE, MIN_CHARGE, MAX_DEGREES, MAX_METRES, MAX_SLIP = 10, 0.2, 5.0, 0.01, 0.3
"""What passes: poses a second, the battery's share, a marker's turn and offset, and the share of a nudge missed."""


def check_fleet(file: str, nudge: bool = False) -> Iterator[Finding]:
    """Start a fleet's bridges and yield whether each thing is well, and why. Robots move only with `nudge`."""
    fleet = load_fleet(file)
    yield True, f"{file}: {len(fleet.names)} robots in an arena of {fleet.arena.size} m, at {fleet.speed} m/s"
    if fleet.emulator:
        processes.localhost()
    nodes = [
        replace(node, essential=True)
        for node in (*deployment.device_nodes(file, fleet.names), *deployment.tracker(file))
    ]
    with processes.claim(fleet.root), processes.Running(nodes) as running, visit("doctor", fleet.root) as node:
        examiner = Examiner(node, fleet)
        examiner.wait(PATIENCE)
        running.wait(0)
        if node.count_publishers(EPISODE.name(root=node.root)):
            raise processes.occupied()
        yield from examiner.examine(nudge)


class Examiner:
    """Watches every real robot, and drives one at a time."""

    def __init__(self, node: PlainNode, fleet: Fleet) -> None:
        self.node, self.fleet = node, fleet
        node.placement = fleet.arena.placement
        real = [name for name in fleet.names if not fleet.robots[name].virtual]
        self.tracks: dict[str, list[tuple[float, Place]]] = {name: [] for name in real}
        self.batteries: dict[str, Battery] = {}
        self._drive = {name: node.sender(CMD_VEL, name) for name in fleet.names}
        self._pulse = node.sender(PHASE)
        for name in real:
            node.listen(POSE, partial(self._sighted, name), name)
            node.listen(BATTERY, partial(self.batteries.__setitem__, name), name)

    def wait(self, seconds: float) -> None:
        """Wait until every robot has been heard of and listens, but no longer than this."""
        deadline, bridged = time.monotonic() + seconds, {name for name in self.tracks if self.fleet.link(name)}
        while time.monotonic() < deadline and not (all(self.tracks.values()) and bridged <= self.batteries.keys()):
            self.node.turn()

    def examine(self, nudge: bool) -> Iterator[Finding]:
        """Look at each robot, then nudge those that are fit for it."""
        began = self._hold(self.fleet.names[0], STILL, NUDGE)
        looks = {name: list(self._look(name, began)) for name in self.tracks}
        for name, findings in looks.items():
            if nudge and all(ok for ok, _ in findings):
                findings += self._nudge(name)
            yield from ((ok, f"{name}: {text}") for ok, text in findings)

    def _look(self, name: str, since: float) -> Iterator[Finding]:
        robot, arena, track = self.fleet.robots[name], self.fleet.arena, self.tracks[name]
        if name in self.batteries:
            yield self.batteries[name].charge >= MIN_CHARGE, f"answers, battery {self.batteries[name].charge:.0%}"
        elif not robot.driver:
            yield False, f"no answer at {robot.address}; check its address, its power and its selector"
        if trouble := miswired(self.node, self.fleet, name):
            yield False, trouble
            return
        if not track or time.monotonic() - track[-1][0] > FRESH:
            advice = "" if robot.by_odometry else "; check the topic's name, and that the marker is tracked"
            yield False, f"no pose from {robot.pose}{advice}"
            return
        rate, (x, y, heading) = sum(when >= since for when, _ in track) / NUDGE, track[-1][1]
        advice = "" if rate >= MIN_RATE else "; close other programs, and check the source's rate and the network"
        yield rate >= MIN_RATE, f"{rate:.0f} poses a second (at least {MIN_RATE} are needed){advice}"
        inside = max(abs(x), abs(y)) <= arena.size / 2
        advice = "" if inside else ", outside the arena; check arena.origin, arena.up, and that poses are in metres"
        yield inside, f"stands at x {x:.2f} m, y {y:.2f} m, heading {math.degrees(heading):.0f}°{advice}"

    def _nudge(self, name: str) -> Iterator[Finding]:
        places = self._places()
        start, radii = places.pop(name), {other: robot.body.radius for other, robot in self.fleet.robots.items()}
        if near := [o for o, at in places.items() if abs(at.point - start.point) < radii[name] + radii[o] + ROOM]:
            yield False, f"not nudged, since {near[0]} is within {ROOM} m of it"
            return
        speed = min(SPEED, self.fleet.speed)
        began = self._move(name, (speed, 0.0))
        ahead = self._places()
        moved, asked = start.to(ahead[name]).point, speed * NUDGE
        self._move(name, (-speed, 0.0))
        if others := [other for other, at in places.items() if abs(ahead[other].point - at.point) > asked / 2]:
            yield False, f"the pose of {others[0]} moved instead; their addresses or topics are mixed up"
            return
        driven = abs(abs(moved) / asked - 1) <= MAX_SLIP
        advice = "" if driven else "; check arena.up, the driver's scale, and that nothing holds it"
        yield driven, f"its pose moved {1000 * abs(moved):.0f} mm of the {1000 * asked:.0f} asked{advice}"
        if driven:
            latency = self._time_at(name, began, start, abs(moved) / 2) - began - NUDGE / 2
            prompt = latency <= self.fleet.latency
            advice = "" if prompt else f"; shorten it, or raise the fleet's latency from {self.fleet.latency} s"
            yield prompt, f"{1000 * latency:.0f} ms from command to pose{advice}"
            yield from self._turn(name, -cmath.phase(moved))

    def _turn(self, name: str, offset: float) -> Iterator[Finding]:
        """Turn on the spot, which swings a marker that is off the centre."""
        start = self._places()[name]
        self._move(name, (0.0, YAW_RATE))
        swing = start.to(self._places()[name])
        self._move(name, (0.0, -YAW_RATE))
        turned = abs(swing.heading / (YAW_RATE * NUDGE) - 1) <= MAX_SLIP
        advice = "" if turned else "; check arena.up and the driver's yaw_scale"
        asked = math.degrees(YAW_RATE * NUDGE)
        yield turned, f"turned {math.degrees(swing.heading):.0f}° of the {asked:.0f}° asked{advice}"
        if turned:
            arm = swing.point * cmath.rect(1, offset) / (cmath.rect(1, swing.heading) - 1)
            x, y, angle = Place(arm.real, arm.imag, offset).then(Place.in_degrees(*self.fleet.robots[name].marker))
            true = abs(math.degrees(offset)) <= MAX_DEGREES and abs(arm) <= MAX_METRES
            advice = "" if true else f"; set marker: [{x:.3f}, {y:.3f}, {math.degrees(angle):.0f}]"
            yield true, f"heading offset {math.degrees(offset):.1f}°, {1000 * abs(arm):.0f} mm off centre{advice}"

    def _move(self, name: str, command: Command) -> float:
        began = self._hold(name, command, NUDGE)
        self._hold(name, STILL, SETTLE)
        return began

    def _hold(self, name: str, command: Command, seconds: float) -> float:
        """Keep up a command for a while, and return when it began."""
        began = time.monotonic()
        while (left := began + seconds - time.monotonic()) > 0:
            if any(command):
                self._pulse(CHECKING)
            self._drive[name](command)
            self.node.turn(min(left, 0.05))
        return began

    def _time_at(self, name: str, since: float, start: Place, distance: float) -> float:
        """Return when a robot was first seen this far from a place."""
        track = [(at, abs(place.point - start.point)) for at, place in self.tracks[name] if at > since]
        times, reach = np.transpose(track)
        return float(np.interp(distance, np.maximum.accumulate(reach), times))

    def _places(self) -> dict[str, Place]:
        return {name: track[-1][1] for name, track in self.tracks.items() if track}

    def _sighted(self, name: str, pose: Pose) -> None:
        if math.isfinite(sum(pose)):
            self.tracks[name].append((time.monotonic(), Place(*pose[1:])))
