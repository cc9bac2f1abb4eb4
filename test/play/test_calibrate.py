import pytest
from support.teams import random_team

from edi_marl_ros import Trial, UserError, evaluate, load
from edi_marl_ros.play.calibrate import calibrate


@pytest.mark.parametrize("rule", ["learned", "delta", "predict", "periodic", "random"])
def test_calibration_meets_a_budget_on_other_episodes(rule):
    tuned = calibrate(random_team(), Trial(400), budget=6, rule=rule)
    assert tuned.mind.trigger.rule == rule
    assert evaluate(tuned, Trial(1000))["messages"] == pytest.approx(5.8, abs=0.8)


def test_calibration_reaches_both_ends_and_refuses_what_the_heartbeat_forbids():
    for budget in (0, 24):
        assert evaluate(calibrate(random_team(), Trial(50), budget), Trial(50))["messages"] == pytest.approx(
            budget, abs=0.2
        )
    with pytest.raises(UserError, match="heartbeat alone"):
        calibrate(random_team().using(heartbeat=2), Trial(10), budget=3)


def test_a_tolerated_loss_buys_silence():
    model = load("search")
    tuned, always = calibrate(model, Trial(256), 0, tolerated_loss=12), evaluate(model.using("always"))
    played = evaluate(tuned)
    assert played["messages"] < 20 and always["thesis_score"] - played["thesis_score"] == pytest.approx(12, abs=6)
