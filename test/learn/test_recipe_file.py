import pytest

from edi_marl_ros import config, files
from edi_marl_ros.learn.recipe_file import dump_recipe, load_recipe


def recipe(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "my recipé.yaml").write_bytes(text.encode(encoding))
    return load_recipe(path)


def test_a_file_changes_only_what_it_names_in_the_default_recipe(tmp_path):
    assert recipe(tmp_path, "talking: {rule: Delta}\ngame: {reward: MIRROR}") == load_recipe("tag")
    assert recipe(tmp_path, "lrrl: {beta2: 5}") == config.override(load_recipe("tag"), {"lrrl.beta2": 5})


@pytest.mark.parametrize("path", sorted((files.share() / "config/train").iterdir()), ids=lambda path: path.stem)
def test_a_shipped_recipe_survives_being_written_out(tmp_path, path):
    assert recipe(tmp_path, dump_recipe(load_recipe(path))) == load_recipe(path.stem)
