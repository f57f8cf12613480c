"""What `rulelab run` prints, and the files of a result folder's tables/."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

from rulelab.comparison.study import Study
from rulelab.experiments.execution.plan import Plan
from rulelab.experiments.folder import ResultFolder
from rulelab.experiments.results import TABLE_FORMATS, TABLES
from rulelab.reports.tables.scores import measure_table, summary_table
from rulelab.reports.tables.training import gap_table, paired
from rulelab.text.tables import TextTable, render


def run_tables(study: Study) -> tuple[str, dict[str, str]]:
    """The text to print, and the content of each file by its path in the result folder."""
    printed, files = [], {}
    for measure in [*study.measures, None]:
        table, flat = (
            measure_table(study, measure, is_flat) if measure else summary_table(study, is_flat)
            for is_flat in (False, True)
        )
        gaps = None if measure else gap_table(study, paired(study))
        shown = [table, gaps] if gaps else [table]
        if measure is None or study.measured(measure):
            printed += [render(each) for each in shown]
        for suffix, format in TABLE_FORMATS.items():
            text = "\n".join(render(t, format) for t in ([flat] if format == "csv" else shown))
            files[f"{TABLES}{measure.name if measure else 'summary'}.{suffix}"] = text
    return "\n\n".join(printed), files


def write_tables(results: ResultFolder) -> str:
    """Fill tables/, and give the text to print."""
    text, files = run_tables(results.study)
    results.write(files)
    choices = [
        [dataset, label, ", ".join(f"{setting} ({n})" for setting, n in folds.items())]
        for label, algorithm in results.manifest.algorithms.items()
        for dataset, folds in algorithm.chosen.items()
    ]
    tuning = TextTable(["dataset", "algorithm", "chosen (in how many folds)"], choices, "Tuning")
    return f"{text}\n\n{render(tuning)}" if choices else text


def plan_table(plan: Plan, stored: Collection[str], folder: Path) -> TextTable:
    """What a dry run shows, given the keys of the cells that need not run."""
    keys = plan.keys()
    missing = Counter(place[:2] for place, key in keys.items() if key not in stored)
    rows = [
        [*pair, missing[pair], cells - missing[pair]]
        for pair, cells in Counter(place[:2] for place in keys).items()
    ]
    total = f"{missing.total():,} of {len(keys):,} cells would run, into {folder}"
    notes = [f"{name}: {split.description}." for name, split in plan.splits.items()]
    return TextTable(["dataset", "algorithm", "to run", "stored"], rows, notes=[*notes, total])
