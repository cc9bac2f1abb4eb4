import numpy as np
import pytest
from PIL import Image

from edi_marl_ros import Game
from edi_marl_ros.arrays import ring
from edi_marl_ros.play.record import Record
from edi_marl_ros.play.render import animate, frame

ARENA_PIXELS = np.s_[:, :390]


def standing(predators, steps):
    pose = np.random.default_rng(0).uniform(-0.8, 0.8, (predators + 1, 3))
    belief = np.tile(ring(pose[:-1, :2]), (steps, 1, 1, 1))
    silence = np.zeros((steps, predators), bool)
    return Record(
        np.tile(pose, (steps + 1, 1, 1)), belief, silence + np.nan, silence, {}, {"tags": np.zeros(steps + 1)}
    )


def changed(one, other):
    return (one != other).any(axis=-1)[ARENA_PIXELS].sum()


@pytest.mark.parametrize("predators", [2, 16])
def test_broadcasts_stale_beliefs_and_sight_can_be_seen(predators):
    game, quiet = Game(predators=predators), standing(predators, 3)
    talking, stale = standing(predators, 3), standing(predators, 3)
    talking.send[-1, 0] = True
    stale.belief[-1, 0, 1] = 0.9, -0.9
    plain = frame(quiet, game)
    assert changed(plain, frame(quiet, game)) == 0
    assert changed(plain, frame(talking, game)) > 300
    assert changed(plain, frame(stale, game)) > 100
    assert changed(plain, frame(quiet, Game(predators=predators, sight=0.7))) > 10_000


def test_a_frame_can_be_drawn_before_the_first_step():
    picture = frame(standing(2, 0), Game())
    assert (picture.shape, picture.dtype) == ((400, 640, 3), np.uint8)


def test_the_animation_loops_and_ends_on_the_last_frame(tmp_path):
    episode, game = standing(2, 4), Game(steps=4)
    episode.pose[:, 0, 0] = np.linspace(-0.5, 0.5, 5)
    animate(episode, game, tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as gif:
        assert (gif.n_frames, gif.info["loop"]) == (9, 0)
        gif.seek(8)
        assert abs(np.asarray(gif.convert("RGB"), int) - frame(episode, game)).max() < 60
