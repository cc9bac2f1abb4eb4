"""A robot that needs no supervisor: it steps on its own clock, from its own pose, with its own guard and fence."""

import math
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from edi_marl_ros.arrays import norm
from edi_marl_ros.comm.message import Message
from edi_marl_ros.comm.triggers import Trigger
from edi_marl_ros.motion.drive import TICKS
from edi_marl_ros.motion.lines.promised import SHARED
from edi_marl_ros.motion.particle import STEP
from edi_marl_ros.motion.spacing import CLEARANCE, JITTER, Brake, Room
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.latest import Latest
from edi_marl_ros.nodes.graph.messages import STILL, Broadcast, Command
from edi_marl_ros.nodes.graph.poses import FRESH, LONG, REPEAT, PoseHistory
from edi_marl_ros.nodes.onboard.loop import braked
from edi_marl_ros.radio.team.local_topics import LEFT_AT, NEARBY, RUN, STANDING
from edi_marl_ros.radio.team.plan import Plan
from edi_marl_ros.radio.team.readings import Readings
from edi_marl_ros.radio.team.report import NO_BEACON, STOPPED
from edi_marl_ros.team.inputs import REACH
from edi_marl_ros.team.robot import Robot

PERIOD = 0.03
"""The most seconds between two passes through the guard."""
REMIND = 0.2
"""Seconds between the repeats of `standing`."""
STALL, HEADWAY = 8, 0.1
"""A robot that gets less far than this in these steps, with its goal further off, asks for new promises."""
ALWAYS = Trigger.parse("always")
NO_ROOM = Room(np.zeros((0, 2)), np.zeros(0))


class Pilot:
    """One robot's whole loop. It hears of teammates on `state`, and of the console on `edi/run`.

    Args:
        bus: Its machine's topics.
        plan: What the team plays.
        name: Which robot it is.
        staged: Whether a `stage` node stands in for its sensors.
        by_odometry: Whether it takes itself to be on its start at launch, which is false after a restart.
        now: Its own clock.
    """

    def __init__(
        self,
        bus: topics.Bus,
        plan: Plan,
        name: str,
        staged: bool = False,
        by_odometry: bool = False,
        now: Callable[[], float] = time.monotonic,
    ) -> None:
        self.bus, self.plan, self.name, self.now, self.game = bus, plan, name, now, plan.model.game
        self.seat = self.game.seat(name)
        self.robot = plan.model.robot(name, seed=plan.match.seed) if name in self.game.team else None
        self.history, self.brake = PoseHistory(self.game.wheels.top_speed), Brake(plan.spacing)
        fields = (*(self.game.readings.fields if self.robot else ()), *([] if plan.by_messages else [NEARBY]))
        self.readings = Readings(bus, plan, name, fields, staged, now)
        self.messages = 0
        self.standing = ""
        """Why it stands still, or nothing."""
        self._order, self._trouble = Latest(np.zeros(3), now), Latest("", now)
        self._run = self._halted = self._began = 0.0
        self._well = self._driven = self._told = -math.inf
        self._anchored = now() if by_odometry else -math.inf
        self._tick, self._step, self._wish, self._command = -1, -1, STILL, STILL
        self._inbox: dict[str, tuple[float, tuple[float, ...]]] = {}
        self._parked: dict[str, np.ndarray] = {}
        self._mark = np.zeros(2), 0
        self._lines, state = NO_ROOM, topics.state(plan.labels)
        self.drive, self._tell = bus.sender(topics.CMD_VEL, name), bus.sender(STANDING, name)
        bus.listen(topics.POSE, lambda pose: self.history.add(pose, now()), name)
        bus.listen(topics.TROUBLE, self._trouble.put, name)
        bus.listen(topics.ORIGIN, lambda _: setattr(self, "_anchored", now()), name)
        bus.listen(RUN, self._order.put)
        if self.robot:
            self._broadcast, self._show = bus.sender(state, name), bus.sender(topics.BELIEF, name)
            self._figures = [bus.sender(topic, name) for topic in (topics.ZETA, topics.THRESHOLD, topics.MESSAGES)]
            for teammate in self.robot.team[1:]:
                bus.listen(state, partial(self._hear, teammate), teammate)
                bus.listen(LEFT_AT, partial(self._park, teammate), teammate)

    def advance(self) -> float:
        """Take a tick if one is due, keep the wheels commanded, and return when to be called again."""
        now, match = self.now(), self.plan.match
        if hazard := self._check(now):
            self._wish = STILL
        elif now - self.history.arrived <= self.plan.patience:
            tick = int((now - self._began) / match.tick)
            if tick > self._tick:
                self._tick, self._wish = tick, self._decide(*divmod(tick, TICKS))
        standing = hazard or self.readings.missing() or self._unpromised()
        command = self._guarded(STILL if standing else self._wish, now)
        if command != self._command or now >= self._driven + REPEAT:
            self._command, self._driven = command, now
            self.drive(command)
        if standing != self.standing:
            self.bus.say(f"standing still: {standing}" if standing else "playing")
        if standing != self.standing or now >= self._told + REMIND:
            self.standing, self._told = standing, now
            self._tell(standing)
        return now + min(PERIOD, match.tick - (now - self._began) % match.tick)

    def _hear(self, sender: str, broadcast: Broadcast) -> None:
        self._inbox[sender] = self.now(), broadcast.values
        self._parked.pop(sender, None)

    def _park(self, teammate: str, place: np.ndarray) -> None:
        if self.game.task.keep_apart and (abs(place) < REACH * self.game.arena).all():
            self._parked[teammate] = place
            self._inbox.pop(teammate, None)

    def _check(self, now: float) -> str:
        """Return why the robot must neither drive nor talk, and begin anew after each start."""
        (run, seconds, renewed), heard = self._order.value, self._order.time
        trouble = self._trouble.fresh() or self.history.trouble(now, self.plan.match.fence * self.game.arena)
        if run and run == self._run and now - self._well > FRESH + LONG:
            self._halted = run
        if trouble:
            return trouble
        self._well = now
        if now - heard > FRESH:
            return "its radio node is silent"
        if not run:
            return STOPPED
        if self._anchored > heard - seconds:
            return "odometry cannot join a running team; stop, put it on its start, launch it again, and start"
        if run == self._halted:
            return "it was in trouble for over a second, and needs a new start"
        if run != self._run:
            self._run, self._began, self._tick, self._step = run, heard - seconds, -1, -1
        return "" if renewed else NO_BEACON

    def _decide(self, step: int, tick: int) -> Command:
        """Return a tick's command in real metres and seconds, before the guard."""
        position, heading = np.array(self.history.pose[1:3]), self.history.pose.heading
        command = self._play(step, position, heading) if self.robot else self._flee(step, tick, position, heading)
        self._step = step
        return self.plan.match.real(command)

    def _play(self, step: int, position: np.ndarray, heading: float) -> Command:
        robot, match = self.robot, self.plan.match
        assert robot
        if self._step < 0:  # Nobody knows where the others start, so each says so in its first step.
            self.robot = robot = self.plan.model.robot(self.name, seed=match.seed)
            robot.reset(dict(zip(self.game.names, match.start(self.game, 0)[0].position, strict=True)))
        if step > self._step:
            self._sense(robot, step, position, heading)
        while self._inbox:  # The radio passes on only what is fresh, so our own clock can date it.
            sender, (arrived, values) = self._inbox.popitem()
            robot.receive(Message(sender, round((arrived - self._began) / (TICKS * match.tick)), values))
        command, view = robot.drive(position, heading), robot.view
        if self.plan.by_messages:
            normal, offset = view.lines.obeyed
            self._lines = Room(normal, offset * match.scale + self.plan.margin)
        if step > self._step:
            self._show(np.column_stack([view.team, view.age]))
        return command

    def _sense(self, robot: Robot, step: int, position: np.ndarray, heading: float) -> None:
        match, trigger, stalled = self.plan.match, self.plan.model.mind.trigger, self._stalled(robot, step, position)
        robot.trigger = ALWAYS if stalled or (self._step < 0 and trigger.rule != "never") else trigger
        velocity, sensed = self.history.velocity(match.stretch), self.readings.sensed(position)
        if message := robot.sense(position, velocity, heading=heading, step=step, **sensed):
            values = list(message.values)
            if stalled:
                values[self.game.shapes.message.size + SHARED - 1] = 1.0
            self._broadcast(Broadcast(step * STEP, tuple(values)))
            self.messages += 1
        for teammate, place in self._parked.items():
            robot.park(teammate, place, FRESH * self.plan.spacing.speed / match.scale)
        for show, figure in zip(self._figures, (robot.zeta, trigger.value, self.messages), strict=True):
            show(figure)

    def _stalled(self, robot: Robot, step: int, position: np.ndarray) -> bool:
        """Return whether it is stuck, and must say so. Teammates otherwise leave it room only where it should be."""
        place, since = self._mark
        if self._step < 0 or not self.game.task.keep_apart or norm(position - place) > HEADWAY:
            self._mark = position, step
        elif step - since >= STALL:
            self._mark = position, step
            return bool(norm(robot.view.crowd.goal - position) > HEADWAY)
        return False

    def _flee(self, step: int, tick: int, position: np.ndarray, heading: float) -> Command:
        """Play the opponent, which moves only while its sensor shows the whole team."""
        if self.readings.missing() or len(others := self.readings[NEARBY]) != self.game.robots:
            self._waypoint = position
        elif step > self._step:
            velocity = self.history.velocity(self.plan.match.stretch)
            known = {**dict(enumerate(others)), self.seat: position}
            action = self.plan.model.flee(position, velocity, others)
            self._waypoint = self.game.own_waypoint(self.seat, known, velocity, action)
        speed, yaw_rate = self.game.steer(position, np.array(heading), self._waypoint, tick).tolist()
        return speed, yaw_rate

    def _unpromised(self) -> str:
        lines = self.robot.view.lines if self.robot and self._step >= 0 else None
        return "waiting to hear every teammate" if lines and lines.standing else ""

    def _guarded(self, command: Command, now: float) -> Command:
        """Return what the guard allows of a command. Each one must pass here."""
        if not self.history.poses:
            return STILL
        pose, scale = self.history.pose, self.plan.match.scale
        self.brake.give(now, NO_ROOM if command == STILL else self._room(np.multiply(pose[1:3], scale)))
        return braked(self.brake, command, pose, scale, now, self.history.arrived)

    def _room(self, position: np.ndarray) -> Room:
        """Return how far it may drive: to its lines, or to wherever a robot that it senses may soon be."""
        if self.plan.by_messages:
            return self._lines._replace(distance=self._lines.distance - self._lines.normal @ position)
        spacing, towards = self.plan.spacing, self.readings[NEARBY] * self.plan.match.scale - position
        unseen = (1 + JITTER) * spacing.latency + spacing.period + self.readings.age(NEARBY)
        widest = max(radius for seat, radius in enumerate(spacing.radii) if seat != self.seat)
        distance = norm(towards).clip(1e-9)
        gap = distance - spacing.radii[self.seat] - widest - CLEARANCE - spacing.speed * unseen
        return Room(towards / distance[:, None], gap)
