from support.teams import answer

import edi_marl_ros as edi


def test_evaluate_prints_the_means_of_the_api(capsys):
    words = "evaluate TAG --prey thesis_lrrl tag --env Particle --trigger delta:0.3 --episodes 5 --seed 2 --loss 0.5"
    model, prey = (
        edi.load("tag").playing(environment="particle").using("delta:0.3"),
        map(edi.load, ["thesis_lrrl", "tag"]),
    )
    means = edi.evaluate(model, edi.Trial(5, 2, edi.Link(0.5)), [*prey])
    assert answer(capsys, *words.split()) == means | {"environment": "particle", "trigger": "delta:0.3"}
    assert means["episodes"] == 10
