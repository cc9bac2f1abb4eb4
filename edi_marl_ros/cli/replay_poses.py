"""`edi-marl replay-poses`."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from typing import Any

import numpy as np

from edi_marl_ros.cli import options
from edi_marl_ros.comm import pose_replay, pose_report
from edi_marl_ros.comm.poses import HEADING_TOLERANCE, HEARTBEAT, TOLERANCE, PoseSender
from edi_marl_ros.radio.air.datagram import OVERHEAD
from edi_marl_ros.radio.tracks.files import read_tracks
from edi_marl_ros.settings import SEEDS, Range

PACKET = 28 + OVERHEAD + pose_report.SIZE
"""The bytes of one message over the radio, with its IP and UDP headers."""
WAYS = {"streaming": "every pose", "throttled": "throttled", "on_delta": "send-on-delta", "shared": "share_pose"}


def configure(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("file", type=options.path, metavar="FILE", help="a table or .npz of time, x, y and heading")
    for name, default, unit, meaning in (
        ("tolerance", TOLERANCE, "METRES", "how far off teammates may be"),
        ("heading-tolerance", HEADING_TOLERANCE, "RADIANS", "the same for the heading"),
        ("heartbeat", HEARTBEAT, "SECONDS", "the longest silence"),
        ("repeats", 0, "N", "how often each message is told again"),
        ("loss", 0.0, "P", "share of messages lost"),
    ):
        explanation = f"{meaning} (default: {default:g})"
        parser.add_argument(f"--{name}", type=type(default), default=default, metavar=unit, help=explanation)
    options.add_seed(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    """Replay each robot of the file, and print what it would have sent."""
    Range(0, 1).check("--loss", arguments.loss)
    SEEDS.check("--seed", arguments.seed)
    tolerance, tracks = arguments.tolerance, read_tracks(arguments.file)
    settings = {name: getattr(arguments, name) for name in ("heading_tolerance", "heartbeat", "repeats")}
    counts: dict[str, Counter[str]] = {}
    replays = {}
    for index, (name, track) in enumerate(tracks.items()):
        sender = PoseSender(name, tolerance, **settings)
        replays[name] = pose_replay.replay(track, sender, arguments.loss, arguments.seed * len(tracks) + index)
        counts[name] = Counter(
            streaming=len(track),
            throttled=pose_replay.throttled(track, tolerance),
            on_delta=pose_replay.on_delta(track, tolerance),
            shared=replays[name].messages,
        )

    def figures(names: list[str]) -> dict[str, Any]:
        seconds = float(sum(np.ptp(tracks[name][:, 0]) for name in names))
        errors = np.concatenate([replays[name].errors for name in names])
        samples = sum(len(tracks[name]) for name in names)
        return {
            "seconds": seconds,
            "messages_a_second": {way: sum(counts[name][way] for name in names) / seconds for way in WAYS},
            "worst_error": float(errors.max()) if len(errors) else None,
            "within_tolerance": float((errors <= tolerance).sum() / samples),
            "within_ellipse": float(sum(replays[name].covered.sum() for name in names) / samples),
        }

    robots, total = {name: figures([name]) for name in tracks}, figures(list(tracks))
    rows = [*robots.items(), *([("all", total)] if len(robots) > 1 else [])]
    text = _text(rows, tolerance)
    if not any(track[:, 3].any() for track in tracks.values()):
        text += "\nThe file gives no heading, so this holds for positions alone."
    options.report(arguments, {**total, "robots": robots}, text)


def _text(rows: list[tuple[str, dict[str, Any]]], tolerance: float) -> str:
    width = max(len(name) for name, _ in rows)
    lines = [
        f"Messages a second that keep a teammate within {tolerance:g} m",
        " " * width + "".join(f"{title:>15}" for title in (*WAYS.values(), "worst error, m")),
    ]
    for name, row in rows:
        worst = "nothing heard" if row["worst_error"] is None else f"{row['worst_error']:.4f}"
        lines.append(
            f"{name:{width}}{''.join(f'{rate:15.3f}' for rate in row['messages_a_second'].values())}{worst:>15}"
        )
    total = rows[-1][1]
    rates = total["messages_a_second"]
    return "\n".join(
        [
            *lines,
            f"share_pose sends {rates['shared'] / rates['streaming']:.1%} of the poses, or "
            f"{rates['shared'] / rates['throttled']:.0%} as many as throttling: {rates['shared'] * PACKET:.1f} bytes a "
            "second for each robot over the radio.",
            f"{total['within_tolerance']:.1%} of the samples were within the tolerance, and "
            f"{total['within_ellipse']:.1%} within the covariance's 95% ellipse.",
        ]
    )
