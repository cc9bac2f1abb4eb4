"""One robot's way from pose to wheel. `lockstep` and `clocked` say when each part of it happens."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from edi_marl_ros.errors import UserError
from edi_marl_ros.motion.spacing import Brake
from edi_marl_ros.nodes.graph import topics
from edi_marl_ros.nodes.graph.match import Match
from edi_marl_ros.nodes.graph.messages import STILL, Action, Command, Episode, Percept, Pose, Waypoint
from edi_marl_ros.nodes.graph.poses import FRESH, PoseHistory
from edi_marl_ros.nodes.onboard.lag import Lag
from edi_marl_ros.nodes.onboard.roles import Outsider, TeamMember
from edi_marl_ros.team.model import Model


def braked(brake: Brake, command: Command, pose: Pose, scale: float, now: float, located: float) -> Command:
    """Return what a brake allows of a real command. `pose` is in the game's units, and came at the time `located`."""
    place = np.multiply(pose[1:], (scale, scale, 1))
    speed, yaw_rate = brake.limit(now, place, np.array(command), min(now - located, FRESH)).tolist()
    return speed, yaw_rate


class RobotLoop:
    """One robot's step: `sense` once, `think` whenever a teammate may have sent, and `steer` at each tick."""

    def __init__(self, bus: topics.Bus, model: Model, name: str) -> None:
        self.bus, self.game, self.name, self.seat = bus, model.game, name, model.game.seat(name)
        self.fingerprint = model.fingerprint
        self.role = TeamMember(bus, model, name) if name in self.game.team else Outsider(bus, model, name)
        self.history, self.lag = PoseHistory(self.game.wheels.top_speed), Lag(self.game)
        self.match = Match()
        self._keeper = self.role.robot if isinstance(self.role, TeamMember) and self.game.task.keep_apart else None
        """The robot, if it keeps apart by messages. It then makes its waypoints and commands itself."""
        self.brake: Brake | None = None
        """The guard, once the supervisor has said that robots are solid."""
        self.began: float | None = None
        self._episode: Episode | None = None
        self.step = -1
        self.percept: Percept | None = None
        """The newest percept, until it is used."""
        self.waypoint: Sequence[float] = ()
        self.answered = False
        """Whether the supervisor has answered this step's action."""
        self.drive, self.tell = bus.sender(topics.CMD_VEL, name), bus.sender(topics.ACTION, name)
        bus.listen(topics.EPISODE, self._enter)
        bus.listen(topics.PERCEPT, partial(setattr, self, "percept"), name)
        bus.listen(topics.WAYPOINT, self._answered, name)

    @property
    def onboard(self) -> bool:
        """Whether it makes its own waypoints."""
        return self.match.onboard(self.game)

    @property
    def fence(self) -> float:
        """The largest |x| or |y| at which it may drive."""
        return self.match.fence * self.game.arena

    def sense(self, percept: Percept) -> None:
        """Begin the percept's step, in which the robot's trigger may fire."""
        self.step, self.percept, self.answered = percept.step, None, False
        self.role.sense(self.step, self.history.pose, self.history.velocity(self.match.stretch), percept.numbers)

    def think(self) -> None:
        """Decide on what is known by now, and tell the supervisor if it needs to know."""
        role = self.role
        if not role.think():
            return
        self.answered = False
        # On the clock, its own waypoint serves until the supervisor's comes.
        if (self.onboard or self.match.clock) and not self._keeper:
            self.waypoint = role.waypoint().tolist()
        if not (self.onboard and self.match.clock):
            self.report()

    def report(self) -> None:
        """Publish this step's action."""
        self.tell(Action(self.began or 0.0, self.step, self.role.sent, self.role.heard, self.role.action.tolist()))

    def steer(self, tick: int) -> Command:
        """Return the command for a tick of this step, in real time and real metres."""
        pose, match = self.history.pose, self.match
        if self._keeper:
            return match.real(self.lag.drive(self._keeper, pose, match))
        return match.real(self.lag.steer(pose, self.waypoint, tick, match.stretch))

    def guarded(self, command: Command, now: float, located: float) -> Command:
        """Return what the guard allows of a command. Each one must pass here. `located` is when the pose came."""
        if self._episode is None:  # It does not know yet whether robots are solid.
            return STILL
        if not (self.brake and self.history.poses):
            return command
        return braked(self.brake, command, self.history.pose, self.match.scale, now, located)

    def _enter(self, episode: Episode) -> None:
        if episode.fingerprint != self.fingerprint:
            raise UserError(
                f"{self.name} refuses to play: its model ({self.fingerprint}) is not the supervisor's "
                f"{episode.match.model} ({episode.fingerprint}); give every machine the same file"
            )
        self.role.account(episode)
        if episode.match != self.match:
            spacing = episode.match.spacing(self.game)
            self.brake = Brake(spacing) if spacing else None
        if episode != self._episode:
            self._episode, self.match, self.began, self.step = episode, episode.match, episode.began, -1
            self.role.enter(episode)

    def _answered(self, answer: Waypoint) -> None:
        if (answer.began, answer.step) == (self.began, self.step):
            self.waypoint, self.answered = answer.place or self.waypoint, True
