"""Reading recorded trajectories from a table or an `.npz`."""

from pathlib import Path

import numpy as np

from edi_marl_ros import archive, config
from edi_marl_ros.comm.pose_report import FARTHEST
from edi_marl_ros.errors import UserError
from edi_marl_ros.radio.tracks.table import read_table

MAX_BYTES = 2**26
MAX_POSES = 1_000_000
SLOWEST = 5.0
"""Seconds between poses from which the times are more likely in a smaller unit."""


def read_tracks(path: Path) -> dict[str, np.ndarray]:
    """Return each robot's rows of seconds, x, y and heading, in the order of time."""
    if path.suffix.lower() == ".npz":
        with archive.opened(path, "an archive of trajectories", MAX_BYTES) as arrays:
            tracks = {name: np.asarray(arrays[name], float) for name in arrays}
    else:
        with config.naming(path):
            if path.stat().st_size > MAX_BYTES:
                raise UserError(f"a table may have at most {MAX_BYTES >> 20} MiB")
            tracks = read_table(path.read_text(encoding="utf-8-sig", errors="replace"))
    with config.naming(path):
        if not 0 < (size := sum(track.size // 4 for track in tracks.values())) <= MAX_POSES:
            raise UserError(f"it must hold from 2 to {MAX_POSES:,} poses, not {size:,}")
        return {name: _clean(name, track) for name, track in tracks.items()}


def _clean(name: str, track: np.ndarray) -> np.ndarray:
    """Sort a track and leave out its gaps. Refuse one that cannot be in seconds, metres and radians."""
    if track.ndim != 2 or track.shape[1] != 4:
        raise UserError(f"{name} must be rows of time, x, y and heading, not an array of shape {track.shape}")
    for title, column in zip(("time", "x", "y", "heading"), track.T, strict=True):
        if not np.isfinite(column).any():
            raise UserError(f"{name}'s {title} holds no number")
    track = track[np.isfinite(track).all(1)]
    track = track[np.argsort(track[:, 0], kind="stable")]
    gaps = np.diff(track[:, 0])
    if not gaps.any():
        raise UserError(f"{name} needs whole poses at two different times or more")
    if np.abs(track[:, 1:3]).max() > FARTHEST:
        raise UserError(f"{name} goes more than {FARTHEST / 1000:,.0f} km from the origin")
    if np.mean((gaps == 0) & np.diff(track[:, 1:3], axis=0).any(1)) > 0.25:
        raise UserError(f"{name} is in several places at once; add a column `robot`, or give the times more digits")
    if (gap := np.median(gaps[gaps > 0])) >= SLOWEST:
        raise UserError(f"{name}'s poses are {gap:,.0f} s apart; if that is another unit, name it as in `time (ms)`")
    turns = np.abs(np.diff(track[:, 3]))
    if turns.max() > 7 or (np.abs(track[:, 3]).max() > 7 and turns.sum() > 3 * gaps.sum()):
        raise UserError(f"{name}'s heading turns too fast for radians; if it is in degrees, name it `heading (deg)`")
    return track
