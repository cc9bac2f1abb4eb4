import numpy as np
import pytest

from edi_marl_ros import UserError, archive

ARRAYS = {"weights": np.arange(12.0).reshape(3, 4), "text": np.array("né")}


@pytest.mark.parametrize("compress", [False, True])
def test_damage_to_any_byte_is_named_or_changes_nothing(tmp_path, compress):
    archive.write(path := tmp_path / "a.npz", ARRAYS, compress)
    whole, refused = path.read_bytes(), 0
    for place, flips in enumerate(np.random.default_rng(0).integers(1, 256, len(whole))):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ flips]) + whole[place + 1 :])
        try:
            with archive.opened(path, "a model") as arrays:
                found = {name: arrays[name] for name in ARRAYS}
        except UserError as error:
            refused += 1
            assert "a.npz" in str(error)
        else:
            np.testing.assert_equal(found, ARRAYS)
    assert refused > len(whole) / 2


def test_a_small_file_that_unpacks_past_the_limit_is_refused(tmp_path):
    archive.write(path := tmp_path / "a.npz", {"zeros": np.zeros(2**18)}, compress=True)
    with pytest.raises(UserError, match="at most 1 MiB"), archive.opened(path, "a model", limit=2**20):
        pass
