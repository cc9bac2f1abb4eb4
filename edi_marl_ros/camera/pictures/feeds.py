"""Where pictures come from: a device, a video file or an `Image` topic."""

import re
import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from rclpy.node import Node
from rclpy.qos import QoSProfile
from sensor_msgs.msg import Image

from edi_marl_ros.errors import UserError, check_known
from edi_marl_ros.hardware.setup.camera import Camera
from edi_marl_ros.nodes.graph.names import FULL_NAME
from edi_marl_ros.nodes.graph.topics import seconds

RATE = 30
"""Pictures a second that are asked of a device."""
DEVICE = re.compile(r"\d{1,3}|/dev/.+", re.ASCII)
ENCODINGS = {
    "mono8": (1, None),
    "rgb8": (3, cv2.COLOR_RGB2GRAY),
    "bgr8": (3, cv2.COLOR_BGR2GRAY),
    "rgba8": (4, cv2.COLOR_RGBA2GRAY),
    "bgra8": (4, cv2.COLOR_BGRA2GRAY),
    **dict.fromkeys(("yuyv", "yuv422_yuy2"), (2, cv2.COLOR_YUV2GRAY_YUY2)),
    **dict.fromkeys(("uyvy", "yuv422"), (2, cv2.COLOR_YUV2GRAY_UYVY)),
}
"""The bytes in a pixel of each encoding, and OpenCV's way from it to grey."""


class Frame(NamedTuple):
    """A grey picture, and when it was taken."""

    picture: np.ndarray
    time: float


Feed = Iterator[Frame | None]
"""Each step waits briefly and gives the newest picture, or None if none came. It ends when a video does."""


def open_feed(node: Node, wait: Callable[[], None], camera: Camera, folder: Path) -> Feed:
    """Open a camera's source. `wait` lets the node take its messages, and a relative path starts from `folder`."""
    if DEVICE.fullmatch(camera.source):
        return _device(camera)
    if (path := folder / Path(camera.source).expanduser()).is_file():
        return _video(path)
    if FULL_NAME.fullmatch(camera.source):
        return _topic(node, wait, camera.source)
    raise UserError(f"camera.source {camera.source!r} is not a device such as 0, a full topic name or a file")


def read_image(message: Image) -> Frame:
    """Return a picture in grey, with its own stamp if it has one."""
    check_known("image encoding", [message.encoding], ENCODINGS)
    depth, conversion = ENCODINGS[message.encoding]
    if not 0 < message.width * depth <= message.step or not 0 < message.height * message.step == len(message.data):
        raise UserError(f"an image does not hold {message.width} by {message.height} pixels, as it says")
    rows = np.frombuffer(message.data, np.uint8).reshape(message.height, message.step)
    pixels = rows[:, : message.width * depth].reshape(message.height, message.width, depth)
    grey = pixels[..., 0].copy() if conversion is None else cv2.cvtColor(pixels, conversion)
    return Frame(grey, seconds(message.header.stamp) or time.time())


def _device(camera: Camera) -> Feed:
    capture = cv2.VideoCapture(int(camera.source) if camera.source.isdigit() else camera.source, cv2.CAP_V4L2)
    # Uncompressed 720p is too much for USB 2 at this rate, and each further buffer can only hold an older picture.
    capture.set(cv2.CAP_PROP_FOURCC, int.from_bytes(b"MJPG", "little"))
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, camera.resolution[0])
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, camera.resolution[1])
    capture.set(cv2.CAP_PROP_FPS, RATE)
    capture.set(cv2.CAP_PROP_BUFFERSIZE, 2)
    while capture.grab():
        taken = time.time()
        if (picture := capture.retrieve()[1]) is not None:
            yield Frame(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), taken)
    raise UserError(
        f"camera {camera.source} gives no picture; check that it is plugged in, that no other program has it open, "
        "and that you are in the group `video`"
    )


def _video(path: Path) -> Feed:
    """Play a file no faster than it was filmed, and stamp its pictures by its own rate."""
    capture, began, count = cv2.VideoCapture(str(path.absolute())), time.time(), 0
    period = 1 / max(capture.get(cv2.CAP_PROP_FPS), 1)
    while (picture := capture.read()[1]) is not None:
        taken, count = began + count * period, count + 1
        time.sleep(max(0.0, taken - time.time()))
        yield Frame(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), taken)
    if not count:
        raise UserError(f"{path} is not a video that OpenCV can read")


def _topic(node: Node, wait: Callable[[], None], name: str) -> Feed:
    """Listen as reliably as the publisher allows. Best-effort, Fast DDS loses most pictures of a few megabytes."""
    while not (publishers := node.get_publishers_info_by_topic(name)):
        wait()
        yield None
    if (kind := publishers[0].topic_type) != "sensor_msgs/msg/Image":
        raise UserError(f"{name} is a {kind}, but camera.source needs a sensor_msgs/msg/Image")
    images: deque[Image] = deque(maxlen=1)
    quality = QoSProfile(depth=1, reliability=publishers[0].qos_profile.reliability)
    node.create_subscription(Image, name, lambda image: images.append(image), quality)
    while True:
        if not images:
            wait()
        yield read_image(images.pop()) if images else None
