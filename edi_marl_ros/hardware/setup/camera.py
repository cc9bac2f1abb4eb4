"""The `camera` section of a fleet file."""

from dataclasses import dataclass
from typing import Annotated

from edi_marl_ros.motion.body import load_body
from edi_marl_ros.settings import Range, Settings

CARD = 1.6
"""The diameter of a robot's round card, in sides of the black square on it."""
MARKER_SIZES = Range(0.02, 0.115, "it is in metres, and its card must fit on a page")
MARKER_SHARE = 0.03
"""The side of a robot's marker as a share of the arena's. At 720p that is about 17 pixels."""


@dataclass(frozen=True)
class Camera(Settings):
    """A camera above the arena, which sees the robots that have `pose: camera`."""

    height: Annotated[float, Range(0.3, 20, "it is in metres")]
    """Metres from the floor up to the lens, to within about 5 cm. No picture of a flat floor can tell it."""
    source: str = "0"
    """A device such as `0` or `/dev/video2`, an `Image` topic, or a video file."""
    resolution: Annotated[tuple[int, int], Range(240, 4096)] = (1280, 720)
    """The width and height in pixels to ask of a device."""
    marker_size: Annotated[float | None, MARKER_SIZES] = None
    """The side of each robot's black square, in metres. By default it suits the robot and the arena."""
    raised: Annotated[float, Range(0, 0.5, "it is in metres")] = 0.0
    """Metres from the tops of the robots up to their markers."""

    def side(self, arena: float, kind: str) -> float:
        """Return the side of the marker for a kind of robot in an arena of this size, in metres."""
        fitting = max(MARKER_SHARE * arena, 2 * load_body(kind).radius / CARD - 0.0005)
        return self.marker_size or round(min(fitting, MARKER_SIZES.high), 3)
