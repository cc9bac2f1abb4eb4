"""A recorded run as an MCAP bag of standard ROS 2 messages, for Foxglove, PlotJuggler or `ros2 bag`. Needs no ROS."""

import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from mcap_ros2.writer import Writer

from edi_marl_ros import files
from edi_marl_ros.motion.particle import STEP
from edi_marl_ros.play.record import Record
from edi_marl_ros.play.runs import Floor, Run

FIELDS = {
    "builtin_interfaces/Time": "int32 sec, uint32 nanosec",
    "std_msgs/Header": "builtin_interfaces/Time stamp, string frame_id",
    "std_msgs/Float64": "float64 data",
    "std_msgs/String": "string data",
    "geometry_msgs/Point": "float64 x, float64 y, float64 z",
    "geometry_msgs/Vector3": "float64 x, float64 y, float64 z",
    "geometry_msgs/Quaternion": "float64 x, float64 y, float64 z, float64 w",
    "geometry_msgs/Pose": "geometry_msgs/Point position, geometry_msgs/Quaternion orientation",
    "geometry_msgs/Transform": "geometry_msgs/Vector3 translation, geometry_msgs/Quaternion rotation",
    "geometry_msgs/PointStamped": "std_msgs/Header header, geometry_msgs/Point point",
    "geometry_msgs/PoseStamped": "std_msgs/Header header, geometry_msgs/Pose pose",
    "geometry_msgs/TransformStamped": (
        "std_msgs/Header header, string child_frame_id, geometry_msgs/Transform transform"
    ),
    "tf2_msgs/TFMessage": "geometry_msgs/TransformStamped[] transforms",
}

Entry = tuple[str, str, dict[str, Any]]
"""A topic, its type and one message."""


def export(run: Run, path: Path) -> int:
    """Write a run's episodes one after another, in real metres and seconds, and return the number of messages.

    A run of format 1 does not say how it lay in the lab, so it keeps the game's units, in the frame `game`.
    """
    floor, frame = run.floor or Floor(), "map" if run.floor else "game"
    schemas, count, steps = {}, 0, 0
    with files.replacing(path) as scratch, scratch.open("wb") as file, Writer(file) as bag:
        for played in run.episodes():
            about = {name: getattr(played, name) for name in ("number", "seed", "trigger", "missed")}
            record = _in_the_lab(played.record, floor)
            for step in range(len(record.pose)):
                time, steps = steps * round(STEP * floor.stretch * 1e9), steps + 1
                news = [] if step else [("/edi/episode", "std_msgs/String", {"data": json.dumps(about)})]
                for topic, kind, message in (*news, *_entries(record, run.game.names, step, time, frame)):
                    if kind not in schemas:
                        schemas[kind] = bag.register_msgdef(kind.replace("/", "/msg/"), _definition(kind))
                    bag.write_message(topic, schemas[kind], message, time)
                    count += 1
    return count


def _in_the_lab(record: Record, floor: Floor) -> Record:
    *centre, angle = floor.origin
    turn = floor.scale * np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    pose = np.dstack([record.pose[..., :2] @ turn + centre, record.pose[..., 2] + angle])
    return record._replace(pose=pose, belief=record.belief @ turn + centre)


def _entries(record: Record, names: Sequence[str], step: int, time: int, frame: str) -> Iterator[Entry]:
    header = {"stamp": {"sec": time // 10**9, "nanosec": time % 10**9}, "frame_id": frame}
    places, links = [_point(pose) for pose in record.pose[step]], []
    for name, at, heading in zip(names, places, record.pose[step, :, 2], strict=True):
        turn = {"x": 0.0, "y": 0.0, "z": math.sin(heading / 2), "w": math.cos(heading / 2)}
        pose, transform = {"position": at, "orientation": turn}, {"translation": at, "rotation": turn}
        yield f"/{name}/pose", "geometry_msgs/PoseStamped", {"header": header, "pose": pose}
        links.append({"header": header, "child_frame_id": f"{name}/base_link", "transform": transform})
    yield "/tf", "tf2_msgs/TFMessage", {"transforms": links}
    team = names[: record.send.shape[1] if step < len(record.send) else 0]
    for seat, name in enumerate(team):
        if record.send[step, seat]:
            yield f"/{name}/state", "geometry_msgs/PointStamped", {"header": header, "point": places[seat]}
        if math.isfinite(zeta := float(record.zeta[step, seat])):
            yield f"/{name}/zeta", "std_msgs/Float64", {"data": zeta}
        for ahead in range(1, len(team)):
            believed = {"header": header, "point": _point(record.belief[step, seat, ahead])}
            yield f"/{name}/belief/{team[(seat + ahead) % len(team)]}", "geometry_msgs/PointStamped", believed


def _point(place: Sequence[float]) -> dict[str, float]:
    return {"x": float(place[0]), "y": float(place[1]), "z": 0.0}


def _definition(kind: str) -> str:
    """Return a type's fields, followed by those of every type that it holds."""
    kinds = [kind]
    for outer in kinds:
        held = (field.split()[0].removesuffix("[]") for field in FIELDS[outer].split(", "))
        kinds += [inner for inner in held if inner in FIELDS and inner not in kinds]
    first, *rest = (FIELDS[name].replace(", ", "\n") + "\n" for name in kinds)
    return first + "".join(f"{'=' * 80}\nMSG: {name}\n{text}" for name, text in zip(kinds[1:], rest, strict=True))
