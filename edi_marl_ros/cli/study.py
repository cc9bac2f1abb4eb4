"""`edi-marl study`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from edi_marl_ros.cli import options
from edi_marl_ros.errors import UserError
from edi_marl_ros.study import comparison, workers
from edi_marl_ros.study.campaign import Campaign
from edi_marl_ros.study.plan import load_study
from edi_marl_ros.study.report import Section, write_report
from edi_marl_ros.study.results import Results
from edi_marl_ros.study.tables import write_csv
from edi_marl_ros.study.thesis import report as thesis


def configure(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("config", metavar="CONFIG", help="a YAML file, or thesis, quick or ablation")
    parser.add_argument("--out", type=options.path, required=True, metavar="DIR", help="a new folder, or a study's")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler (default: this machine's cores)")
    parser.add_argument("--seed", type=int, default=0, help="added to each of the study's seeds (default: 0)")
    options.add_device(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    """Run what is missing and write the report. Failed runs are listed in it, and make the command fail."""
    (study, variants), out = load_study(arguments.config), arguments.out
    study = replace(study, seeds=tuple(arguments.seed + seed for seed in study.seeds))
    pool = workers.cluster(arguments.scheduler) if arguments.scheduler else workers.local
    campaign = Campaign(study, variants, out, pool, arguments.device.lower())
    rows, failures = campaign.run(), campaign.failures
    if not rows:
        raise UserError(f"every run failed, the first being {failures[0]}")

    write_csv(rows, out / "measurements.csv")
    results, repeated = Results(rows), study.report == "thesis"
    findings = thesis.sections(results) if repeated else comparison.sections(results, variants, study.metric)
    models = [{"variant": v.name, "models": str(campaign.model_path(v, 0).parent.relative_to(out))} for v in variants]
    sections = [*findings, Section("models", "Models", f"Seeds: {study.seeds}.", models)]
    if failures:
        failed = [{"run": failure} for failure in failures]
        sections.insert(0, Section("failures", "Failed runs", "They count nowhere below.", failed))
    report = write_report(thesis.TITLE if repeated else comparison.TITLE, sections, out)
    options.report(arguments, {"report": str(report), "failures": failures}, f"Wrote {report}")
    if failures:
        raise UserError(f"{len(failures)} jobs failed, the first being {failures[0]}. Run again to retry just those")
