import csv

import pytest
import torch
from support.teams import answer, complaint, random_team, same_networks

import edi_marl_ros as edi


class Bomb:
    def __reduce__(self):
        return pytest.fail, ("a pickle was run",)


def test_evaluate_prints_the_means_of_the_api(capsys):
    words = "evaluate TAG --prey thesis_lrrl tag --env Particle --trigger delta:0.3 --episodes 5 --seed 2 --loss 0.5"
    model, prey = (
        edi.load("tag").playing(environment="particle").using("delta:0.3"),
        map(edi.load, ["thesis_lrrl", "tag"]),
    )
    means = edi.evaluate(model, edi.Trial(5, 2, edi.Link(0.5)), [*prey])
    assert answer(capsys, *words.split()) == means | {"environment": "particle", "trigger": "delta:0.3"}
    assert means["episodes"] == 10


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


def test_import_thesis_loads_tensors_only(capsys, tmp_path):
    for index, inputs in enumerate((10, 10, 8)):
        shapes = {"fc1": (4, inputs), "fc2": (4, 4), "pi": (5, 4)}
        tensors = {f"{name}.weight": torch.rand(shape) for name, shape in shapes.items()}
        tensors |= {f"{name}.bias": torch.rand(shape[0]) for name, shape in shapes.items()}
        torch.save(tensors, tmp_path / f"agent_{index}_target_actor")
    team = edi.load(answer(capsys, "import-thesis", tmp_path, "--out", tmp_path / "team.npz")["model"])
    assert pytest.approx(tensors["fc1.weight"].numpy()) == team.prey.weights[0][0].T
    assert (team.game.environment, str(team.mind.trigger)) == ("particle", "always")
    assert "fit-trigger" in complaint(capsys, "evaluate", tmp_path / "team.npz", "--trigger", "learned")
    assert "already exists" in complaint(capsys, "import-thesis", tmp_path, "--out", tmp_path / "team.npz")
    torch.save({"fc1.weight": Bomb()}, tmp_path / "agent_0_target_actor")
    assert "just the tensors" in complaint(capsys, "import-thesis", tmp_path, "--out", tmp_path / "other.npz")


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


def test_curve_measures_every_trigger_against_the_same_prey(capsys, tmp_path):
    paths = [tmp_path / "a$b^.npz", tmp_path / "c.npz"]
    for seed, path in enumerate(paths):
        edi.save(random_team(seed=seed), path)
    points = answer(capsys, "curve", *paths, "--out", tmp_path / "out", "--episodes", 6, "--also", "delta:0.123")[
        "points"
    ]
    assert {point["rule"] for point in points} == {
        "learned",
        "delta",
        "predict",
        "periodic",
        "random",
        "always",
        "never",
    }
    with (tmp_path / "out/curve.csv").open() as file:
        *_, last = rows = list(csv.DictReader(file))
    means = edi.evaluate(edi.load(paths[1]).using("delta:0.123"), edi.Trial(6), [*map(edi.load, paths)])
    assert len(rows) == len(points) and {key: float(last[key]) for key in means} == pytest.approx(means, rel=1e-5)
    assert float(last["thesis_score_low"]) < means["thesis_score"] < float(last["thesis_score_high"])
    assert {path.name for path in (tmp_path / "out").glob("*.png")} == {"curve.png", "threshold.png"}
