import pytest

from edi_marl_ros.learn.recipe_file import load_recipe
from edi_marl_ros.study.keys import Spelling
from edi_marl_ros.study.plan import load_study


def test_variants_keep_the_names_that_format_1_gave_them():
    assert [variant.key for variant in load_study("thesis")[1]] == [
        *("5cc94641f3c0", "ccfdd304c035", "46bf97179fc4", "050601043ece"),
        *("48ad74a83696", "27977bb3b3d4", "87fa0259d4f3"),
    ]


@pytest.mark.parametrize(
    "change", [{"networks.kind": "set"}, {"talking.estimator": "line"}, {"trigger.metric": "tags"}]
)
def test_a_later_setting_changes_the_name(change):
    assert repr(Spelling("recipe", load_recipe("tag", change))) != repr(Spelling("recipe", load_recipe("tag")))
