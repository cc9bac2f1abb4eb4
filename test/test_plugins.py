import pytest
from support.teams import answer, complaint, random_team

import edi_marl_ros as edi
from edi_marl_ros.study.plan import load_study


@pytest.fixture
def plugin(tmp_path, monkeypatch, registries):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EDI_MARL_PLUGINS", str(path := tmp_path / "mine.py"))
    return lambda text: path.write_text(f"import numpy as np, edi_marl_ros as edi\n{text}\n")


@pytest.mark.parametrize(
    ("reward", "cause"),
    [
        ("def mine(p): return p[..., -1:, 0]", "here ndarray (3, 5, 2), not ndarray (3, 5, 1)"),
        ("def mine(p): return 1.0", "not float"),
        ("def mine(p): return np.linalg.norm(p[..., :-1, :], axis=-1)", "here Tensor"),
        ("def mine(p): return p[..., :-1, 0]", "set networks.symmetric: false"),
        ("def mirror(p): return p[..., :-1, 0]", "line 2: the reward 'mirror' is shipped"),
        ("def mine(p) return 0", "mine.py"),
    ],
)
def test_a_reward_that_would_train_wrongly_is_refused(plugin, capsys, reward, cause):
    plugin(f"@edi.reward\n{reward}")
    name = "mirror" if "mirror" in reward else "mine"
    assert cause in complaint(capsys, "train", "smoke", "--out", "run", "--set", f"game.reward={name}")


def test_a_lopsided_reward_trains_without_symmetry(plugin, capsys):
    plugin("@edi.reward\ndef east(p): return p[..., :-1, 0]")
    changes = "game.reward=east", "networks.symmetric=no", "trigger=none"
    model = edi.load(answer(capsys, "train", "smoke", "--out", "run", "--set", *changes)["model"])
    assert (model.game.reward, model.mind.actor.symmetry) == ("east", None)


def test_a_trigger_may_answer_for_the_whole_team(plugin):
    plugin("edi.load('tag')\n@edi.trigger\ndef together(cue, period): return cue.step % period == 0")
    assert edi.evaluate(random_team().using("together:4"), edi.Trial(2))["messages"] == 6


def test_a_missing_reward_is_named_before_any_node_starts(capsys, tmp_path):
    edi.save(random_team(reward="elsewhere"), path := tmp_path / "model.npz")
    assert "EDI_MARL_PLUGINS" in complaint(capsys, "demo", "--model", path, "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_study_trains_again_only_what_a_changed_file_can_affect(plugin, tmp_path):
    (study := tmp_path / "study.yaml").write_text("variants: {shipped: {}, mine: {game: {reward: near}}}")
    keys = []
    for weight in (1, 2):
        plugin(f"@edi.reward\ndef near(p): return {weight} * edi.game.rewards.chase(p)")
        keys.append([variant.key for variant in load_study(study)[1]])
    assert keys[0][0] == keys[1][0] and keys[0][1] != keys[1][1]
