"""How a robot turns a percept into an action: as a member of the team, or from outside it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from edi_marl_ros import config
from edi_marl_ros.comm.triggers import Trigger
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.messages import Broadcast, Episode, Log, Outline, Pose
from edi_marl_ros.nodes.onboard.inbox import Inbox
from edi_marl_ros.team.model import Model


class Role:
    """Keeps a robot's log, in which a step that it missed stays NaN, and hands it in after the episode."""

    def __init__(self, bus: topics.Bus, name: str, steps: int, columns: int) -> None:
        self._hand_in, self._shape = bus.sender(topics.LOG, name), (steps, columns)
        self._over: Episode | None = None
        """The announcement that ends the episode last played."""

    def enter(self, episode: Episode) -> None:
        """Open a log if the episode has begun."""
        if episode.began is not None:
            self._over = replace(episode, began=None, starts=())
            self._log = Log(episode.began, np.full(self._shape, np.nan))

    def account(self, episode: Episode) -> None:
        """Hand in the log if this announcement says that its episode is over."""
        if episode == self._over:
            self._hand_in(self._log)


class Outsider(Role):
    """A robot that neither talks nor listens: the opponent, which sees all the others, or one that follows a script."""

    sent, heard = False, 0

    def __init__(self, bus: topics.Bus, model: Model, name: str) -> None:
        super().__init__(bus, name, model.game.steps, 1)
        self.model, self.name, self.seat = model, name, model.game.seat(name)

    def sense(self, step: int, pose: Pose, velocity: np.ndarray, percept: Sequence[float]) -> None:
        """Take in a step."""
        position = np.array([pose.x, pose.y])
        self._known, self._velocity, self.action = {self.seat: position}, velocity, np.array(percept)
        if self.name == self.model.game.opponent:
            others = np.reshape(percept, (-1, 2))
            self._known |= dict(enumerate(others))
            self.action = self.model.flee(position, velocity, others)
        self._log.rows[step], self._news = self.sent, True

    def think(self) -> bool:
        """Return whether `action` is new."""
        news, self._news = self._news, False
        return news

    def waypoint(self) -> np.ndarray:
        """Return where its action leads, by what it knows."""
        return self.model.game.own_waypoint(self.seat, self._known, self._velocity, self.action)


class TeamMember(Role):
    """Connects a `Robot` to the topics. It learns of its teammates from their `state` and the starts alone."""

    def __init__(self, bus: topics.Bus, model: Model, name: str) -> None:
        super().__init__(bus, name, model.game.steps, 3 + 2 * model.game.robots)
        self.robot = robot = model.robot(name)
        self.inbox = Inbox(model.game, robot.seat, robot.team[1:])
        self._announced = str(robot.trigger)
        state = topics.state(Outline.labels(model.game))
        for teammate in robot.team[1:]:
            bus.listen(state, partial(self.inbox.put, teammate), teammate)
        self._broadcast = bus.sender(state, name)
        self._show_belief = bus.sender(topics.BELIEF, name)
        self._show = [bus.sender(t, name) for t in (topics.ZETA, topics.THRESHOLD, topics.MESSAGES, topics.DROPPED)]

    def retune(self, threshold: object) -> None:
        """Change the trigger's number, until the supervisor announces another trigger."""
        number, trigger = config.build(float, threshold, "threshold"), self.robot.trigger
        if number != trigger.value:
            self.robot.trigger = Trigger.parse(f"{trigger.rule}:{number!r}", heartbeat=trigger.heartbeat)

    def enter(self, episode: Episode) -> None:
        """Take up an episode's trigger, and begin it if it has begun."""
        super().enter(episode)
        robot, game = self.robot, self.robot.game
        trigger = robot.trigger if episode.trigger == self._announced else Trigger.parse(episode.trigger)
        robot.trigger, robot.seed = replace(trigger, heartbeat=episode.heartbeat), episode.match.seed
        self._announced = episode.trigger
        if episode.began is not None:
            robot.link = None if episode.match.clock else episode.match.link
            robot.reset(dict(zip(game.team, episode.starts, strict=True)), episode.number)
            self.inbox.begin(episode)
            self._episode, self._messages = episode, 0

    def sense(self, step: int, pose: Pose, velocity: np.ndarray, percept: Sequence[float]) -> None:
        """Take in a step, and publish `state` if the trigger fires."""
        robot, position = self.robot, (pose.x, pose.y)
        readings = robot.game.readings.unpack(np.array(percept)) if percept else {}
        message = robot.sense(position, velocity, heading=pose.heading, step=step, **readings)
        self.inbox.stood(step, position)
        if message:
            self._broadcast(Broadcast(self._episode.time_at(step), message.values))
        self.sent, self.heard = message is not None, -1
        self._messages += self.sent
        self._log.rows[step, :3] = figures = self.sent, robot.zeta, robot.trigger.value
        for show, figure in zip(self._show, (*figures[1:], self._messages, self.inbox.dropped), strict=True):
            show(figure)

    def think(self) -> bool:
        """Act on what has been heard so far, and return whether `action` or `heard` is new."""
        robot = self.robot
        received = [robot.receive(message) for message in self.inbox.due(robot.step)]
        self.inbox.dropped += received.count(False)
        before, self.heard = self.heard, self.inbox.heard(robot.step)
        if self.heard == before and not received:
            return False
        self.action, view = robot.act(), robot.view
        self._log.rows[robot.step, 3:] = view.team.ravel()
        self._show_belief(np.column_stack([view.team, view.age]))
        return True

    def waypoint(self) -> np.ndarray:
        """Return where its action leads, by what it believes."""
        return self.robot.waypoint()
