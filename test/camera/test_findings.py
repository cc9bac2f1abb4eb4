import numpy as np
from PIL import Image
from support.arena import LAYOUT, cards

from edi_marl_ros.camera.pictures.findings import BAD, GOOD, examine
from edi_marl_ros.camera.pictures.scene import Scene, Webcam


def faults(picture, path):
    return [text for ok, text in examine(LAYOUT, [(picture, frame / 30) for frame in range(5)], path) if not ok]


def test_each_fault_is_named_and_drawn(tmp_path):
    scene, path = Scene(LAYOUT, Webcam(2.0)), tmp_path / "seen.png"

    def shows(colour):
        return (abs(np.array(Image.open(path), int) - colour).sum(-1) < 60).any()

    assert faults(scene.picture(cards()), path) == []
    assert shows(GOOD) and not shows(BAD)
    (fault,) = faults(scene.picture(cards()[:1]), path)
    assert fault.startswith("tall: found in 0% of the pictures; its marker is not seen") and shows(BAD)
    assert "mirrored" in faults(scene.picture(cards())[:, ::-1].copy(), path)[0]
    assert "0, 1, 2, 3 is not seen" in faults(np.zeros((720, 1280), np.uint8), path)[0]
    assert "pixels a side" in faults(Scene(LAYOUT, Webcam(2.0, fill=0.6)).picture(cards()), path)[0]
    assert "raise or turn" in faults(Scene(LAYOUT, Webcam(2.0, tilt=0, fill=1.0)).picture(cards()), path)[0]
