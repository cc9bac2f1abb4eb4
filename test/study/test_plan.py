import pytest

from edi_marl_ros import files
from edi_marl_ros.study.plan import load_study


@pytest.mark.parametrize("path", sorted((files.share() / "config/studies").iterdir()), ids=lambda path: path.stem)
def test_a_shipped_study_has_distinct_variants(path):
    study, variants = load_study(path.stem)
    assert len({variant.key for variant in variants}) == len(study.variants)
