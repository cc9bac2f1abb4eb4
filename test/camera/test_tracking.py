import itertools
from dataclasses import replace

import numpy as np
import pytest
from support.arena import LAYOUT, PLACES, cards, near

from edi_marl_ros.camera.pictures.scene import Card, Scene, Webcam
from edi_marl_ros.camera.vision.tracking import Tracker
from edi_marl_ros.camera.vision.trust import PROOF
from edi_marl_ros.hardware.floor.place import Place

LOW = LAYOUT.robots["low"]


class Rig:
    def __init__(self, layout=LAYOUT, **webcam):
        self.scene, self.tracker = Scene(LAYOUT, Webcam(2.0, **webcam)), Tracker(layout)
        self.times = itertools.count(0, 1 / 30)

    def see(self, shown, frames=PROOF, truth=PLACES):
        """Return who is found in the end. Every place on the way must be right."""
        picture = shown if isinstance(shown, np.ndarray) else self.scene.picture(shown)
        for _ in range(frames):
            places = self.tracker.track(picture, next(self.times))
            assert all(near(place, truth[name]) for name, place in places.items())
        return set(places)


@pytest.fixture
def rig():
    rig = Rig()
    assert rig.see(cards()) == {"low", "tall"}
    return rig


@pytest.mark.parametrize(
    "webcam",
    [
        {"tilt": 0, "distortion": (-0.25, 0.08, 0, 0), "floor": 0.08},
        {"tilt": 22, "bearing": 190, "roll": 180, "distortion": (0.08, 0, 0, 0), "blur": 1.0, "shade": 0.25},
        {"resolution": (1920, 1080), "blur": 1.2},
    ],
)
def test_robots_of_any_height_are_found_through_an_ordinary_lens(webcam):
    assert Rig(**webcam).see(cards()) == {"low", "tall"}


def test_a_partly_covered_marker_gives_the_right_place_or_none(rig):
    random, clean, seen = np.random.default_rng(0), rig.scene.picture(cards()), []
    centre = rig.scene.pixels(np.array([PLACES["low"].point]), LOW.height)[0].astype(int)
    for _ in range(20):
        picture, (x, y), size = clean.copy(), centre + random.integers(-16, 10, 2), random.integers(2, 12)
        picture[y : y + size, x : x + size] = random.integers(256)
        seen.append("low" in rig.see(picture))
    assert 0 < sum(seen) < len(seen)


def test_a_spare_marker_is_never_taken_for_its_robot(rig):
    spare, pushed = Card(LOW._replace(height=0), Place(0.5, 0.5, 0)), PLACES | {"low": Place(0.14, -0.3, 2.0)}
    assert rig.see([*cards(), spare]) == {"tall"}
    assert "seen twice" in rig.tracker.troubles["low"]
    assert rig.see([cards()[1], spare], frames=10) == {"tall"}
    assert rig.see(cards(pushed), truth=pushed) == {"low", "tall"}


def test_a_brief_misreading_and_other_peoples_markers_give_no_place(rig):
    assert rig.see([Card(LOW, Place(0.5, 0.5, 0))], frames=PROOF - 1) == set()
    grid = itertools.product(np.linspace(-0.5, 0.5, 7), repeat=2)
    assert (
        rig.see([Card(LOW._replace(number=n), Place(*at, n)) for n, at in zip(range(6, 50), grid, strict=False)])
        == set()
    )


def test_a_robot_that_is_picked_up_has_no_place(rig):
    assert rig.see([Card(LOW._replace(height=0.4), PLACES["low"])]) == set()
    assert "put the robot down" in rig.tracker.troubles["low"]


def test_robots_may_stand_on_two_corners(rig):
    parked = {"low": Place(0.75, 0.75, 1), "tall": Place(-0.72, -0.72, 0)}
    assert rig.see(cards(parked), truth=parked) == {"low", "tall"}


def test_a_robot_on_the_edge_of_a_corner_does_not_bend_the_view():
    rig = Rig()
    for step in np.arange(0.085, 0.125, 0.004):
        rig.tracker, places = Tracker(LAYOUT), PLACES | {"low": Place(0.75 - step, 0.79, 0)}
        found = rig.see(cards(places), truth=places)
    assert found == {"low", "tall"}


def test_a_knocked_camera_finds_the_arena_again_but_not_with_a_corner_hidden(rig):
    knocked = Scene(LAYOUT, Webcam(2.0, tilt=11, off_centre=(9, -4)))
    assert rig.see(knocked.picture([*cards(), Card(LOW._replace(number=9), Place(0.75, 0.75, 0))])) == set()
    assert "corner marker 2 is not seen" in rig.tracker.troubles["camera"]
    assert rig.see(knocked.picture(cards())) == {"low", "tall"}


def test_a_dragged_corner_is_ignored_in_play_and_refused_at_the_start(rig):
    rig.scene.lay(0, Place(-0.72, -0.74, 0))
    assert rig.see(cards()) == {"low", "tall"}
    rig.tracker = Tracker(LAYOUT)
    assert rig.see(cards()) == set()
    assert "form no square" in rig.tracker.troubles["camera"]


def test_swapped_corners_and_a_wrong_arena_size_are_named():
    rig = Rig(replace(LAYOUT, arena=1.7))
    assert rig.see(cards(), 1) == set()
    assert "seem 1.5" in rig.tracker.troubles["camera"]
    rig.scene.lay(1, Place(-0.75, 0.75, 0))
    rig.scene.lay(3, Place(0.75, -0.75, 0))
    assert rig.see(cards(), 1) == set()
    assert "out of order" in rig.tracker.troubles["camera"]


def test_a_stalled_camera_costs_no_further_pictures_but_a_long_hidden_marker_must_prove_itself(rig):
    rig.times = itertools.count(0.6, 1 / 30)
    assert rig.see(cards(), 1) == {"low", "tall"}
    rig.see(cards()[1:], 8)
    assert rig.see(cards(), 1) == {"tall"}
