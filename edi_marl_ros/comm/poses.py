"""Sharing a robot's pose within a tolerance, by sending only when the teammates' prediction would miss it."""

import math
import secrets
from dataclasses import dataclass, field
from typing import NamedTuple

from edi_marl_ros.comm import pose_report
from edi_marl_ros.comm.message import address
from edi_marl_ros.comm.pose_report import FARTHEST, Report
from edi_marl_ros.comm.trail import Trail
from edi_marl_ros.settings import Range

TOLERANCE, HEADING_TOLERANCE, HEARTBEAT = 0.05, 0.5, 10.0
MARGIN = 0.99
"""The share of a tolerance that is used. The rest is for clocks that round or drift."""
NEAR_SHARE = 0.05
"""A tolerance that tightens is this share of the distance to the nearest teammate."""
REPEAT_AFTER = 0.25
"""Seconds between a message and each of its repeats."""
GRACE = 1.0
"""Seconds by which a heartbeat may be late, or one message overtake another."""
LARGEST = 1e4
"""The largest speed, rate or standard deviation that a report holds."""
MAX_ROBOTS, MAX_SESSIONS = 1024, 4
TOLERANCES = Range(0.001, 1000)


class PoseSender:
    """Decides when one robot must tell its pose, and what it then says.

    Args:
        name: The robot's name, by which receivers ask for it.
        tolerance: Metres by which the teammates' estimate of the position may be off.
        heading_tolerance: The same for the heading, in radians. Above π, the heading alone never causes a message.
        heartbeat: The longest silence in seconds. Teammates take a longer one for a robot gone quiet.
        near_tolerance: If given, the tolerance is a twentieth of the distance to the nearest teammate, but no more
            than `tolerance` and no less than this.
        repeats: How often each message is told again, a quarter of a second apart, in case it is lost.
    """

    def __init__(
        self,
        name: str,
        tolerance: float = TOLERANCE,
        *,
        heading_tolerance: float = HEADING_TOLERANCE,
        heartbeat: float = HEARTBEAT,
        near_tolerance: float | None = None,
        repeats: int = 0,
    ) -> None:
        tightest = tolerance if near_tolerance is None else near_tolerance
        TOLERANCES.check("tolerance", tolerance)
        Range(TOLERANCES.low, tolerance, "it cannot exceed the tolerance").check("near_tolerance", tightest)
        Range(0.01, math.inf).check("heading_tolerance", heading_tolerance)
        Range(0.1, 3600).check("heartbeat", heartbeat)
        Range(0, 10).check("repeats", repeats)
        self.name, self.tolerance, self.heading_tolerance = name, tolerance, min(heading_tolerance, 4.0)
        self._tightest, self._heartbeat, self._repeats = tightest, heartbeat, repeats
        self._trail, self._session = Trail(tolerance), secrets.randbits(32)
        self._told: Report | None = None
        self._told_at = self._time = 0.0
        self._count = self._owed = 0
        self._due = False

    def update(
        self,
        time: float,
        x: float,
        y: float,
        heading: float,
        *,
        nearest: float = math.inf,
        sigma: float = 0.0,
        heading_sigma: float = 0.0,
    ) -> bytes | None:
        """Take in the robot's pose, and return the message to send to all teammates, or None to stay silent.

        A pose that is not finite is ignored, as is one more than 50,000 km from the origin.

        Args:
            time: Seconds on any clock. It may be set back.
            x: Metres, in a frame that the team shares.
            y: Likewise.
            heading: Radians, anticlockwise from the x axis.
            nearest: Metres to the nearest teammate, as `PoseReceiver.nearest` gives them, for `near_tolerance`.
            sigma: The localiser's own standard deviation of x and y, which teammates add to their covariance.
            heading_sigma: The same for the heading.
        """
        if not (math.isfinite(time + heading) and abs(x) <= FARTHEST and abs(y) <= FARTHEST):
            return None
        time, x, y, heading = float(time), float(x), float(y), math.remainder(heading, math.tau)
        self._trail.add(time, x, y, heading)
        sigmas = _widened(self.tolerance, sigma), _widened(self.heading_tolerance, heading_sigma)
        tolerance = max(self._tightest, min(self.tolerance, NEAR_SHARE * nearest))
        age, set_back, self._time = time - self._told_at, time < self._time, time
        told = self._told
        if told and not (self._due or set_back or self._misses(told, age, (x, y, heading), tolerance, sigmas)):
            return self._repeat(told, age) if self._owed and age >= REPEAT_AFTER else None
        self._owed = self._repeats
        arc = self._trail.arc()
        if _differ(arc[:3], (x, y, heading), 0.8 * tolerance, 0.8 * self.heading_tolerance):
            arc = arc._replace(x=x, y=y, heading=heading)
        rates = (max(-LARGEST, min(value, LARGEST)) for value in arc[3:])
        return self._tell(*arc[:3], *rates, self._heartbeat, *sigmas)

    def refresh(self) -> None:
        """Send at the next `update` whatever the pose, as for a teammate that has just joined."""
        self._due = True

    def leave(self) -> bytes | None:
        """Return a message that flags this robot as quiet at once, or None if its teammates need none.

        It is for a robot that shuts down or has lost its localisation. The next `update` brings it back.
        """
        if self._told is None or not self._told.heartbeat:
            return None
        told = self._told
        return self._tell(*told.predict(self._time - self._told_at), 0, 0, 0, 0, 0, told.sigma, told.heading_sigma)

    def _misses(
        self, told: Report, age: float, pose: tuple[float, ...], tolerance: float, sigmas: tuple[float, float]
    ) -> bool:
        return (
            age >= told.heartbeat
            or _differ(told.predict(age), pose, MARGIN * tolerance, MARGIN * self.heading_tolerance)
            or sigmas[0] > 1.5 * told.sigma
            or sigmas[1] > 1.5 * told.heading_sigma
        )

    def _repeat(self, told: Report, age: float) -> bytes:
        """Tell the same path from where it has got to, so that it does not matter which of the copies arrives."""
        self._owed -= 1
        rates = told.forward, told.left, told.yaw_rate, max(told.turning - age, 0)
        return self._tell(*told.predict(age), *rates, max(told.heartbeat - age, 1e-3), told.sigma, told.heading_sigma)

    def _tell(self, *values: float) -> bytes:
        data = bytes(Report(address(self.name), self._session, self._count % 2**32, *values))
        # What was told is read back from the bytes, so that the sender predicts exactly what its receivers do.
        self._told, self._told_at, self._due = pose_report.read(data), self._time, False
        self._count += 1
        return data


def _differ(one: tuple[float, ...], other: tuple[float, ...], distance: float, angle: float) -> bool:
    """Return whether two poses are further apart than a distance or an angle."""
    return math.dist(one[:2], other[:2]) > distance or abs(math.remainder(one[2] - other[2], math.tau)) > angle


def _widened(tolerance: float, sigma: float) -> float:
    """Return a standard deviation that covers the localiser's own, and has the tolerance within two of it."""
    return min(LARGEST, math.hypot(tolerance / 2, sigma))


class PoseEstimate(NamedTuple):
    """All that a receiver believes of one robot, in metres, seconds and radians."""

    x: float
    y: float
    heading: float
    forward: float
    """The velocity is in the robot's own frame."""
    left: float
    yaw_rate: float
    variance: float
    """Of x and of y. It covers the tolerance, the localiser's own error, and the chance that a message was lost."""
    heading_variance: float
    age: float
    """Seconds since the last message."""
    quiet: bool
    """Whether the robot has left or its heartbeat is overdue. The estimate then stands still, and bounds nothing."""


@dataclass
class _Teammate:
    report: Report
    arrived: float
    numbers: dict[int, int] = field(default_factory=dict)
    """The newest report's number in each of its last sessions."""
    restarted: float = -math.inf
    loss: float = 0.0
    """The share of its recent messages that never came."""
    top_speed: float = 0.0
    top_yaw_rate: float = 0.0

    def admit(self, report: Report, time: float) -> bool:
        """Take in a report unless it is repeated or overtaken."""
        newest = self.numbers.get(report.session)
        if newest is None:
            self.restarted = time
        elif report.number <= newest or (report.session != self.report.session and abs(time - self.restarted) < GRACE):
            return False
        else:
            self.loss = 0.95 * (1 - (1 - self.loss) * 0.95 ** (report.number - newest - 1))
        self.numbers.pop(report.session, None)
        self.numbers[report.session] = report.number
        if len(self.numbers) > MAX_SESSIONS:
            del self.numbers[next(iter(self.numbers))]
        self.report, self.arrived = report, time
        self.top_speed = max(report.speed, 0.95 * self.top_speed)
        self.top_yaw_rate = max(abs(report.yaw_rate), 0.95 * self.top_yaw_rate)
        return True

    def estimate(self, time: float) -> PoseEstimate:
        """Follow the last report's path up to `time`."""
        report, age = self.report, time - self.arrived
        quiet = not report.heartbeat or not -GRACE <= age <= report.heartbeat + GRACE
        x, y, heading = report.predict(min(max(age, 0.0), report.heartbeat + GRACE))
        velocity = (0.0, 0.0) if quiet else (report.forward, report.left)
        yaw_rate = report.yaw_rate if age < report.turning and not quiet else 0.0
        # After a lost message the robot may have gone anywhere within its reach. A parked one may have set off.
        doubt = (1.0 if quiet else self.loss) * age**2
        variance = report.sigma**2 + doubt * max(self.top_speed, report.sigma) ** 2
        turned = min(doubt * max(self.top_yaw_rate, report.heading_sigma) ** 2, math.pi**2 / 3)
        return PoseEstimate(x, y, heading, *velocity, yaw_rate, variance, report.heading_sigma**2 + turned, age, quiet)


class PoseReceiver:
    """Estimates where teammates are from their `PoseSender`s' messages.

    Times are seconds on the receiver's own clock, which must run at the senders' rate but need not agree with theirs.
    It remembers the 1,024 robots that it heard last.
    """

    def __init__(self) -> None:
        self._teammates: dict[int, _Teammate] = {}
        self.dropped = 0
        """How many messages were damaged, repeated or overtaken."""

    def receive(self, data: bytes, time: float) -> bool:
        """Take in a message that arrived at `time`, and return whether it was sound and new."""
        report = pose_report.read(bytes(data))
        if report is not None and math.isfinite(time):
            teammate = self._teammates.pop(report.sender, None) or _Teammate(report, time)
            self._teammates[report.sender] = teammate
            if len(self._teammates) > MAX_ROBOTS:
                del self._teammates[next(iter(self._teammates))]
            if teammate.admit(report, float(time)):
                return True
        self.dropped += 1
        return False

    def estimate(self, name: str, time: float) -> PoseEstimate | None:
        """Return a robot's pose, velocity and variances, or None if it has never been heard."""
        teammate = self._teammates.get(address(name))
        return teammate.estimate(float(time)) if teammate else None

    def pose(self, name: str, time: float) -> tuple[float, float, float] | None:
        """Return a robot's x, y and heading, or None if it has never been heard."""
        estimate = self.estimate(name, time)
        return estimate[:3] if estimate else None

    def quiet(self, name: str, time: float) -> bool:
        """Return whether a robot has never been heard, has left, or is overdue."""
        estimate = self.estimate(name, time)
        return estimate is None or estimate.quiet

    def nearest(self, name: str, time: float, x: float, y: float) -> float:
        """Return the metres from robot `name`, which is at `(x, y)`, to the nearest other one that is not quiet."""
        own = address(name)
        others = (teammate.estimate(time) for code, teammate in self._teammates.items() if code != own)
        return min((math.dist(other[:2], (x, y)) for other in others if not other.quiet), default=math.inf)
