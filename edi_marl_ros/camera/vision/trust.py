"""Decides whether a marker that was found is really on its robot, and not a spare or a misreading."""

import math
from collections.abc import Sequence

from edi_marl_ros.hardware.floor.place import Place

SPEED, YAW_RATE = 0.7, 20.0
"""The most that a robot is believed to drive and turn, in m/s and rad/s."""
SLACK = 0.02
"""Metres within which two sightings are at the same place."""
MISSES, GAP = 6, 1.0
"""Pictures in which a marker may be unseen, and seconds that may pass, before its track is broken."""
PROOF = 4
"""Pictures in which a marker must be seen on one track before it is believed."""
UNSEEN = "its marker is not seen; it must be in the picture, uncovered, flat and free of glare"


class Trust:
    """Follows one robot's marker from picture to picture, and believes it only while it moves as a robot can.

    Once a marker has been seen twice, a lone one may be the spare while the robot is hidden. So it is believed only
    after it has moved from where the two were, or the tracker has been started again.
    """

    def __init__(self) -> None:
        self.trouble = UNSEEN
        """Why the last picture gave no place."""
        self._last, self._time, self._count = Place(), -math.inf, 0
        self._misses = 0
        self._suspects: Sequence[Place] = ()

    def update(self, places: Sequence[Place], time: float) -> Place | None:
        """Return the robot's place, given where its marker is seen at a time in seconds, or None if in doubt."""
        self._misses += 1
        if len(places) > 1:
            self._suspects, self._count = places, 0
            self.trouble = "its marker is seen twice; take the spare away, then push the robot a few centimetres"
        elif not places:
            self.trouble = UNSEEN
        elif any(abs(places[0].point - suspect.point) < SLACK for suspect in self._suspects):
            self.trouble = "its marker was seen twice; push the robot a few centimetres to show which one it is"
        else:
            self._count = self._count + 1 if self._continues(places[0], time - self._time) else 1
            self._last, self._time, self._misses = places[0], time, 0
            if self._count >= PROOF:
                self._suspects, self.trouble = (), ""
                return places[0]
            self.trouble = "its marker comes and goes; give it more light, or a sharper or nearer camera"
        return None

    def _continues(self, place: Place, gap: float) -> bool:
        step = self._last.to(place)
        recent = self._misses <= MISSES + 1 and 0 <= gap <= GAP
        return recent and abs(step.point) < SLACK + SPEED * gap and abs(step.heading) < 0.2 + YAW_RATE * gap
