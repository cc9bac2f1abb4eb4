import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.disk import room
from support.teams import random_team, same_networks

import edi_marl_ros as edi
from edi_marl_ros import config
from edi_marl_ros.learn.recipe import Recipe
from edi_marl_ros.learn.recipe_file import load_recipe

FORMAT_1 = Path(__file__).parents[1] / "format_1"


class Bomb:
    def __reduce__(self):
        return pytest.fail, ("a pickle was run",)


def metadata(arrays, **changes):
    return {"metadata": json.dumps(json.loads(str(arrays["metadata"])) | changes)}


def test_a_model_comes_back_whole(tmp_path):
    model = random_team(3, sight=0.7, controller="mpc", own_share=0.25).using("predict:0.125", heartbeat=9)
    model = replace(model, threshold=0.1 + 0.2, notes={"by": "né"})
    edi.save(model, path := tmp_path / "new földer" / "no suffix")
    back = edi.load(path)
    assert same_networks(back, model) and back.fingerprint == model.fingerprint != random_team(3).fingerprint
    assert (back.game, back.mind.trigger, back.notes) == (model.game, model.mind.trigger, model.notes)
    assert back.using("learned").mind.trigger.value == 0.1 + 0.2


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda arrays: metadata(arrays, format=3), "up to format 2, not 3"),
        (lambda arrays: metadata(arrays, game={"predators": 3}), "for each of 3|does not fit"),
        (lambda arrays: metadata(arrays, layout=["position"]), "does not fit"),
        (lambda arrays: {"actor/w1": arrays["actor/w1"] * np.nan}, "NaN"),
        (lambda arrays: {"actor/w0": np.array([Bomb()])}, "not a model"),
        (lambda arrays: {"metadata": "[]"}, "not a model"),
    ],
)
def test_a_spoilt_model_is_refused_with_the_cause(tmp_path, spoil, cause):
    edi.save(random_team(), path := tmp_path / "model.npz")
    arrays = dict(np.load(path))
    np.savez(path, **arrays | spoil(arrays))
    with pytest.raises(edi.UserError, match=cause):
        edi.load(path)


@pytest.mark.parametrize("kept", [0, 10, 5000, -1])
def test_a_model_cut_short_is_refused(tmp_path, kept):
    edi.save(random_team(), path := tmp_path / "model.npz")
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(edi.UserError, match="damaged"):
        edi.load(path)


def test_a_write_that_runs_out_of_room_keeps_the_old_model(tmp_path):
    edi.save(random_team(), path := tmp_path / "model.npz")
    with pytest.raises(edi.UserError, match="cannot write"), room(2000):
        edi.save(random_team(seed=1), path)
    assert same_networks(edi.load(path), random_team()) and list(tmp_path.iterdir()) == [path]


def test_format_1_opens_and_plays_as_it_did():
    played = edi.evaluate(edi.load(FORMAT_1 / "model.npz"), edi.Trial(20))
    assert played == pytest.approx(json.loads((FORMAT_1 / "evaluated.json").read_text()))


@pytest.mark.parametrize(
    ("name", "recipe"),
    [
        ("thesis_vanilla", "thesis"),
        *((name, name) for name in ("thesis_lrrl", "tag", "tag_mpc", "tag4", "search", "tag_league", "hunt")),
    ],
)
def test_a_shipped_model_was_trained_by_its_config(name, recipe):
    assert config.build(Recipe, edi.load(name).notes["recipe"]) == load_recipe(recipe).spelt_out()
