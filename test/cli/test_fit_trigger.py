import pytest
from support.teams import answer, random_team, same_networks

import edi_marl_ros as edi


@pytest.mark.parametrize("labels", ["sender", "thesis", "rollout"])
def test_fit_trigger_then_recalibrate_for_a_radio(capsys, tmp_path, labels):
    edi.save(random_team(3), tmp_path / "team.npz")
    common = "--config", "smoke", "--set", "trigger.calibration_episodes=1000"
    fitted = answer(capsys, "fit-trigger", tmp_path / "team.npz", "--out", tmp_path / "a", "--labels", labels, *common)
    radio = "--calibrate-only", "--budget", 12, "--heartbeat", 5, "--loss", 0.3
    again = answer(capsys, "fit-trigger", tmp_path / "a", "--out", tmp_path / "b", *radio, *common)
    assert (fitted["messages"], again["messages"]) == pytest.approx((3, 12), abs=1.2)
    first, second = edi.load(tmp_path / "a"), edi.load(tmp_path / "b")
    assert same_networks(first, second) and second.mind.trigger.heartbeat == 5


def test_a_budget_on_the_command_line_outranks_a_tolerated_loss_in_the_recipe(capsys, tmp_path):
    (recipe := tmp_path / "fit.yaml").write_text("trigger: {tolerated_loss: 1000, calibration_episodes: 50}")
    options = "--calibrate-only", "--config", recipe, "--budget", 20
    fitted = answer(capsys, "fit-trigger", "tag", "--out", tmp_path / "a", *options)
    assert fitted["messages"] == pytest.approx(20, abs=4)


def test_with_no_budget_a_model_keeps_its_messages(tmp_path, capsys):
    options = "--calibrate-only", "--set", "trigger.calibration_episodes=100"
    result = answer(capsys, "fit-trigger", "search", "--out", tmp_path / "same.npz", *options)
    assert result["messages"] == pytest.approx(22, abs=2) and result["thesis_score"] > 15
