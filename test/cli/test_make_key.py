from edi_marl_ros.cli import main
from edi_marl_ros.radio.air.keys import read_key


def test_it_writes_a_key_once_and_never_prints_it(tmp_path, capsys):
    path = tmp_path / "fleet.key"
    assert [main(["make-key", str(path)]) for _ in range(2)] == [0, 1]
    assert read_key(path).hex() not in "".join(capsys.readouterr())
