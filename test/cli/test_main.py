import pytest
from support.teams import complaint


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("evaluate tga", "neither a file nor"),
        ("evaluate tag --episodes 0", "episodes must be from 1"),
        ("evaluate tag --episodes 99999999999", "episodes must be from 1"),
        ("evaluate tag --episodes many", "--episodes"),
        ("evaluate tag --seed -1", "seed must be"),
        ("evaluate tag --loss nan", "loss must be"),
        ("evaluate tag --prey tag4", "flees from 4"),
        ("evaluate tag --trigger sometimes", "unknown trigger"),
        ("evaluat tag", "invalid choice"),
        ("train smoke --out x --device abacus", "cannot use the device"),
        ("train smoke --out x --set updates", "KEY=VALUE"),
        ("train smoke --out x --set updates=1 Updates=2", "updates is given twice"),
        ("train smoke --out x --set seed=1 --seed 2", "seed is given twice"),
        ("train smoke --out x --set start=tag4", "has 4 predators"),
        ("train smoke --out /dev/null/x", "Not a directory"),
        ("fit-trigger tag --out /dev/null/x --config smoke", "/dev/null"),
        ("fit-trigger tag --out x --budget 3 --tolerated-loss 1", "not allowed with"),
        ("curve tag tag4 --out x", "flees from"),
        ("import-thesis . --out x", "is missing"),
        ("study quick --out x --scheduler nonsense://127.0.0.1", "cannot reach"),
    ],
)
def test_a_mistake_ends_with_one_message(capsys, tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    assert cause in complaint(capsys, *words.split())
