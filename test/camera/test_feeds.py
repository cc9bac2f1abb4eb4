from pathlib import Path

import numpy as np
import pytest
from sensor_msgs.msg import Image

cv2 = pytest.importorskip("cv2")

from edi_marl_ros.camera.pictures.feeds import open_feed, read_image  # noqa: E402
from edi_marl_ros.errors import UserError  # noqa: E402
from edi_marl_ros.hardware.setup.camera import Camera  # noqa: E402


@pytest.mark.parametrize(
    ("encoding", "pixel", "grey"),
    [
        ("mono8", [9], 9),
        ("rgb8", [200, 0, 0], 60),
        ("bgr8", [200, 0, 0], 23),
        ("rgba8", [200, 0, 0, 255], 60),
        ("bgra8", [200, 0, 0, 255], 23),
        ("yuv422_yuy2", [9, 128], 9),
        ("yuv422", [128, 9], 9),
    ],
)
def test_the_usual_encodings_are_read_also_with_padded_rows(encoding, pixel, grey):
    row = [*pixel * 4, 255, 255]
    message = Image(height=3, width=4, step=len(row), encoding=encoding, data=row * 3)
    assert read_image(message).picture.tolist() == [[grey] * 4] * 3


def test_other_pictures_are_refused():
    with pytest.raises(UserError, match="16UC1"):
        read_image(Image(encoding="16UC1"))
    with pytest.raises(UserError, match="does not hold 4 by 3"):
        read_image(Image(height=3, width=4, step=4, encoding="mono8", data=[0] * 5))


def test_a_video_beside_the_fleet_file_plays_to_its_end_at_its_own_rate(tmp_path):
    video = cv2.VideoWriter(str(tmp_path / "a run.avi"), int.from_bytes(b"MJPG", "little"), 50, (64, 48))
    for grey in (40, 120, 200):
        video.write(np.full((48, 64, 3), grey, np.uint8))
    video.release()
    frames = list(open_feed(None, None, Camera(2, "a run.avi"), tmp_path))
    assert [frame.picture.mean() for frame in frames] == pytest.approx([40, 120, 200], abs=4)
    assert frames[2].time - frames[0].time == pytest.approx(0.04, abs=1e-5)


@pytest.mark.parametrize(
    ("source", "cause"),
    [("/dev/video987", "gives no picture"), ("gone.mp4", "is not a device"), (Path(__file__).name, "is not a video")],
)
def test_a_source_without_pictures_is_refused(source, cause):
    with pytest.raises(UserError, match=cause):
        next(open_feed(None, None, Camera(2, source), Path(__file__).parent))
