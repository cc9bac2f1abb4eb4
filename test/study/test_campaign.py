import csv
import os
import re
import shutil
import signal
from collections import Counter
from pathlib import Path

import pytest
import yaml
from distributed import Client, LocalCluster
from support.teams import answer, complaint, same_networks

from edi_marl_ros import Trial, UserError, files, load
from edi_marl_ros.cli import main
from edi_marl_ros.learn.pipeline import train_seeds
from edi_marl_ros.play import runs
from edi_marl_ros.play.record import record
from edi_marl_ros.study import workers
from edi_marl_ros.study.campaign import Campaign, _thinned
from edi_marl_ros.study.plan import Variant, load_study

SMALL = {"seeds": [0, 1], "episodes": 8, "common": {"base": "smoke", "updates": 16, "trigger": "none"}}


def written(tmp_path, study):
    (path := tmp_path / "study.yaml").write_text(yaml.safe_dump(study, sort_keys=False))
    return path


def table(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_sweep_goes_on_past_a_failure_and_repeats_nothing(tmp_path, capsys):
    name, out = "=<b>$x^$", tmp_path / "out"
    variants = {name: {}, "further": {"start": name}, "broken": {"start": "tag4"}}
    study = SMALL | {"variants": variants, "seeds": [0], "sweep": {"optimiser.tau": [0.01, "1e-1"]}}
    assert main(["study", str(written(tmp_path, study)), "--out", str(out)]) == 1
    assert re.search("2 jobs failed.*a team of 4", capsys.readouterr().err)
    page, made = (out / "report.html").read_text(), {path: path.stat().st_mtime_ns for path in out.glob("models/*/*")}
    assert len(made) == 4 and "Failed runs" in page and "<b>" not in page and "&lt;b&gt;" in page
    assert table(out / "tables/teams.csv")[0]["variant"] == f"'{name}, optimiser.tau=0.01"

    del variants["broken"]
    assert answer(capsys, "study", written(tmp_path, study | {"seeds": [0, 1]}), "--out", out)["failures"] == []
    assert len(list(out.glob("models/*/*"))) == 8 and made == {path: path.stat().st_mtime_ns for path in made}
    assert "is not empty" in complaint(capsys, "study", written(tmp_path, study), "--out", tmp_path)


def test_a_dask_cluster_finishes_a_study_though_a_worker_is_killed(tmp_path):
    study, variants = load_study(written(tmp_path, SMALL))
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**settings) as cluster, Client(cluster) as client:
        before, run = set(client.run(os.getpid).values()), workers.cluster(cluster.scheduler_address)
        marker = tmp_path / "killed"

        def sabotaged(jobs):
            def first():
                if not marker.exists():
                    marker.touch()
                    os.kill(os.getpid(), signal.SIGKILL)
                return jobs[0]()

            return run([first, *jobs[1:]])

        campaign = Campaign(study, variants, tmp_path / "out", sabotaged)
        rows = campaign.run()
        assert before - set(client.run(os.getpid).values())
    assert not campaign.failures and [row["seed"] for row in rows] == [0, 1]
    assert same_networks(load(campaign.model_path(variants[0], 0)), train_seeds(variants[0].recipe, [0])[0])


def test_the_thesis_report_has_every_part_and_reads_webots_runs(tmp_path, capsys):
    model = load("thesis_vanilla").playing(environment="diffdrive", steps=8)
    run = runs.create(tmp_path / "played", "thesis_vanilla", "", "webots", model.game)
    for trigger in ("always", "never", "learned:1"):
        episode = record(model.using(trigger), Trial())
        run.add(runs.Played(trigger, 0, 0, episode.score, 1.0, 0, episode, 1.0))
    study = yaml.safe_load((files.share() / "config/studies/quick.yaml").read_text())
    study |= {"seeds": [0], "episodes": 4, "grid": {"size": 4}, "webots": {"vanilla": ["played"]}}
    study["common"] |= {"game": {"steps": 8}, "optimiser": {"batch": 8, "worlds": 8}, "updates": 8}
    study["common"]["trigger"] |= {"samples": 100, "updates": 5, "critic_updates": 2}
    for name in ("vanilla_b", "lrrl_b"):
        del study["variants"][name]["updates"]
    page = (
        tmp_path / answer(capsys, "study", written(tmp_path, study), "--out", tmp_path / "out")["report"]
    ).read_text()

    figures = ["3-3", "4-4", "4-5", *(f"7-{number}" for number in range(1, 11))]
    assert sorted(path.stem for path in tmp_path.glob("out/figures/*.pdf")) == sorted(
        ["grid", *(f"figure-{n}" for n in figures)]
    )
    assert page.count('src="data:image/png') == page.count("src=") == 14 and "href=" not in page
    vanilla, lrrl = table(tmp_path / "out/tables/table-7-5.csv")
    assert float(vanilla["ours"]) == pytest.approx(run.means()["always"]["thesis_score"], abs=1e-3)
    assert (vanilla["thesis"], lrrl["ours"]) == ("21.9", "not run")
    verdicts = [
        (row["hypothesis"][0], row["verdict"]) for row in table(tmp_path / "out/tables/verdicts.csv") if row["verdict"]
    ]
    assert verdicts == [(number, "undecided") for number in "1245678"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"sweep": {"optimiser.tua": [1]}}, "did you mean 'optimiser.tau'"),
        ({"sweep": {f"lrrl.{key}": list(range(11)) for key in ("beta1", "beta2", "eta", "size")}}, "10,000 runs"),
        ({"variants": {"a": {"start": "b"}}}, "variant a: 'b' is neither"),
        ({"panel": ["defualt"]}, "did you mean 'default'"),
        ({"seeds": [1, 1]}, "seeds that differ"),
        ({"report": "thesis"}, "vanilla"),
    ],
)
def test_a_bad_study_is_refused_before_any_work(tmp_path, changes, cause):
    with pytest.raises(UserError, match=cause):
        load_study(written(tmp_path, SMALL | changes))


def test_a_format_1_study_needs_no_more_work(tmp_path):
    stored = Path(__file__).parents[1] / "format_1"
    out = shutil.copytree(stored / "study", tmp_path / "moved")
    (row,) = Campaign(*load_study(stored / "study.yaml"), out, lambda jobs: pytest.fail("it worked again")).run()
    assert row["thesis_score"] == pytest.approx(-38.01201)


@pytest.mark.parametrize("count", [7, 27, 30, 60, 2000])
def test_a_thinned_panel_holds_every_seed_and_many_variants(count):
    variants = [Variant(str(number), None, None, True, str(number)) for number in range(count)]
    panel = _thinned(variants, {variant.key: [0, 1, 2, 3, 4] for variant in variants})
    seeds = Counter(seed for _, seed in panel)
    assert len(set(panel)) == 32 and min(seeds[seed] for seed in range(5)) >= 6
    assert len({variant for variant, _ in panel}) == min(count, 32)
